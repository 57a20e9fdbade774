"""The starter pairs that a shop's categories call for and its own data does not speak against."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from apps.catalog.kinds import Kind
from apps.rules.company import Company
from apps.rules.slots import Slots
from apps.rules.vocabulary import complete_each_other, substitutes
from ml.arrays import Codes, Mask
from ml.rules import RuleSet
from ml.tree import Relation, Tree

HINTED = 40  # the largest categories get hints
HINTS_A_SLOT = 2  # from one category to the largest of another slot
FEWEST_LEFT = 5  # products; a shop that sells only shoes keeps its lists


class Proposed(NamedTuple):
    a: int
    b: int
    never: bool
    reason: str


class Meeting(NamedTuple):
    """Whether two branches hold any two products whose audiences and languages may be shown together."""

    held: Mask  # nodes × audiences
    welcome: Mask  # nodes × the audiences that fit one that is held

    def __call__(self, a: int, b: int) -> bool:
        return bool((self.held[a] & self.welcome[b]).any())


def audiences_meet(rules: RuleSet) -> Meeting:
    own, width = np.zeros(rules.kinds, bool), rules.kinds_per_node
    own[rules.kind] = True
    held = np.array([own.reshape(-1, width)[branch].any(axis=0) for branch in rules.tree.branches])
    uncategorised = len(rules.tree) * width
    fit = np.array([rules.kind_blocks(uncategorised + audience)[-width:] == 0 for audience in range(width)])
    return Meeting(held, held @ fit)


@dataclass(frozen=True, eq=False)
class Proposer:
    slots: Slots
    sets: Company
    orders: Company
    meet: Meeting
    # Where people have decided against a starter rule, each pair written as a "never".
    no_never: Tree
    no_hint: Tree

    def pairs(self) -> Iterator[Proposed]:
        yield from self._nevers()
        yield from self._hints()

    @cached_property
    def _nodes(self) -> dict[Kind, list[int]]:
        """Each slot's highest nodes, the largest first."""
        nodes: dict[Kind, list[int]] = {}
        for node in sorted(self.slots.highest, key=self._size, reverse=True):
            nodes.setdefault(self.slots.highest[node], []).append(node)
        return nodes

    def _size(self, node: int) -> int:
        return int(self.slots.sizes[self.slots.stocked(node)].sum())

    def _stocked(self, slot: Kind) -> Codes:
        return np.concatenate([self.slots.stocked(node) for node in self._nodes[slot]])

    def _nevers(self) -> Iterator[Proposed]:
        for one, other in combinations_with_replacement(self._nodes, 2):
            if not (substitutes(one, other) and self._has_other_company(one) and self._has_other_company(other)):
                continue
            if (spared := self._spared(self._stocked(one), self._stocked(other))) is None:
                continue
            names = sorted({one.name.lower(), other.name.lower()})
            reason = f"Both are {names[0]}" if one == other else f"{names[0].capitalize()} and {names[1]} are either-or"
            ours, theirs = self._nodes[one], self._nodes[other]
            for a, b in combinations_with_replacement(ours, 2) if one == other else product(ours, theirs):
                yield from (Proposed(*pair, True, reason) for pair in self._around(a, b, spared))

    def _has_other_company(self, slot: Kind) -> bool:
        barred = sum(self.slots.sizes[self._stocked(other)].sum() for other in self._nodes if substitutes(slot, other))
        return self.slots.sizes.sum() - barred >= FEWEST_LEFT

    def _spared(self, a: Codes, b: Codes) -> set[tuple[int, int]] | None:
        """The pairs of categories that the shop does put together, or None where it does so throughout."""
        in_sets, in_orders, usual = self.sets.between(a, b), self.orders.between(a, b), self.orders.expected(a, b)
        fewer = np.minimum.outer(self.sets.groups[a], self.sets.groups[b])
        fewer_in_all = min(self.sets.groups[a].sum(), self.sets.groups[b].sum())
        if in_sets.sum() >= max(4, 0.04 * fewer_in_all) or in_orders.sum() >= max(30, 1.2 * usual.sum()):
            return None
        spared = (in_sets >= np.maximum(2, 0.02 * fewer)) | (in_orders >= usual + np.maximum(10, 3 * np.sqrt(usual)))
        spared |= in_orders >= np.maximum(10, 0.4 * np.minimum.outer(self.orders.groups[a], self.orders.groups[b]))
        spared |= np.array([self.no_never.relations(node)[b] == Relation.NEVER for node in a.tolist()])
        return {(int(a[i]), int(b[j])) for i, j in np.argwhere(spared)}

    def _around(self, a: int, b: int, spared: set[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """The highest pairs beneath a × b that hold none of the spared."""
        ours, theirs = self.slots.stocked(a).tolist(), self.slots.stocked(b).tolist()
        if not self.meet(a, b) or (a == b and len(ours) == 1):
            return
        if spared.isdisjoint(product(ours, theirs)):
            yield a, b
            return
        if a == b:
            parts = list(combinations_with_replacement(self.slots.children(a), 2))
        elif len(ours) >= len(theirs):
            parts = [(child, b) for child in self.slots.children(a)]
        else:
            parts = [(a, child) for child in self.slots.children(b)]
        for part in parts:
            yield from self._around(*part, spared)

    def _hints(self) -> Iterator[Proposed]:
        largest = set(sorted(self.slots.highest, key=self._size, reverse=True)[:HINTED])
        for one, other in combinations(self._nodes, 2):
            if not complete_each_other(one, other):
                continue
            ours, theirs = ([node for node in self._nodes[slot] if node in largest] for slot in (one, other))
            pairs = {(a, b) for a in ours for b in [b for b in theirs if self.meet(a, b)][:HINTS_A_SLOT]}
            pairs |= {(a, b) for b in theirs for a in [a for a in ours if self.meet(a, b)][:HINTS_A_SLOT]}
            first, second = sorted([one.name.lower(), other.name.lower()])
            reason = f"{first.capitalize()} and {second} complete each other"
            yield from (Proposed(a, b, False, reason) for a, b in sorted(pairs) if self._worth_a_hint(a, b))

    def _worth_a_hint(self, a: int, b: int) -> bool:
        ours, theirs = self.slots.stocked(a), self.slots.stocked(b)
        if self.no_hint.relations(a)[b] == Relation.NEVER:
            return False
        seen = sum(company.between(ours, theirs).sum() for company in (self.sets, self.orders))
        usual = sum(company.expected(ours, theirs).sum() for company in (self.sets, self.orders))
        return usual < 20 or seen >= 0.1 * usual
