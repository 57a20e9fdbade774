"""Which categories keep company in the shop's own collections, add-on lists, orders and visits."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ml.arrays import Codes, Floats, Rows
from ml.snapshot import Snapshot
from ml.sources import matrices as m
from ml.sources.matrices import Matrix

WIDEST = 40  # categories; a season's whole range or a wholesale order says nothing about any two of them


@dataclass(frozen=True)
class Company:
    """Counts over the groups of products that hold two categories or more."""

    together: Matrix  # nodes × nodes: the groups that hold both
    groups: Floats  # by node: the groups that hold it

    @classmethod
    def of(cls, snapshot: Snapshot, groups: Codes, products: Rows, shoppers: Codes | None = None) -> Self:
        """With each line's shopper given, all of one shopper's groups count once."""
        nodes = snapshot.catalog.category[products]
        held = m.groups(groups[nodes >= 0], nodes[nodes >= 0], len(snapshot.rules.tree))
        widths = m.sums(held, 1)
        held = held[telling := (widths > 1) & (widths <= WIDEST)]
        if shoppers is None:
            return cls(m.off_diagonal(held.T @ held), m.sums(held, 0))
        owners = shoppers[nodes >= 0][np.unique(groups[nodes >= 0], return_index=True)[1]][telling]
        by_owner = m.groups(owners, np.arange(len(owners)), len(owners)) @ held
        return cls(m.together_by_shopper(held, owners, held.shape[1]), m.sums(by_owner > 0, 0))

    @classmethod
    def in_sets(cls, snapshot: Snapshot) -> Self:
        """Collections, and add-on links as sets of two."""
        members, links = snapshot.collections, snapshot.addons.select(snapshot.addons.positive)
        numbers = -1 - np.arange(len(links))
        groups = np.concatenate([members.collection, numbers, numbers])
        return cls.of(snapshot, groups, np.concatenate([members.product, links.anchor, links.other]))

    @classmethod
    def in_orders(cls, snapshot: Snapshot) -> Self:
        return cls.of(snapshot, m.purchases(snapshot).order, m.purchases(snapshot).product)

    @classmethod
    def among_buyers(cls, snapshot: Snapshot) -> Self:
        """Like `in_orders`, but it counts shoppers, so that one customer cannot make or lift a rule."""
        lines = m.purchases(snapshot)
        return cls.of(snapshot, lines.order, lines.product, lines.shopper)

    @classmethod
    def in_visits(cls, snapshot: Snapshot) -> Self:
        return cls.of(snapshot, m.visit_numbers(m.views(snapshot)), m.views(snapshot).product)

    def between(self, a: Codes, b: Codes) -> Floats:
        return self.together[a][:, b].toarray()

    def expected(self, a: Codes, b: Codes) -> Floats:
        """What `between` would be if each were as drawn to the other as to its usual companions."""
        return np.outer(self.pull[a], self.pull[b]) * (a[:, None] != b)

    @cached_property
    def pull(self) -> Floats:
        """By node. The product of two is their expected count."""
        # Chance alone is too low a bar: in a shop with departments, any two men's categories beat it.
        meetings = m.sums(self.together, 1) + 1e-9
        usual = m.sums(m.scaled(self.together.power(2), columns=1 / meetings), 1) / meetings**2
        return meetings * np.sqrt(usual)
