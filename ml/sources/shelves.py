"""Sources that choose categories first, and then take the best sellers of each."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.arrays import Arrays, Codes, Floats, Rows, nest, unnest
from ml.sieve import Sieve
from ml.source import Query
from ml.sources.habits import Finding
from ml.sources.seeds import Seeds
from ml.table import Entries, Table
from ml.walks import Walk

CATEGORIES = 24
DEPTH = 24
BEST = 200
UNRELATED = 1e-4  # the fit of categories that nothing speaks for


@dataclass(frozen=True)
class Shelves(Finding):
    """A product scores its category's fit to the query, times its share of that category's sales."""

    shelf: Codes  # each product's category; those without one share the last shelf
    share: Floats
    standing: Floats  # falls with its place on the shelf, even where nothing has sold, so that shelves take turns
    fits: Table  # shelf × shelf
    products: Table  # by shelf, with their standing
    seeds: Seeds
    looks_further = True

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        fits, products = (Table.load(unnest(name, arrays)) for name in ("fits", "products"))
        return cls(arrays["shelf"], arrays["share"], arrays["standing"], fits, products, Seeds(int(arrays["seeds"])))

    def save(self) -> Arrays:
        tables = {**nest("fits", self.fits.save()), **nest("products", self.products.save())}
        return {
            **tables,
            "shelf": self.shelf,
            "share": self.share,
            "standing": self.standing,
            "seeds": np.array(self.seeds),
        }

    def walk(self) -> Walk:
        size = max(len(self.shelf), len(self.fits))
        return Walk(self.seeds, self.fits, size, via=self.shelf, kept=CATEGORIES, then=self.products, depth=DEPTH)

    def propose(self, query: Query, count: int, sieve: Sieve) -> Rows:
        rows, fits = super().propose(query, count, sieve), self._fits(query)
        for shelves in range(2 * CATEGORIES, len(fits.keys) + CATEGORIES, CATEGORIES):
            if len(rows) < count:
                rows = self.products.combined(*fits.heaviest(shelves), len(self.shelf), DEPTH).heaviest(count, sieve)[0]
        return rows

    def score(self, query: Query, candidates: Rows) -> Floats:
        return self.fit(query, candidates) * self.share.take(candidates)

    def fit(self, query: Query, candidates: Rows) -> Floats:
        fit, seeds = self._fits(query).at(self.shelf.take(candidates)), len(self.seeds.of(query)[0])
        return (fit / seeds if seeds > 1 else fit) + UNRELATED

    def _fits(self, query: Query) -> Entries:
        rows, weights = self.seeds.of(query)
        return self.fits.combined(self.shelf[rows], weights, len(self.fits))


@dataclass(frozen=True)
class BestSellers(Finding):
    sales: Floats
    order: Rows
    looks_further = True

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(arrays["sales"], arrays["order"])

    def save(self) -> Arrays:
        return {"sales": self.sales, "order": self.order}

    def walk(self) -> Walk:
        first = self.order[:BEST]
        return Walk(Seeds.ANYONE, Table(np.array([0, len(first)]), first, self.sales[first]), len(self.sales))

    def propose(self, query: Query, count: int, sieve: Sieve) -> Rows:
        depth = 8 * count
        while len(rows := self.order[:depth][sieve(self.order[:depth])]) < count and depth < len(self.order):
            depth *= 8
        return rows[:count]

    def score(self, query: Query, candidates: Rows) -> Floats:
        return self.sales.take(candidates)
