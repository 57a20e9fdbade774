"""Where every anchor's collection stands, as arrays with a row for each product."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import TextChoices

from apps.merchandising.curation import MEMBERS, PROPOSED
from apps.merchandising.models import Collection
from apps.recommend.engine import Engine
from apps.review.flagging import flagged, watched
from ml.arrays import Floats, Mask, Rows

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
        return self._from_release("proposals", np.full((len(self.engine.shelf), len(MEMBERS)), -1, np.int32))

    def having(self, status: str) -> Mask:
        if status == Status.WAITING:
            return self.undecided | self._in_state(Collection.State.DRAFT)
        if status == Status.FLAGGED:
            return flagged(self.engine)
        if status == Status.SUGGESTED:
            approved = watched(self.engine)
            anchors, known = approved["anchor"].to_numpy(), approved.select(*MEMBERS, *PROPOSED).to_numpy()
            return self._mask(anchors[self.outdone(anchors, known, approved["confidence"].to_numpy())])
        return self._in_state(status)

    @cached_property
    def undecided(self) -> Mask:
        decided = self._mask(self.engine.collections["anchor"].to_numpy())
        return (self.proposals[:, 0] >= 0) & self.engine.shelf.catalog.for_sale & ~decided

    def outdone(self, anchors: Rows, known: Rows, confidence: Floats) -> Mask:
        """Whether today's proposals are clearly better than the ones that these decisions were made beside."""
        better = self.confidence[anchors] >= confidence + SURER_BY
        proposals = self.proposals[anchors[better]]
        unseen = (proposals >= 0) & (proposals[:, :, None] != known[better][:, None, :]).all(axis=2)
        better[better] = unseen.sum(axis=1) >= UNSEEN
        return better

    def _from_release(self, name: str, values: Any) -> Any:
        """Products that are newer than the release keep the value given."""
        if digest := self.engine.digest:
            values[: len(digest.sales)] = getattr(digest, name)
        return values

    def _in_state(self, state: str) -> Mask:
        collections = self.engine.collections
        return self._mask(collections["anchor"].filter(collections["state"] == str(state)).to_numpy())

    def _mask(self, anchors: Rows) -> Mask:
        mask = np.zeros(len(self.engine.shelf), bool)
        mask[anchors] = True
        return mask
