"""Every source's vector for a product, side by side and a byte a number.

In a large catalog, the time of a dot product goes to fetching the candidate from memory. This way that happens once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import types

from ml.arrays import Arrays, Codes, Floats, Rows
from ml.compiling import GRID, LINE, ROWS, VALUES, compiled, fetch, read
from ml.spilling import spilled

STEP = 32  # numbers that the processor multiplies at a time
AHEAD = 6  # candidates
PRODUCTS_A_BATCH = 16_384
_FIRST = np.zeros(1, np.int64)


@dataclass(frozen=True)
class ByteVectors:
    codes: Codes  # products × numbers
    scales: Floats  # products × sources
    starts: Rows  # of each source's numbers, and the end of the last

    @classmethod
    def of(cls, tables: Sequence[Floats], size: int) -> Self:
        starts = np.cumsum([0, *(-(-table.shape[1] // STEP) * STEP for table in tables)])
        codes, scales = np.zeros((size, starts[-1]), np.int8), np.empty((size, len(tables)), np.float32)
        for first in range(0, size, PRODUCTS_A_BATCH):
            batch = slice(first, first + PRODUCTS_A_BATCH)
            for number, (start, table) in enumerate(zip(starts, tables, strict=False)):
                scale = scales[batch, number] = np.abs(table[batch]).max(axis=1, initial=0) / 127
                codes[batch, start : start + table.shape[1]] = np.rint(table[batch] / (scale[:, None] + 1e-30))
        return cls(spilled(codes), scales, starts)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        # The kernel does not check `starts`, so it is copied out of the file, which could be overwritten.
        return cls(arrays["codes"], arrays["scales"], arrays["starts"].copy())

    def save(self) -> Arrays:
        return vars(self)

    def times(self, wish: Floats) -> Floats:
        """The dot product of every row of a single table."""
        out = np.empty((len(self.codes), 1), np.float32)
        self.write([wish], np.arange(len(out)), _FIRST, out)
        return out[:, 0]

    def write(self, wishes: Sequence[Floats], candidates: Rows, columns: Rows, out: Floats) -> None:
        """Each source's dot products with its wish, to its column of `out`, which has a row a candidate."""
        joined = np.zeros(self.codes.shape[1], np.float32)
        for start, wish in zip(self.starts.tolist(), wishes, strict=False):
            joined[start : start + len(wish)] = wish
        _products(self.codes, self.scales, self.starts, joined, candidates, columns, out)


@compiled(read(types.int8, 2), read(types.float32, 2), ROWS, VALUES, ROWS, ROWS, GRID, dense=True)
def _products(
    codes: Codes, scales: Floats, starts: Rows, wish: Floats, candidates: Rows, columns: Rows, out: Floats
) -> None:
    for place in range(-AHEAD, len(candidates)):
        if place + AHEAD < len(candidates):
            later = candidates[place + AHEAD]
            if not 0 <= later < len(codes):
                raise IndexError
            fetch(scales, later * len(columns))
            for at in range(0, len(wish) + LINE, LINE):
                fetch(codes, later * len(wish) + at)
        for source in range(len(columns) if place >= 0 else 0):
            product, total = candidates[place], np.float32(0)
            for at in range(np.uint64(starts[source]), np.uint64(starts[source + 1])):
                total += np.float32(codes[product, at]) * wish[at]
            out[place, columns[source]] = total * scales[product, source]
