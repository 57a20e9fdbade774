"""`blend` as it is served."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ml.arrays import Arrays, Floats, Rows, by_anchor, nest, unnest
from ml.blend.network import Network, inputs
from ml.blend.pool import Pool
from ml.blend.reasons import Explainer
from ml.blend.traits import Traits
from ml.byte_vectors import ByteVectors
from ml.listing import Ranking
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
        raw = self.pool.raw(query, rows)
        given = inputs(raw, self.scale, len(self.pool.sources))

        def explain(shown: Rows) -> list[str]:
            if len(shown) == 0:
                return []
            theirs, usual = given.take(shown, 0), np.full(len(given), 1 / len(given), np.float32) @ given
            return self._explainer(raw.take(shown, 0), self.ranker.slopes(theirs) * (theirs - usual))

        def chances(shown: Rows) -> Floats:
            return sigmoid(self._judged(given[shown, : raw.shape[1]]))

        personal = len(query.viewed) or len(query.bought)  # Such lists differ from each other by themselves.
        return Ranking(rows, self.ranker(given) - (0 if personal else self.damping[rows]), explain, chances)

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
