"""A sparse table read a few rows at a time, as serving does. scipy's own indexing costs fifty times more a call."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ml.arrays import Arrays, Floats, Rows, place_in_run
from ml.kernels import tables
from ml.scratch import with_scratch
from ml.sieve import ANYTHING, Sieve
from ml.spilling import spilled

_ROWS_A_SORT, _PLACE_BITS = 64, 25  # with a value's 32, they fill an integer; a row may have 33M entries
WHOLE = 2**40  # a depth that no row reaches


class Entries(NamedTuple):
    """Values under keys that lie in 0 to `size` − 1."""

    keys: Rows  # of 32 bits
    values: Floats
    size: int

    def at(self, wanted: Rows) -> Floats:
        """The value under each of `wanted`, or 0."""
        return with_scratch(self.size, tables.look_up, self.keys, self.values, _rows(wanted))

    def heaviest(self, count: int, sieve: Sieve = ANYTHING) -> tuple[Rows, Floats]:
        return sieve.heaviest(self.keys, self.values, count)


@dataclass(frozen=True)
class Table:
    """Compressed rows. The entries of a row stand highest value first."""

    starts: Rows
    columns: Rows
    values: Floats

    @classmethod
    def of_entries(cls, rows: Rows, columns: Rows, values: Floats, height: int) -> Self:
        order = np.argsort(rows, kind="stable")
        starts = np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=height))])
        return cls._sorted(starts, columns.astype(np.int32)[order], values.astype(np.float32)[order])

    @classmethod
    def empty(cls, height: int) -> Self:
        return cls(np.zeros(height + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))

    @classmethod
    def of_matrix(cls, matrix: Any) -> Self:
        rows = matrix.tocsr()
        return cls._sorted(rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data.astype(np.float32))

    @classmethod
    def _sorted(cls, starts: Rows, columns: Rows, values: Floats) -> Self:
        """Row, value and place are sorted as one integer, which is several times faster than sorting by each."""
        for first in range(0, len(starts) - 1, _ROWS_A_SORT):
            own = starts[first : first + _ROWS_A_SORT + 1]
            block, lengths = slice(own[0], own[-1]), np.diff(own)
            begins = (own[:-1] - own[0]).repeat(lengths)
            keys = (np.arange(len(lengths)) << 32).repeat(lengths) + _sortable(values[block])
            keys = np.sort((keys << _PLACE_BITS) + np.arange(len(keys)) - begins)
            order = begins + (keys & (1 << _PLACE_BITS) - 1)
            columns[block], values[block] = columns[block][order], values[block][order]
        return cls(starts, spilled(columns), spilled(values))

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(arrays["starts"], arrays["columns"], arrays["values"])

    def save(self) -> Arrays:
        return {"starts": self.starts, "columns": self.columns, "values": self.values}

    def __len__(self) -> int:
        return len(self.starts) - 1

    def row(self, row: int) -> tuple[Rows, Floats]:
        start, stop = self.starts[row], self.starts[row + 1]
        return self.columns[start:stop], self.values[start:stop]

    def entries(self, rows: Rows) -> tuple[Rows, Floats]:
        """The rows, end to end."""
        if len(rows) == 1:
            return self.row(rows[0])
        owners = np.arange(len(rows)).repeat(self.starts[rows + 1] - self.starts[rows])
        at = self.starts[rows][owners] + place_in_run(owners)
        return self.columns[at], self.values[at]

    def combined(self, rows: Rows, weights: Floats, size: int, depth: int = WHOLE) -> Entries:
        """The weighted sum of the rows' first `depth` entries. `size` is the number of columns."""
        keys, values = with_scratch(
            size, tables.combine_rows, self.starts, self.columns, self.values, _rows(rows), weights, depth, False
        )
        return Entries(keys, values, size)

    def times(self, rows: Rows, vector: Entries) -> Floats:
        """Each row's dot product with the vector."""
        table = self.starts, self.columns, self.values
        return with_scratch(vector.size, tables.row_products, *table, _rows(rows), vector.keys, vector.values)


def _sortable(values: Floats) -> Rows:
    """Integers that rise as the values, in 32 bits, fall. Joined with other keys, they sort several times faster."""
    bits = (0 - values.astype(np.float32, copy=False)).view(np.int32)
    return (bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64)


def _rows(rows: Rows) -> Rows:
    return np.ascontiguousarray(rows, np.int64)
