"""`blend` as it is served."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ml.arrays import Arrays, Codes, Floats, Rows, as_rows, by_anchor, falling, nest, unnest
from ml.blend.network import Network, inputs
from ml.blend.pool import Pool
from ml.blend.reasons import Explainer, say
from ml.blend.traits import Traits
from ml.byte_vectors import ByteVectors
from ml.listing import Ranking
from ml.rankings import ENTRY, Ranked
from ml.rules import RuleSet
from ml.sieve import Sieve
from ml.source import Query, Source

STATED_ODDS = 2.0


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


@dataclass(frozen=True)
class Blend:
    pool: Pool
    scale: Floats  # by feature
    ranker: Network
    judge: Network  # a pair's log odds, from the features that need no list
    damping: Floats  # by product: what it loses for filling too many lists

    @classmethod
    def load(cls, arrays: Arrays, sources: Mapping[str, Source]) -> Self:
        pool = Pool(sources, Traits.load(unnest("traits", arrays)), ByteVectors.load(unnest("packed", arrays)))
        ranker, judge = (Network.load(unnest(name, arrays)) for name in ("ranker", "judge"))
        return cls(pool, arrays["scale"], ranker, judge, arrays["damping"])

    def save(self) -> Arrays:
        parts = {"traits": self.pool.traits.save(), "ranker": self.ranker.save(), "judge": self.judge.save()}
        parts["packed"] = self.pool.packed.save()
        nested = {key: array for name, part in parts.items() for key, array in nest(name, part).items()}
        return {**nested, "scale": self.scale, "damping": self.damping}

    def rank(self, query: Query, sieve: Sieve) -> Ranking:
        rows = self.pool.candidates(query, sieve)
        scores, reasons, given = self._weigh(query, rows)
        return Ranking(
            rows,
            scores,
            lambda shown: list(map(say, reasons(shown).tolist())),
            lambda shown: sigmoid(self._judged(given[shown, : len(self.scale)])),
        )

    def rank_ahead(self, anchor: int, rules: RuleSet) -> Ranked:
        """An anchor's ranking for a shopper without a history, with what would join it if stock returned."""
        query = Query(np.array([anchor]))
        rows = on_show = self.pool.candidates(query, rules.sieve(query.anchors))
        if wider := rules.sieve_with_withheld(query.anchors):
            rows = as_rows(dict.fromkeys([*on_show.tolist(), *self.pool.candidates(query, wider).tolist()]))
        scores, reasons, _ = self._weigh(query, rows, len(on_show))
        order, entries = falling(scores), np.empty(len(rows), ENTRY)
        entries["row"], entries["score"], entries["reason"] = rows[order], scores[order], reasons(order)
        return Ranked(entries, len(on_show))

    def recalled(self, anchor: int, entries: NDArray[np.void]) -> Ranking:
        rows = entries["row"].astype(np.intp)
        return Ranking(
            rows,
            entries["score"],
            lambda shown: list(map(say, entries["reason"][shown].tolist())),
            lambda shown: sigmoid(self.log_odds(anchor, rows[shown])),
        )

    def _weigh(self, query: Query, rows: Rows, compared: int = 0) -> tuple[Floats, Callable[[Rows], Codes], Floats]:
        """The candidates' scores, the way to the reasons for some of them, and the network's inputs.

        Only the first `compared`, if that is given, set the scale: what cannot be shown must not dwarf the rest.
        """
        raw = self.pool.raw(query, rows)
        given = inputs(raw, self.scale, len(self.pool.sources), compared)
        sums = self.ranker.sums(given)

        def reasons(shown: Rows) -> Codes:
            facts = self.pool.with_order_counts(query, rows[shown], raw.take(shown, 0))
            return self._explainer(facts, self.ranker.moves(given, sums, shown, compared))

        # Personal lists differ from each other by themselves.
        return self.ranker.scores(sums) - (0 if query.personal else self.damping.take(rows)), reasons, given

    def log_odds(self, anchor: int, others: Rows) -> Floats:
        return self._judged(inputs(self.pool.raw(Query(np.array([anchor])), others), self.scale, 0))

    def score_pairs(self, anchors: Rows, others: Rows) -> Floats:
        """Each pair is judged from both sides."""
        first, second = np.concatenate([anchors, others]), np.concatenate([others, anchors])
        return sigmoid(by_anchor(self.log_odds, first, second).reshape(2, -1).mean(axis=0))

    def _judged(self, given: Floats) -> Floats:
        """The judge learns from held-out links alone, so it is told that a link which the shop stated is true."""
        stated = [column for column, name in enumerate(self.pool.sources) if name in ("add-ons", "domexp")]
        odds = self.judge(given)
        return np.where(given[:, stated].any(axis=1), STATED_ODDS + np.logaddexp(odds - STATED_ODDS, 0), odds)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.pool.features, self.pool.inputs)
