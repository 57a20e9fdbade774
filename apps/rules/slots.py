"""The place that each category's products take in a look or a room, where names and titles leave no doubt."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from apps.catalog.kinds import HOME_GROUPS, VOCABULARY, Kind, kind_named, kinds_named
from ml.arrays import Codes, place_in_run
from ml.snapshot import Snapshot
from ml.tree import Tree

# Of these a look has one, whatever its kind. In the other groups each kind is a slot of its own.
WHOLE_GROUPS = {"tops", "knitwear", "bottoms", "dresses", "footwear", "bags"}
ALIKE = {"Coats": "Jackets"}
TITLES = 12  # read in each category


@dataclass(frozen=True, eq=False)
class Slots:
    tree: Tree
    sizes: Codes  # by node: its own products
    own: dict[int, Kind]  # the slot of a node's own products, as a Kind that is named for it

    @cached_property
    def highest(self) -> dict[int, Kind]:
        """The highest nodes all of whose products take one slot."""
        below = [{self.own.get(node) for node in self.stocked(upper).tolist()} for upper in range(len(self.tree))]
        pure = {node: slot for node, slots in enumerate(below) if len(slots) == 1 for slot in slots if slot}
        return {self._named(node): slot for node, slot in pure.items() if self.tree.parent[node] not in pure}

    def stocked(self, node: int) -> Codes:
        branch = self.tree.branches[node]
        return branch[self.sizes[branch] > 0]

    def children(self, node: int) -> list[int]:
        return [child for child in np.flatnonzero(self.tree.parent == node).tolist() if len(self.stocked(child))]

    def _named(self, node: int) -> int:
        """Down past nodes with one child: "Men" is not jeans just because jeans are all it has so far."""
        while not self.sizes[node] and len(children := self.children(node)) == 1:
            node = children[0]
        return node


def read_slots(snapshot: Snapshot, names: list[str]) -> Slots:
    tree, category = snapshot.rules.tree, snapshot.catalog.category
    sizes = np.bincount(category[category >= 0], minlength=len(tree))
    named = [kinds_named(name) for name in names]
    trusted = _trades(tree, sizes, named)
    titled: dict[int, list[Kind | None]] = {node: [] for node in trusted if sizes[node]}
    order = np.argsort(category, kind="stable")
    for row in order[place_in_run(category[order]) < TITLES].tolist():
        if (node := int(category[row])) in titled:
            titled[node].append(_slot(kind_named(snapshot.content.titles[row])))
    own = {node: _agreed({_slot(kind) for kind in named[node]}, titles) for node, titles in titled.items()}
    return Slots(tree, sizes, {node: slot for node, slot in own.items() if slot and slot.group in trusted[node]})


def _slot(kind: Kind | None) -> Kind | None:
    return kind and Kind(kind.group if kind.group in WHOLE_GROUPS else ALIKE.get(kind.name, kind.name), kind.group)


def _agreed(named: set[Kind | None], titles: list[Kind | None]) -> Kind | None:
    """The name's slot unless most titles say another. Without one, the titles' slot if they nearly all agree."""
    said = Counter(filter(None, titles))
    likeliest, count = said.most_common(1)[0] if said else (None, 0)
    if len(named) == 1 and (slot := next(iter(named))):
        return None if likeliest and likeliest.group != slot.group and count > 0.6 * len(titles) else slot
    return likeliest if count >= max(3, 0.8 * len(titles)) else None


def _trades(tree: Tree, sizes: Codes, named: list[list[Kind | None]]) -> dict[int, set[str]]:
    """By node, the groups whose nouns count there: only among more of their trade, not in brake shoes or fish tanks."""
    trusted: dict[int, set[str]] = {}
    for trade in (HOME_GROUPS, set(VOCABULARY) - HOME_GROUPS):
        ours = [{kind for kind in kinds if kind and kind.group in trade} for kinds in named]
        for branch in [np.arange(len(tree)), *(branch for branch in tree.branches if len(branch) > 3)]:
            known = [node for node in branch.tolist() if ours[node]]
            kinds = {kind for node in known for kind in ours[node]}
            if len(kinds) >= 3 and sizes[known].sum() >= 0.25 * sizes[branch].sum():
                trusted |= {node: trusted.get(node, set()) | trade for node in branch.tolist()}
    return trusted
