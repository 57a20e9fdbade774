"""A quick first pass of the rules, in a form that compiled loops can apply."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ml.arrays import NO_ROWS, Codes, Floats, Mask, Rows
from ml.kernels.choosing import heaviest, heaviest_of_each, sift
from ml.scratch import with_scratch


@dataclass(frozen=True, eq=False)
class Sieve:
    kinds: Codes  # each product's
    passes: Mask  # by kind
    unwanted: Rows
    also: Callable[[Rows], Mask] | None = None

    def __call__(self, rows: Rows) -> Mask:
        passed = self._run(sift, np.ascontiguousarray(rows, np.int32))
        return passed & self.also(rows) if self.also else passed

    def of_kinds(self, passes: Mask) -> Self:
        """Narrowed to those kinds, which costs less than a test of each product."""
        return replace(self, passes=self.passes & np.append(passes, False))

    def narrowed(self, test: Callable[[Rows], Mask]) -> Self:
        earlier = self.also
        return replace(self, also=(lambda rows: earlier(rows) & test(rows)) if earlier else test)

    def heaviest(self, keys: Rows, values: Floats, count: int) -> tuple[Rows, Floats]:
        """Of the keys that pass, the `count` with the highest values, highest first and the earlier among equals."""
        if self.also:
            kept = self.also(keys)
            keys, values = keys[kept], values[kept]
        return self._run(heaviest, keys, values, count)

    def heaviest_of_each(
        self, keys: Rows, values: Floats, lengths: Rows, counts: Rows, more: Rows
    ) -> tuple[Rows, Mask]:
        """The heaviest keys of each run of entries, and then `more`, each once. Also which runs fell short."""
        if not self.also:
            return self._run(heaviest_of_each, keys, values, lengths, counts, more)
        kept = self.also(keys)
        left = np.bincount(np.arange(len(lengths)).repeat(lengths)[kept], minlength=len(lengths))
        rows, short = self._run(heaviest_of_each, keys[kept], values[kept], left, counts, more)
        return rows, short | (lengths > 0) & (left == 0)

    def _run(self, kernel: Callable[..., Any], *arguments: Any) -> Any:
        return with_scratch(len(self.kinds), kernel, *arguments, self.kinds, self.passes, self.unwanted)


ANYTHING = Sieve(np.empty(0, np.int32), np.empty(0, bool), NO_ROWS)
