"""From a ranking to the list that a shopper sees: rules, pins, the approved collection, variety and the fallback."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import partial
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ml.arrays import NO_ROWS, Floats, Rows, as_rows, best, falling
from ml.curation import Curation
from ml.kernels import variety, vectors
from ml.rules import RuleSet
from ml.sieve import Sieve
from ml.source import Query

Priority = Callable[[Rows], Floats]

WINDOW = 5
MOST_OF_A_CATEGORY = 2
FALLBACK = 1500  # more than the longest list, and the same for every limit, so that a list always starts the same way


@dataclass(frozen=True)
class Ranking:
    """A strategy's view of some candidates, in no order. `explain` and `chances` take positions in `rows`."""

    rows: Rows
    scores: Floats
    explain: Callable[[Rows], list[str]]
    chances: Callable[[Rows], Floats] = lambda shown: np.full(len(shown), 0.5)  # of being a true complement

    def inserted(self, rows: Rows, places: Rows, reasons: list[str]) -> "Ranking":
        """Adds other products, each just ahead of the candidate at its place. Place 0 is that of the best."""
        scores = np.append(np.sort(self.scores)[::-1], self.scores.min(initial=0) - 1).take(places, mode="clip")

        def explain(shown: Rows) -> list[str]:
            own = shown[shown >= len(rows)] - len(rows)
            said = iter(self.explain(own) if len(own) else [])
            return [reasons[at] if at < len(rows) else next(said) for at in shown.tolist()]

        return Ranking(np.append(rows, self.rows), np.append(scores, self.scores), explain)


class Origin(Enum):
    PIN = "Picked by the shop"
    COLLECTION = "In the collection of this product"
    RANKER = ""
    FALLBACK = "More from the shop"


class Item(NamedTuple):
    row: int
    score: float  # 1 for the best, falling towards 0
    reason: str
    origin: Origin


_item = partial(tuple.__new__, Item)  # from a tuple, in a third of the time


@dataclass(frozen=True)
class Lister:
    """Makes one query's list. The first n items are the same whatever the limit."""

    rules: RuleSet
    curation: Curation
    query: Query
    search: Callable[[Sieve], Iterable[Rows]] | None = None  # where the fallback looks, in turn; else everywhere

    def sieve(self) -> Sieve:
        unwanted = [self.query.bought, *(self.curation.not_relevant.get(a, NO_ROWS) for a in self._anchors())]
        return self.rules.sieve(self.query.anchors, np.concatenate(unwanted))

    def rows(self, ranking: Ranking, priority: Priority, limit: int) -> list[int]:
        """`ranking` holds only what passed this lister's sieve. `priority` orders the fallback."""
        ranked = ranking.rows[self.order(ranking)[0]]
        return self._arranged(self._chosen(), ranked, priority, limit)[0].tolist()

    def items(self, ranking: Ranking, priority: Priority, limit: int) -> list[Item]:
        """`rows`, each with its score and reason."""
        chosen = self._chosen()
        order, scores = self.order(ranking)
        rows, places = self._arranged(chosen, ranking.rows[order], priority, limit)
        ranked = (places >= 0) & (places < len(order))
        shown = order[places[ranked]]
        shares = np.exp(scores[shown] - scores[order[:1]], dtype=float).round(4).tolist() if len(shown) else []
        from_ranker = map(_item, zip(rows[ranked].tolist(), shares, ranking.explain(shown), repeat(Origin.RANKER)))
        if len(shown) == len(rows):
            return list(from_ranker)

        def other(row: int) -> Item:
            origin = chosen.get(row, Origin.FALLBACK)
            return Item(row, float(row in chosen), origin.value, origin)

        return [
            next(from_ranker) if is_ranked else other(row)
            for row, is_ranked in zip(rows.tolist(), ranked.tolist(), strict=True)
        ]

    def fallback(self, sieve: Sieve, priority: Priority, ranked: Rows, count: int) -> Rows:
        """The best of all the other products that qualify."""
        for rows in self.search(sieve) if self.search else [np.arange(len(self.rules.catalog))]:
            rows = rows[sieve(rows) & ~np.isin(rows, ranked)].astype(np.intp)
            rows = rows[self.rules.check(self.query.anchors, rows) == 0]
            if len(rows) >= count:
                break
        lift = self.curation.lift(self.rules.catalog, self._anchors()[-1], rows)
        return rows[best(np.log(priority(rows) + 1e-12) + lift, count)]

    def order(self, ranking: Ranking) -> tuple[Rows, Floats]:
        """The positions that the rules allow, best first, and every position's score once boosts have moved it."""
        allowed = (self.rules.check(self.query.anchors, ranking.rows) == 0).nonzero()[0]
        lift = self.curation.lift(self.rules.catalog, self._anchors()[-1], ranking.rows)
        scores = vectors.moved(np.ascontiguousarray(ranking.scores, np.float32), lift.astype(np.float32, copy=False))
        return allowed[falling(scores.take(allowed))], scores

    def _anchors(self) -> list[int]:
        return self.query.anchors.tolist()

    def _chosen(self) -> dict[int, Origin]:
        """What merchandisers put first, for the newest product of a cart before the older ones."""
        chosen: dict[int, Origin] = {}
        for origin, by_anchor in ((Origin.PIN, self.curation.pins), (Origin.COLLECTION, self.curation.approved)):
            for anchor in reversed(self._anchors()):
                if anchor in by_anchor:
                    rows = by_anchor[anchor]
                    rows = rows if origin is Origin.PIN else self.rules.collect(anchor, rows)
                    for row in rows[self.rules.check(self.query.anchors, rows) == 0].tolist():
                        chosen.setdefault(row, origin)
        return chosen

    def _arranged(self, chosen: Iterable[int], ranked: Rows, priority: Priority, limit: int) -> tuple[Rows, Rows]:
        """What merchandisers chose, and then the rest with variety. The fallback is fetched only if that runs short.

        With the rows come their places in `ranked`: below 0 for the chosen, and past its end for the fallback.
        """
        first = as_rows(chosen)

        def spread(rows: Rows) -> tuple[Rows, Rows, bool]:
            places = np.arange(-len(first), len(rows))
            if len(first):
                places = places[np.append(np.ones(len(first), bool), ~np.isin(rows, first))]
                rows = np.append(rows, first)[places]
            categories, families = self.rules.catalog.category[rows].astype(np.int64), self.rules.family[rows]
            order, starved = variety.spread(categories, families, len(first), limit, WINDOW, MOST_OF_A_CATEGORY)
            return rows[order], places[order], starved

        rows, places, starved = spread(ranked)
        if starved:
            rows, places, _ = spread(np.concatenate([ranked, self.fallback(self.sieve(), priority, ranked, FALLBACK)]))
        return rows, places
