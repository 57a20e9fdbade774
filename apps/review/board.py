"""Where every anchor's collection stands, as arrays with a row for each product."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from django.db.models import F, TextChoices

from apps.core.bulk import read_frame
from apps.merchandising.models import Collection
from apps.recommend.engine import Engine
from ml.arrays import Floats, Mask, Rows
from ml.intact import intact
from ml.rules import MOST_MEMBERS

# A later proposal is worth a merchandiser's time when it is this much surer and brings this many unseen products.
SURER_BY = 0.1
UNSEEN = 2


class Status(TextChoices):
    WAITING = "waiting", "To review"
    FLAGGED = "flagged", "Flagged"
    SUGGESTED = "suggested", "Suggestions"
    DRAFT = "draft", "Drafts"
    APPROVED = "approved", "Approved"
    REJECTED = "rejected", "Rejected"


@dataclass(frozen=True)
class Board:
    engine: Engine

    @cached_property
    def sales(self) -> Floats:
        return self._from_release("sales", np.zeros(len(self.engine.shelf), np.float32))

    @cached_property
    def confidence(self) -> Floats:
        return self._from_release("confidence", np.zeros(len(self.engine.shelf), np.float32))

    @cached_property
    def proposals(self) -> Rows:
        return self._from_release("proposals", np.full((len(self.engine.shelf), MOST_MEMBERS), -1, np.int32))

    def having(self, status: str) -> Mask:
        if status == Status.WAITING:
            return self.undecided | self._in_state(Collection.State.DRAFT)
        if status == Status.FLAGGED:
            return self._among_watched(~intact(self.engine.rules, self._watched_rows, self._rows_in("members")))
        if status == Status.SUGGESTED:
            known = np.column_stack([self._rows_in("members"), self._rows_in("proposed")])
            return self._among_watched(self.outdone(self._watched_rows, known, self._watched["confidence"].to_numpy()))
        return self._in_state(status)

    @cached_property
    def undecided(self) -> Mask:
        return (self.proposals[:, 0] >= 0) & self.engine.shelf.catalog.for_sale & ~self._mask(self._states)

    def outdone(self, anchors: Rows, known: Rows, confidence: Floats) -> Mask:
        """Whether today's proposals are clearly better than the ones that these decisions were made beside."""
        proposals = self.proposals[anchors]
        unseen = (proposals >= 0) & (proposals[:, :, None] != known[:, None, :]).all(axis=2)
        return (unseen.sum(axis=1) >= UNSEEN) & (self.confidence[anchors] >= confidence + SURER_BY)

    def _from_release(self, name: str, values: Any) -> Any:
        """Products that are newer than the release keep the value given."""
        if digest := self.engine.digest:
            values[: len(digest.sales)] = getattr(digest, name)
        return values

    @cached_property
    def _states(self) -> pl.DataFrame:
        return self._read(Collection.objects.all(), {"state": pl.String})

    @cached_property
    def _watched(self) -> pl.DataFrame:
        """The approved collections that have not ended, for anchors that are for sale."""
        places = {
            f"{field}_{place}": F(f"{field}__{place}")
            for field in ("members", "proposed")
            for place in range(MOST_MEMBERS)
        }
        current = Collection.objects.filter(state=Collection.State.APPROVED).exclude(ends__lt=self.engine.day)
        frame = self._read(current.annotate(**places), {"confidence": pl.Float64, **dict.fromkeys(places, pl.Int64)})
        return frame.filter(self.engine.shelf.catalog.for_sale[self.engine.shelf.rows(frame["anchor_id"])])

    @cached_property
    def _watched_rows(self) -> Rows:
        return self.engine.shelf.rows(self._watched["anchor_id"])

    def _read(self, collections: Any, schema: dict[str, Any]) -> pl.DataFrame:
        on_shelf = collections.filter(anchor_id__lte=self.engine.shelf.ids.max(initial=0))
        return read_frame(on_shelf, {"anchor_id": pl.Int64, **schema})

    def _rows_in(self, field: str) -> Rows:
        ids = self._watched.select(pl.col(f"^{field}_.$").fill_null(0)).to_numpy()
        rows = self.engine.shelf.rows(ids)
        return np.where((ids > 0) & (rows < len(self.engine.shelf)), rows, -1)

    def _in_state(self, state: str) -> Mask:
        return self._mask(self._states.filter(pl.col("state") == str(state)))

    def _among_watched(self, chosen: Mask) -> Mask:
        return self._mask(self._watched.filter(chosen))

    def _mask(self, collections: pl.DataFrame) -> Mask:
        mask = np.zeros(len(self.engine.shelf), bool)
        mask[self.engine.shelf.rows(collections["anchor_id"])] = True
        return mask
