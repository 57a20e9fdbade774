"""A sparse table read a few rows at a time, as serving does. scipy's own indexing costs fifty times more a call."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ml.arrays import Arrays, Floats, Rows, place_in_run
from ml.compiling import scratch
from ml.kernels import tables
from ml.sieve import ANYTHING, Sieve

WHOLE = 2**40  # a depth that no row reaches


class Entries(NamedTuple):
    """Values under keys that lie in 0 to `size` − 1."""

    keys: Rows  # of 32 bits
    values: Floats
    size: int

    def at(self, wanted: Rows) -> Floats:
        """The value under each of `wanted`, or 0."""
        return tables.look_up(self.keys, self.values, _rows(wanted), scratch(self.size))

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
        values = values.astype(np.float32)
        # Row and value as one integer that sorts as they do, which is several times faster than sorting by both.
        bits = (-values).view(np.int32).astype(np.int64)
        order = np.argsort((rows.astype(np.int64) << 32) + (bits ^ (bits >> 31 & 0x7FFFFFFF)), kind="stable")
        starts = np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=height))])
        return cls(starts, columns[order].astype(np.int32), values[order])

    @classmethod
    def of_matrix(cls, matrix: Any) -> Self:
        entries = matrix.tocoo()
        return cls.of_entries(entries.row, entries.col, entries.data, matrix.shape[0])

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

    def combined(self, rows: Rows, weights: Floats, size: int, depth: int = WHOLE, largest: bool = False) -> Entries:
        """The weighted sum, or the largest, of the rows' first `depth` entries. `size` is the number of columns."""
        if len(rows) == 0:
            return Entries(self.columns[:0], self.values[:0], size)
        if len(rows) == 1 and weights[0] == 1:
            start, stop = self.starts[rows[0] : rows[0] + 2].tolist()
            first = slice(start, min(stop, start + depth))
            return Entries(self.columns[first], self.values[first], size)
        keys, values = tables.combine_rows(
            self.starts, self.columns, self.values, _rows(rows), weights, depth, largest, scratch(size)
        )
        return Entries(keys, values, size)

    def times(self, rows: Rows, vector: Entries) -> Floats:
        """Each row's dot product with the vector."""
        return tables.row_products(
            self.starts,
            self.columns,
            self.values,
            _rows(rows),
            vector.keys,
            vector.values,
            scratch(vector.size),
        )


def _rows(rows: Rows) -> Rows:
    return np.ascontiguousarray(rows, np.int64)
