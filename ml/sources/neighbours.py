"""A source that looks its answers up in a table of each product's neighbours."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.arrays import Arrays, Codes, Floats, Rows, nest, unnest
from ml.sources.habits import Weighing
from ml.sources.seeds import Seeds
from ml.table import Entries, Table
from ml.walks import Walk

ENTRIES = 1200  # read for one query, shared among its products


@dataclass(frozen=True)
class Neighbours(Weighing):
    table: Table
    seeds: Seeds = Seeds.ANCHORS
    counts: bool = False  # a cart then gets its best product's value, not the sum, so that the count stays true
    via: Codes | None = None  # each product's row, where products share rows
    totals: Table | None = None  # the full count of each pair for which `table` leaves out repeats

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        totals = Table.load(saved) if (saved := unnest("totals", arrays)) else None
        return cls(Table.load(arrays), Seeds(int(arrays["seeds"])), bool(arrays["counts"]), arrays.get("via"), totals)

    def save(self) -> Arrays:
        via = {} if self.via is None else {"via": self.via}
        totals = {} if self.totals is None else nest("totals", self.totals.save())
        return {**self.table.save(), "seeds": np.array(self.seeds), "counts": np.array(self.counts), **via, **totals}

    def with_repeats(self, anchors: Rows, candidates: Rows, scores: Floats) -> Floats:
        """Turns the candidates' scores into their full counts. A cart gets that of its best product."""
        if self.totals is not None:
            for anchor in anchors.tolist():
                scores = np.maximum(scores, Entries(*self.totals.row(anchor), len(self.totals)).at(candidates))
        return scores

    def walk(self) -> Walk:
        return Walk(
            self.seeds, self.table, len(self.table if self.via is None else self.via), ENTRIES, self.via, self.counts
        )
