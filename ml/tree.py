"""The category tree, and what the category pairs say about any two of its nodes."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ml.arrays import Codes

CACHED_BYTES = 64_000_000


class Relation(IntEnum):
    FREE = 0
    GOES_WITH = 1
    SAME = 2
    NESTED = 3
    NEVER = 4


class Pair(NamedTuple):
    a: int
    b: int
    never: bool
    hint: bool = False  # a "goes with" that only guides the ranker: it is no exception to any rule


# A claim on how two nodes stand is one number, and the highest holds: its specificity, then its strength, then which
# pair makes it. The strengths, weakest first: none, one's own branch, a node above, oneself, "goes with" and "never".
_BY_STRENGTH = np.array(
    [Relation.FREE, Relation.NESTED, Relation.NESTED, Relation.SAME, Relation.GOES_WITH, Relation.NEVER], np.uint8
)
_BELOW, _ABOVE, _ITSELF, _GOES_WITH = range(1, 5)


def _claim(specificity: Any, strength: Any, pair: Any = 0) -> Any:
    return specificity << 35 | strength << 32 | pair


def _relations(claims: Codes) -> Codes:
    return _BY_STRENGTH[claims >> 32 & 7]


@dataclass(frozen=True, eq=False)
class Tree:
    parent: Codes  # -1 for a root
    pairs: tuple[Pair, ...] = ()

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def lines(self) -> list[list[int]]:
        """Each node with the nodes above it, the root first."""
        parents = self.parent.tolist()
        lines = [[node] for node in range(len(parents))]
        for line in lines:
            while parents[line[0]] >= 0:
                line.insert(0, parents[line[0]])
        return lines

    @cached_property
    def branches(self) -> list[Codes]:
        """Each node with everything below it."""
        below: list[list[int]] = [[] for _ in self.lines]
        for node, line in enumerate(self.lines):
            for upper in line:
                below[upper].append(node)
        return [np.array(nodes) for nodes in below]

    @cached_property
    def root(self) -> Codes:
        """Each node's root. A last entry of -1 serves products without a category."""
        return np.array([line[0] for line in self.lines] + [-1])

    @cached_property
    def table(self) -> Codes:
        """The pairs as the four rows a, b, never and hint."""
        return np.fromiter(chain.from_iterable(self.pairs), np.int64).reshape(-1, len(Pair._fields)).T

    @cached_property
    def ancestry(self) -> Codes:
        """`lines` as columns, each padded with its own node. The last, as in `relations`, is "no category"."""
        depth = max(map(len, self.lines), default=1)
        return np.array([line + line[-1:] * (depth - len(line)) for line in [*self.lines, [len(self)]]]).T.copy()

    @cached_property
    def _partners(self) -> tuple[list[int], Codes, Codes]:
        """Where each node's pairs start, and the other end and the claim of each. Pairs are numbered from 1."""
        (a, b, never, hint), depths = self.table, np.array([len(line) for line in self.lines])
        claims = _claim((depths[a] + depths[b]) * (1 - hint), _GOES_WITH + never, np.arange(1, len(a) + 1))
        ours, theirs = np.append(a, b), np.append(b, a)
        order = np.argsort(ours)
        starts = np.searchsorted(ours[order], np.arange(len(self) + 1))
        return starts.tolist(), theirs[order], np.tile(claims, 2)[order]

    def relations(self, node: int) -> Codes:
        """How `node` stands to every node. The last entry, like the node -1, is "no category"."""
        if (found := self._known.get(node)) is None:
            found = _relations(self._claims(node)) if node >= 0 else np.zeros(len(self) + 1, np.uint8)
            found.flags.writeable = False
            if len(self._known) >= self._nodes_cached:
                self._known.clear()
            self._known[node] = found
        return found

    @cached_property
    def _known(self) -> dict[int, Codes]:
        return {}

    def between(self, a: Codes, b: Codes) -> Codes:
        """How each a[i] stands to its b[i]."""
        found, nodes = np.zeros(len(a), np.uint8), np.flatnonzero(np.bincount(a + 1)) - 1
        for start in range(0, len(nodes), self._nodes_cached):
            some, places = nodes[start : start + self._nodes_cached], np.zeros(len(self) + 1, np.int32)
            places[some] = np.arange(1, len(some) + 1)
            table = np.array([self.relations(node) for node in [-1, *some.tolist()]])
            found |= table[places[a], b]
        return found

    @property
    def _nodes_cached(self) -> int:
        return CACHED_BYTES // (len(self) + 1)

    def deciding(self, node: int, others: list[int]) -> list[tuple[Relation, Pair | None]]:
        """How `node` stands to each of the others, and the pair that says so, if one does."""
        claims = self._claims(node)[others]
        found = zip(_relations(claims).tolist(), (claims & 0xFFFF_FFFF).tolist(), strict=True)
        return [(Relation(relation), self.pairs[number - 1] if number else None) for relation, number in found]

    def _claims(self, node: int) -> Codes:
        """The rule against one's own line counts as the weakest pair of the upper node with itself."""
        (starts, others, of_pairs), line = self._partners, self.lines[node]
        claims = np.zeros(len(self) + 1, np.int64)
        claims[node] = _claim(2 * len(line), _BELOW)
        for upper in line:
            own = slice(starts[upper], starts[upper + 1])
            np.maximum.at(claims, others[own], of_pairs[own])
        claims = claims.take(self.ancestry).max(axis=0)  # a claim on a node holds for all below it
        for depth, upper in enumerate(line, 1):
            claims[upper] = max(claims[upper], _claim(2 * depth, _ITSELF if upper == node else _ABOVE))
        return claims
