"""All that a refresh learned, ready to answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np

from ml.arrays import Arrays, Floats, Mask, Rows, best, by_anchor, nest, unnest
from ml.blend.model import Blend
from ml.blend.reasons import REASONS
from ml.listing import Ranking
from ml.session.model import SessionModel
from ml.sieve import Sieve
from ml.source import PairScorer, Query, Source, Unsupported
from ml.sources.neighbours import Neighbours
from ml.sources.shelves import BestSellers, Shelves
from ml.sources.vectors import Tastes, Vectors
from ml.sources.visits import SimilarVisits
from ml.sources.wording import SharedWords
from ml.strategies import BLEND, SINGLE
from ml.style.model import CollectionModel
from ml.twins.model import TwinModel

PROPOSALS = 300  # of a strategy that is one source
STAND_INS = 3
_REASONS = [reason.evidence for reason in REASONS]  # a release keeps reasons by their numbers
_QUICK: tuple[type[Source], ...] = (Neighbours, Shelves, BestSellers, Vectors, Tastes, SimilarVisits, SharedWords)
_NEURAL: tuple[type[Source], ...] = (SessionModel, TwinModel, CollectionModel)
LOADERS: dict[str, Callable[[Arrays], Source]] = {kind.__name__: kind.load for kind in _QUICK + _NEURAL}


def kind_of(source: Source) -> str:
    """A model fresh from training is of a subclass, which also holds what it needs to resume."""
    return next(kind.__name__ for kind in type(source).__mro__ if kind.__name__ in LOADERS)


@dataclass(frozen=True)
class Recommender:
    sources: Mapping[str, Source]
    blend: Blend
    left_out: Mapping[str, str]  # why, for each source that is not here
    consumable: Mask  # by product: whether shoppers in general buy it again and again

    @classmethod
    def load(cls, arrays: Arrays, contents: Mapping[str, Any]) -> Self:
        sources = {name: LOADERS[kind](unnest(name, arrays)) for name, kind in contents["sources"].items()}
        blend = Blend.load(unnest(BLEND, arrays), {name: sources[name] for name in contents["voices"]})
        if contents["features"] != blend.pool.features or contents["reasons"] != _REASONS:
            raise ValueError("The ranker was made with other features or reasons.")
        consumable = arrays.get("consumable", np.zeros(len(blend.damping), bool))  # An older release has none.
        return cls(sources, blend, contents["left_out"], consumable)

    def save(self) -> tuple[Arrays, dict[str, Any]]:
        """The arrays, and what `load` needs beside them, as JSON."""
        parts: dict[str, Source | Blend] = {**self.sources, BLEND: self.blend}
        arrays = {key: array for name, part in parts.items() for key, array in nest(name, part.save()).items()}
        arrays["consumable"] = self.consumable
        kinds = {name: kind_of(source) for name, source in self.sources.items()}
        ranker = {"voices": list(self.blend.pool.sources), "features": self.blend.pool.features, "reasons": _REASONS}
        return arrays, {"sources": kinds, **ranker, "left_out": dict(self.left_out)}

    def __len__(self) -> int:
        return len(self.blend.damping)

    @property
    def shelves(self) -> Shelves:
        return cast(Shelves, self.sources["category-fit"])

    def source(self, strategy: str) -> Source:
        if strategy not in self.sources:
            raise Unsupported(self.left_out[strategy])
        return self.sources[strategy]

    def rank(self, query: Query, sieve: Sieve, strategy: str = BLEND) -> Ranking:
        if strategy == BLEND:
            return self.blend.rank(query, sieve)
        source = self.source(strategy)
        rows = source.propose(query, PROPOSALS, sieve)
        # A source's own order stands, as some choose across categories in a way that no score tells.
        return Ranking(rows, -np.log1p(np.arange(len(rows))), lambda shown: [SINGLE[strategy]] * len(shown))

    def score_pairs(self, anchors: Rows, others: Rows, strategy: str = BLEND) -> Floats:
        scorer = self.blend if strategy == BLEND else self.source(strategy)
        if isinstance(scorer, PairScorer):
            return scorer.score_pairs(anchors, others)
        strangers = np.random.default_rng(0).integers(len(self), size=400)

        def share_beaten(anchor: int, candidates: Rows) -> Floats:
            """A source without a calibrated head places a pair among the anchor's pairs with strangers."""
            query = Query(np.array([anchor]))
            theirs, mine = np.sort(scorer.score(query, strangers)), scorer.score(query, candidates)
            return (np.searchsorted(theirs, mine) + np.searchsorted(theirs, mine, "right")) / (2 * len(theirs))

        return by_anchor(share_beaten, anchors, others)

    def lookalikes(self, title: str, among: Rows) -> Rows:
        """Products that can speak for one that is newer than this recommender."""
        scores = 0.01 * self.shelves.standing[among]
        if isinstance(words := self.sources.get("shared-words"), SharedWords):
            scores = scores + words.likeness(title, among)
        return among[best(scores, STAND_INS)][::-1]
