"""A source that looks its answers up in a table of each product's neighbours."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.arrays import Arrays, Codes
from ml.source import Query
from ml.sources.habits import Weighing
from ml.sources.seeds import Seeds
from ml.table import Entries, Table

ENTRIES = 2400  # read for one query, shared among its products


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

    def found(self, query: Query) -> Entries:
        rows, weights = self.seeds.of(query)
        size, rows = (len(self.table), rows) if self.via is None else (len(self.via), self.via[rows])
        return self.table.combined(rows, weights, size, ENTRIES // (len(rows) or 1), self.counts)
