"""A source that looks its answers up in a table of each product's neighbours."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.arrays import Arrays, Codes
from ml.sources.habits import Weighing
from ml.sources.seeds import Seeds
from ml.table import Table
from ml.walks import Walk

ENTRIES = 1200  # read for one query, shared among its products


@dataclass(frozen=True)
class Neighbours(Weighing):
    table: Table
    seeds: Seeds = Seeds.ANCHORS
    counts: bool = False  # a cart then gets its best product's value, not the sum, so that the count stays true
    via: Codes | None = None  # each product's row, where products share rows

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(Table.load(arrays), Seeds(int(arrays["seeds"])), bool(arrays["counts"]), arrays.get("via"))

    def save(self) -> Arrays:
        via = {} if self.via is None else {"via": self.via}
        return {**self.table.save(), "seeds": np.array(self.seeds), "counts": np.array(self.counts), **via}

    def walk(self) -> Walk:
        return Walk(
            self.seeds, self.table, len(self.table if self.via is None else self.via), ENTRIES, self.via, self.counts
        )
