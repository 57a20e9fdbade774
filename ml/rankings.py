"""Each anchor's whole ranking for a shopper without a history, made at refresh, as most calls ask for just that.

The rules and decisions of the moment are applied to it as to any ranking. It is put aside, and the anchor ranked
anew, when it might lack something: the rules have come to allow more, or much of it has sold out.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ml.arrays import Arrays, Codes, Rows
from ml.rules import RuleSet
from ml.sieve import Sieve
from ml.spilling import joined

ENTRY = np.dtype([("row", np.int32), ("score", np.float32), ("reason", np.int32)])
ENOUGH_LEFT = 0.8


class Ranked(NamedTuple):
    entries: NDArray[np.void]  # best first
    on_show: int  # how many candidates a ranking had that day, without those that were not for sale

    def left(self, sieve: Sieve) -> NDArray[np.void] | None:
        entries = self.entries[sieve(self.entries["row"])]
        return entries if len(entries) >= ENOUGH_LEFT * self.on_show else None


@dataclass(frozen=True)
class Rankings:
    entries: NDArray[np.int32]  # ENTRY's three numbers, end to end
    spans: Rows  # by product: the start and end of its entries, and `on_show`; zeros for one that was not ranked
    kinds: Codes  # by product, counted from 0
    allowed: NDArray[np.uint8]  # kind × kind, as bits: what the rules let meet

    @classmethod
    def of(cls, rules: RuleSet, anchors: Rows, parts: Sequence[NDArray[np.int32]], sizes: Rows) -> Self:
        """`parts` and `sizes` are from `flattened`, for those anchors."""
        spans, ends = np.zeros((len(rules.catalog), 3), np.int64), sizes[:, 0].cumsum()
        spans[anchors] = np.column_stack([ends - sizes[:, 0], ends, sizes[:, 1]])
        distinct, kinds = np.unique(rules.kind, return_inverse=True)
        allowed = np.stack([np.packbits(rules.kind_blocks(kind)[distinct] == 0) for kind in distinct.tolist()])
        return cls(parts[0] if len(parts) == 1 else joined(parts, np.int32), spans, kinds, allowed)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(**arrays)

    def save(self) -> Arrays:
        return vars(self)

    def under(self, rules: RuleSet) -> Callable[[int], Ranked | None]:
        """From an anchor to its ranking, if there is one and `rules` allow nothing beside it that they did not then."""
        then, now = np.divmod(np.unique(self.kinds << 32 | rules.kind[: len(self.kinds)]), 1 << 32)
        entries = self.entries.view(ENTRY)

        @cache
        def complete(kind_then: int, kind_now: int) -> bool:
            return bool(np.unpackbits(self.allowed[kind_then])[then[rules.kind_blocks(kind_now)[now] == 0]].all())

        def ranked(anchor: int) -> Ranked | None:
            start, end, on_show = self.spans[anchor].tolist() if anchor < len(self.spans) else (0, 0, 0)
            usable = end > start and complete(int(self.kinds[anchor]), int(rules.kind[anchor]))
            return Ranked(entries[start:end], on_show) if usable else None

        return ranked


def flattened(rankings: Iterable[Ranked]) -> tuple[NDArray[np.int32], Rows]:
    """The entries end to end, and each ranking's length and `on_show`."""
    sizes: list[tuple[int, int]] = []

    def noted(ranked: Ranked) -> NDArray[np.int32]:
        sizes.append((len(ranked.entries), ranked.on_show))
        return ranked.entries.view(np.int32)

    return joined(map(noted, rankings), np.int32), np.array(sizes, np.int64).reshape(-1, 2)
