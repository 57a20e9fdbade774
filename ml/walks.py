"""How sources get from a query to products: one or two steps through tables. Many walks are made in one call."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ml.arrays import Codes, Floats, Rows
from ml.kernels import tables
from ml.scratch import with_scratch
from ml.source import Query
from ml.sources.seeds import Seeds, all_seeds
from ml.table import WHOLE, Table


class Walk(NamedTuple):
    seeds: Seeds
    table: Table  # whose rows for the seeds are summed by the seeds' weights
    size: int  # the number of columns of the wider table
    entries: int = WHOLE  # to read in that step, shared among the seeds
    via: Codes | None = None  # each product's row, where products share rows
    largest: bool = False  # in place of the sum
    kept: int = 0  # the heaviest columns, which go on as the rows of a second step
    then: Table | None = None
    depth: int = WHOLE  # to read of each of those rows


class Found(NamedTuple):
    """What the walks found, end to end."""

    keys: Rows
    values: Floats
    lengths: Rows


class Walks:
    def __init__(self, walks: Sequence[Walk]) -> None:
        self._compiled, self._size = tables.no_walks(), max((walk.size for walk in walks), default=0)
        for walk in walks:
            via = np.ascontiguousarray([] if walk.via is None else walk.via, np.int32)
            first, second = (table.save().values() for table in (walk.table, walk.then or walk.table))
            steps = (*first, walk.entries), walk.kept, (*second, walk.depth)
            tables.add_walk(self._compiled, int(walk.seeds), via, walk.largest, *steps)

    def __call__(self, query: Query) -> Found:
        return Found(*with_scratch(self._size, tables.walk, self._compiled, *all_seeds(query)))
