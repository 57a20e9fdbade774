"""The category tree as screens show it: in order, with counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from apps.catalog.shelf import Shelf
from ml.arrays import Codes
from ml.tree import Tree

TOP = -1


class Line(NamedTuple):
    id: int
    name: str
    above: str  # the parent's path
    depth: int  # below the first level shown
    products: int  # with those below it
    categories: int  # below it
    rules: int


@dataclass(frozen=True, eq=False)
class Outline:
    shelf: Shelf
    tree: Tree

    @cached_property
    def ids(self) -> list[int]:
        return self.shelf.categories["id"].to_list()

    @cached_property
    def names(self) -> list[str]:
        return self.shelf.categories["name"].to_list()

    @cached_property
    def paths(self) -> list[str]:
        """The last entry is that of TOP."""
        return [*self.shelf.categories["path"], ""]

    @cached_property
    def nodes(self) -> dict[int, int]:
        return {category_id: node for node, category_id in enumerate(self.ids)}

    @cached_property
    def products(self) -> Codes:
        own = np.bincount(self.shelf.catalog.category + 1, minlength=len(self.tree) + 1)[1:]
        return np.array([own[branch].sum() for branch in self.tree.branches], int)

    @cached_property
    def children(self) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {node: [] for node in range(TOP, len(self.tree))}
        for node in sorted(range(len(self.tree)), key=lambda node: self.names[node].casefold()):
            children[int(self.tree.parent[node])].append(node)
        return children

    @cached_property
    def _rules(self) -> Codes:
        a, b = self.tree.table[:2, self.tree.table[3] == 0]
        return np.bincount(np.append(a, b[a != b]), minlength=len(self.tree))

    def line(self, node: int, depth: int = 0) -> Line:
        counts = int(self.products[node]), len(self.tree.branches[node]) - 1, int(self._rules[node])
        return Line(self.ids[node], self.names[node], self.paths[self.tree.parent[node]], depth, *counts)

    def below(self, node: int, room: int) -> list[tuple[int, int]]:
        """Nodes with their depths, in reading order: the first level, and as many more as fit in `room` lines."""
        shown = [(child, 0) for child in self.children[node]]
        for depth in range(len(self.tree)):
            deeper = [
                entry
                for upper, level in shown
                for entry in [(upper, level), *((child, level + 1) for child in self.children[upper] if level == depth)]
            ]
            if len(deeper) == len(shown) or (len(deeper) > room and len(shown) > 1):
                break
            shown = deeper
        return shown
