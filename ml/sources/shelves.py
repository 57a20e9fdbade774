"""Sources that choose categories first, and then take the best sellers of each."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.arrays import NO_ROWS, Arrays, Codes, Floats, Rows, nest, unnest
from ml.sieve import Sieve
from ml.source import Query
from ml.sources.seeds import Seeds, once_a_query
from ml.table import Entries, Table

CATEGORIES = 24
DEPTH = 24
UNRELATED = 1e-4  # the fit of categories that nothing speaks for


@dataclass(frozen=True)
class Shelves:
    """A product scores its category's fit to the query, times its share of that category's sales."""

    shelf: Codes  # each product's category; those without one share the last shelf
    share: Floats
    standing: Floats  # falls with its place on the shelf, even where nothing has sold, so that shelves take turns
    fits: Table  # shelf × shelf
    products: Table  # by shelf, with their standing
    seeds: Seeds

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

    def propose(self, query: Query, count: int, sieve: Sieve) -> Rows:
        fits, rows = self._fits(query), NO_ROWS
        for shelves in range(CATEGORIES, len(fits.keys) + CATEGORIES, CATEGORIES):
            found = self.products.combined(*fits.heaviest(shelves), len(self.shelf), DEPTH)
            rows = found.heaviest(count, sieve)[0]
            if len(rows) == count:
                break
        return rows

    def score(self, query: Query, candidates: Rows) -> Floats:
        return self.fit(query, candidates) * self.share.take(candidates)

    def fit(self, query: Query, candidates: Rows) -> Floats:
        fit, seeds = self._fits(query).at(self.shelf.take(candidates)), len(self.seeds.of(query)[0])
        return (fit / seeds if seeds > 1 else fit) + UNRELATED

    @once_a_query
    def _fits(self, query: Query) -> Entries:
        rows, weights = self.seeds.of(query)
        return self.fits.combined(self.shelf[rows], weights, len(self.fits))


@dataclass(frozen=True)
class BestSellers:
    sales: Floats
    order: Rows

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(arrays["sales"], arrays["order"])

    def save(self) -> Arrays:
        return {"sales": self.sales, "order": self.order}

    def propose(self, query: Query, count: int, sieve: Sieve) -> Rows:
        depth = 8 * count
        while len(rows := self.order[:depth][sieve(self.order[:depth])]) < count and depth < len(self.order):
            depth *= 8
        return rows[:count]

    def score(self, query: Query, candidates: Rows) -> Floats:
        return self.sales.take(candidates)
