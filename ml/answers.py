"""A recommender put to work on today's catalog, rules and decisions: the one path to every list and proposal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ml.arrays import NO_ROWS, Floats, Mask, Rows, best
from ml.composing import Proposal, collection_sieve, compose
from ml.curation import Curation
from ml.listing import Item, Lister, Ranking
from ml.rankings import Ranked, Rankings
from ml.recommender import Recommender
from ml.rules import RuleSet
from ml.sieve import Sieve
from ml.source import Query
from ml.strategies import BLEND
from ml.table import WHOLE, Table

FALLBACK_SEARCHED = 20_000
MOST_OFFERED_AGAIN = 3
OFFERED_AGAIN_DEPTH = 40  # of the ranking for a shopper without a history
BORROWED = "Goes with products like this one"
_NOTHING = Ranking(NO_ROWS, np.empty(0, np.float32), lambda shown: [])


@dataclass(frozen=True)
class Answers:
    rules: RuleSet
    curation: Curation
    recommender: Recommender | None  # None until the first release: the fallback then answers alone
    title: Callable[[int], str]  # of a product that is newer than the recommender
    rankings: Rankings | None = None

    def complements(self, query: Query, limit: int, strategy: str = BLEND) -> list[Item]:
        lister, ranking = self._for_list(query, strategy)
        items = lister.items(ranking, partial(self._fallback, query), limit)
        if len(query.anchors) == 1:
            return items
        return [item._replace(reason=item.reason.replace("this product", "a product in your cart")) for item in items]

    def rows(self, query: Query, limit: int) -> list[int]:
        """`complements` without the scores and reasons, which take a quarter of its time."""
        lister, ranking = self._for_list(query, BLEND)
        return lister.rows(ranking, partial(self._fallback, query), limit)

    def repeat_purchases(self, query: Query) -> Rows:
        """The products that this shopper bought and that they, or shoppers in general, buy again and again."""
        if not self.recommender:
            return query.rebought
        known = query.bought[query.bought < len(self.recommender)]
        return np.append(query.rebought, known[self.recommender.consumable[known]])

    def proposal(self, anchor: int, strategy: str = BLEND, kept: Rows = NO_ROWS) -> Proposal:
        """The anchor's best collection, or the best that starts with those of `kept` that are valid."""
        lister = self.lister(Query(np.array([anchor])))
        return self._proposal(lister, self._ranking(lister, collection_sieve(lister), strategy), strategy, kept)

    def ahead(self, anchor: int, limit: int) -> tuple[Ranked, Rows, Proposal]:
        """What a release keeps of an anchor: its ranking, and the list and the proposal that this gives today."""
        assert self.recommender
        lister, ranked = self.lister(Query(np.array([anchor]))), self.recommender.blend.rank_ahead(anchor, self.rules)
        listed, fitting = (
            self._ranking(lister, sieve, ahead=ranked) for sieve in (lister.sieve(), collection_sieve(lister))
        )
        rows = np.array(lister.rows(listed, partial(self._fallback, lister.query), limit), np.intp)
        return ranked, rows, self._proposal(lister, fitting, BLEND, NO_ROWS)

    def alternatives(self, anchor: int, others: Rows, limit: int, among: Mask | None = None) -> Rows:
        """What could join the anchor's collection beside the other members, best first, perhaps only `among` some."""
        lister = self.lister(Query(np.array([anchor])))
        fits = self._beside(collection_sieve(lister), others)
        sieve = fits if among is None else fits.narrowed(among.take)
        ranking = self.rank(lister.query, sieve)
        ranked = ranking.rows[lister.order(ranking)[0]]
        if len(ranked) < limit:
            ranked = np.concatenate([ranked, self._rest(lister, sieve, ranked, limit)])
        return ranked[:limit]

    def warm_up(self) -> None:
        """Does what the first list after a change would have to wait for."""
        if len(self.rules.catalog):
            first = np.zeros(1, np.intp)
            self.lister(query := Query(first, first, first)).order(self.rank(query, self.rules.sieve(first)))
            self._ranked_ahead(0)

    def lister(self, query: Query) -> Lister:
        return Lister(self.rules, self.curation, query, self._wider_and_wider)

    def rank(self, query: Query, sieve: Sieve, strategy: str = BLEND) -> Ranking:
        if not self.recommender:
            return _NOTHING
        ranking = self.recommender.rank(self.known(query), sieve, strategy)
        if query.anchors.min() < len(self.recommender):
            return ranking
        return Ranking(ranking.rows, ranking.scores, lambda shown: [BORROWED] * len(shown), ranking.chances)

    def known(self, query: Query) -> Query:
        """The query in products that the recommender knows: look-alikes speak for a newer anchor."""
        size = len(self.recommender or ())
        if size == len(self.rules.catalog):
            return query
        anchors = [self.speakers(anchor) for anchor in query.anchors.tolist()]
        return Query(np.concatenate(anchors), query.viewed[query.viewed < size], query.bought[query.bought < size])

    def speakers(self, product: int) -> Rows:
        assert self.recommender
        size = len(self.recommender)
        if product < size:
            return np.array([product])
        kinds, categories = self.rules.kind, self.rules.catalog.category
        for among in (kinds[:size] == kinds[product], categories[:size] == categories[product]):
            if among.any():
                return self.recommender.lookalikes(self.title(product), np.flatnonzero(among))
        return self.recommender.lookalikes(self.title(product), np.arange(size))

    def _for_list(self, query: Query, strategy: str) -> tuple[Lister, Ranking]:
        """Ranks what the shopper has not bought, and adds the few repeat purchases that go best with the anchors.

        The ranker is trained without bought products, so these take the places that they have without a history.
        """
        lister = self.lister(query)
        ranking = self._ranking(lister, lister.sieve(), strategy)
        if not len(query.bought) or not len(repeats := self.repeat_purchases(query)):
            return lister, ranking
        anyone = self.lister(Query(query.anchors))
        usual = self._ranking(anyone, anyone.sieve(), strategy)
        first = best(usual.scores, OFFERED_AGAIN_DEPTH)
        places = np.flatnonzero(np.isin(usual.rows[first], repeats))[:MOST_OFFERED_AGAIN]
        if len(places):
            ranking = ranking.inserted(usual.rows[first[places]], places, usual.explain(first[places]))
        # The fallback may offer any of the other repeat purchases.
        return self.lister(Query(query.anchors, bought=query.bought[~np.isin(query.bought, repeats)])), ranking

    def _ranking(self, lister: Lister, sieve: Sieve, strategy: str = BLEND, ahead: Ranked | None = None) -> Ranking:
        query = lister.query
        if self.recommender and strategy == BLEND and len(query.anchors) == 1 and not query.personal:
            anchor = int(query.anchors[0])
            ahead = ahead or self._ranked_ahead(anchor)
            if ahead and (entries := ahead.left(sieve)) is not None:
                return self.recommender.blend.recalled(anchor, entries)
        return self.rank(query, sieve, strategy)

    @cached_property
    def _ranked_ahead(self) -> Callable[[int], Ranked | None]:
        return self.rankings.under(self.rules) if self.rankings else lambda anchor: None

    def _proposal(self, lister: Lister, ranking: Ranking, strategy: str, kept: Rows) -> Proposal:
        anchor = int(lister.query.anchors[0])
        kept = self.rules.collect(anchor, kept)
        if strategy != BLEND or not self.recommender:
            ranked = np.concatenate([kept, ranking.rows[lister.order(ranking)[0]]])
            proposal = Proposal(self.rules.collect(anchor, ranked), 0.0)
        else:
            proposal = compose(self.recommender, lister, ranking, kept)
        if strategy != BLEND or len(proposal.members) == self.rules.constraints_for(anchor).size:
            return proposal
        rest = self._rest(lister, self._beside(collection_sieve(lister), proposal.members), NO_ROWS, 200)
        return proposal._replace(members=self.rules.collect(anchor, np.concatenate([proposal.members, rest])))

    def _beside(self, sieve: Sieve, members: Rows) -> Sieve:
        def passes(rows: Rows) -> Mask:
            passed = np.ones(len(rows), bool)
            for member in members.tolist():
                passed &= self.rules.clash(member, rows) == 0
            return passed

        for member in members.tolist():
            sieve = sieve.of_kinds(self.rules.kind_blocks(int(self.rules.kind[member])) == 0)
        return sieve.narrowed(passes)

    def _rest(self, lister: Lister, sieve: Sieve, ranked: Rows, count: int) -> Rows:
        return lister.fallback(sieve, partial(self._fallback, lister.query), ranked, count)

    def _wider_and_wider(self, sieve: Sieve) -> Iterator[Rows]:
        """Where the fallback looks: among the best sellers of each kind that passes, and then among all of them."""
        table = self._by_kind
        kinds = np.flatnonzero(sieve.passes[:-1] & (np.diff(table.starts) > 0))
        depth = max(FALLBACK_SEARCHED // (len(kinds) or 1), 10)
        for most in [WHOLE] if self.curation.boosts else [depth, WHOLE]:  # A boost can lift any product.
            yield np.sort(table.combined(kinds, np.ones(len(kinds), np.float32), len(self.rules.catalog), most).keys)

    @cached_property
    def _by_kind(self) -> Table:
        standing = np.full(len(self.rules.catalog), 1e-9, np.float32)
        if self.recommender:
            standing[: len(self.recommender)] = self.recommender.shelves.standing
        return Table.of_entries(self.rules.kind, np.arange(len(standing)), standing, self.rules.kinds)

    def _fallback(self, query: Query, rows: Rows) -> Floats:
        """Best sellers of the categories that go with the anchor's, and after them the products that are newer."""
        priority = np.zeros(len(rows), np.float32)
        if self.recommender:
            known = rows < len(self.recommender)
            shelves = self.recommender.shelves
            priority[known] = shelves.fit_times(shelves.standing, self.known(query), rows[known])
        return priority
