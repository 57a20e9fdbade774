"""Sources that choose categories first, and then take the best sellers of each."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.arrays import NO_ROWS, Arrays, Codes, Floats, Rows, nest, unnest
from ml.compiling import KEYS, ROWS, SPACE, TABLE, VALUES, compiled
from ml.scratch import with_scratch
from ml.sieve import Sieve
from ml.source import Query
from ml.sources.habits import LookingFurther
from ml.sources.seeds import Seeds
from ml.table import Table
from ml.walks import Walk

CATEGORIES = 24
DEPTH = 24
BEST = 200
UNRELATED = 1e-4  # the fit of categories that nothing speaks for


@dataclass(frozen=True)
class Shelves(LookingFurther):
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

    def walk(self) -> Walk:
        size = max(len(self.shelf), len(self.fits))
        return Walk(self.seeds, self.fits, size, via=self.shelf, kept=CATEGORIES, then=self.products, depth=DEPTH)

    def further(self, query: Query, count: int, sieve: Sieve) -> Rows:
        rows, (seeds, weights) = NO_ROWS, self.seeds.of(query)
        fits = self.fits.combined(self.shelf[seeds], weights, len(self.fits))
        for shelves in range(2 * CATEGORIES, len(fits.keys) + CATEGORIES, CATEGORIES):
            if len(rows) < count:
                rows = self.products.combined(*fits.heaviest(shelves), len(self.shelf), DEPTH).heaviest(count, sieve)[0]
        return rows

    def score(self, query: Query, candidates: Rows) -> Floats:
        return self.fit_times(self.share, query, candidates)

    def fit_times(self, factors: Floats, query: Query, candidates: Rows) -> Floats:
        """The fit of each candidate's category, times its own factor."""
        fits, candidates = self.fits, np.ascontiguousarray(candidates, np.int64)
        table, seeds = (fits.starts, fits.columns, fits.values), self.seeds.of(query)
        return with_scratch(len(fits), _fit_times, *table, self.shelf, factors, *seeds, candidates)


@compiled(*TABLE, KEYS, VALUES, ROWS, VALUES, ROWS, SPACE)
def _fit_times(
    starts: Rows,
    columns: Rows,
    fits: Floats,
    shelf: Codes,
    factors: Floats,
    seeds: Rows,
    weights: Floats,
    candidates: Rows,
    space: Floats,
) -> Floats:
    space = space[: len(starts) - 1]  # A write beyond the part that is zeroed below then raises.
    for number, seed in enumerate(seeds):
        for at in range(starts[shelf[seed]], starts[shelf[seed] + 1]):
            space[columns[at]] += fits[at] * weights[number] / len(seeds)
    scores = np.empty(len(candidates), np.float32)
    for place, candidate in enumerate(candidates):
        scores[place] = (space[shelf[candidate]] + UNRELATED) * factors[candidate]
    space[:] = 0
    return scores


@dataclass(frozen=True)
class BestSellers(LookingFurther):
    sales: Floats
    order: Rows

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(arrays["sales"], arrays["order"])

    def save(self) -> Arrays:
        return {"sales": self.sales, "order": self.order}

    def walk(self) -> Walk:
        first = self.order[:BEST]
        return Walk(Seeds.ANYONE, Table(np.array([0, len(first)]), first, self.sales[first]), len(self.sales))

    def further(self, query: Query, count: int, sieve: Sieve) -> Rows:
        depth = 8 * count
        while len(rows := self.order[:depth][sieve(self.order[:depth])]) < count and depth < len(self.order):
            depth *= 8
        return rows[:count]

    def score(self, query: Query, candidates: Rows) -> Floats:
        return self.sales.take(candidates)
