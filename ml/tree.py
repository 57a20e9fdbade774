"""The category tree, and what the category pairs say about any two of its nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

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


class _Claim(NamedTuple):
    specificity: int
    strength: int  # decides a tie
    nodes: Codes
    relation: Relation
    pair: Pair | None = None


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
    def _partners(self) -> dict[int, list[tuple[int, Pair]]]:
        partners: dict[int, list[tuple[int, Pair]]] = {}
        for pair in self.pairs:
            partners.setdefault(pair.a, []).append((pair.b, pair))
            partners.setdefault(pair.b, []).append((pair.a, pair))
        return partners

    @cached_property
    def relations(self) -> Callable[[int], Codes]:
        """From a node to how it stands to every node. The last entry, like the node -1, is "no category"."""

        @lru_cache(maxsize=self._nodes_cached)
        def relations(node: int) -> Codes:
            found = np.zeros(len(self) + 1, np.uint8)
            for claim in self._claims(node) if node >= 0 else ():
                found[claim.nodes] = claim.relation
            found.flags.writeable = False
            return found

        return relations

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
        claims, winners = self._claims(node), np.full(len(self), -1)
        for number, claim in enumerate(claims):
            winners[claim.nodes] = number
        return [(claims[n].relation, claims[n].pair) if n >= 0 else (Relation.FREE, None) for n in winners[others]]

    def _claims(self, node: int) -> list[_Claim]:
        """Weakest first. The rule against one's own line counts as the weakest pair of the upper node with itself."""
        line = self.lines[node]
        claims = [_Claim(2 * depth, 0, np.array([upper]), Relation.NESTED) for depth, upper in enumerate(line[:-1], 1)]
        claims.append(_Claim(2 * len(line), -1, self.branches[node], Relation.NESTED))
        claims.append(_Claim(2 * len(line), 0, np.array([node]), Relation.SAME))
        for depth, upper in enumerate(line, 1):
            for other, pair in self._partners.get(upper, ()):
                relation = Relation.NEVER if pair.never else Relation.GOES_WITH
                specificity = 0 if pair.hint else depth + len(self.lines[other])
                claims.append(_Claim(specificity, 1 + pair.never, self.branches[other], relation, pair))
        return sorted(claims, key=lambda claim: claim[:2])
