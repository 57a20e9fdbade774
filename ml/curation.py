"""Merchandisers' and validators' decisions that order a list. Those that forbid a product are in the rule set."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ml.arrays import Floats, Rows
from ml.catalog import Catalog
from ml.rules import Selection

SIZES_LOW = 0.5


@dataclass(frozen=True, eq=False)
class Curation:
    """Every mapping is by anchor."""

    pins: Mapping[int, Rows] = field(default_factory=dict)
    approved: Mapping[int, Rows] = field(default_factory=dict)  # a collection's members, as approved
    not_relevant: Mapping[int, Rows] = field(default_factory=dict)
    boosts: tuple[tuple[Selection, float], ...] = ()

    def lift(self, catalog: Catalog, anchor: int, candidates: Rows) -> Floats:
        """How far to move each candidate, in standard deviations of the list's scores."""
        lift = np.minimum(catalog.stock_share[candidates] / SIZES_LOW - 1, 0)
        for selection, amounts in self._summed:
            lift += amounts.take(candidates) * selection.holds(catalog, anchor, candidates)
        return lift

    @cached_property
    def _summed(self) -> list[tuple[Selection, Floats]]:
        """The boosts that ask the same of the price, as one: where any holds, and each product's amount."""
        sums: dict[tuple[float | None, float | None], Floats] = {}
        for selection, amount in self.boosts:
            prices = selection.price_above, selection.price_below
            sums[prices] = sums.get(prices, 0) + np.float32(amount) * selection.products
        return [(Selection(amounts != 0, *prices), amounts) for prices, amounts in sums.items()]
