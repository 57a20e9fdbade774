"""Gathers a query's candidates from the sources, and their features."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

import numpy as np

from ml.arrays import NO_ROWS, Floats, Rows, as_rows
from ml.blend.traits import NAMES, Traits
from ml.byte_vectors import ByteVectors
from ml.kernels.tables import look_up_in_each
from ml.scratch import with_scratch
from ml.sieve import Sieve
from ml.source import Query, Source
from ml.sources.habits import Finding, LookingFurther, Multiplying, Weighing
from ml.sources.neighbours import Neighbours
from ml.sources.seeds import once_a_query
from ml.walks import Found, Walks

# Every source that `blend` listens to: how many candidates it proposes, and its weight until a ranker is learned.
VOICES = {
    "category-fit": (50, 2.5),
    "matching": (50, 1.0),
    "best-sellers": (30, 0.5),
    "trending": (25, 0.2),
    "with-category": (30, 0.5),
    "with-series": (20, 0.3),
    "neighbourhood": (0, 0.0),
    "domexp": (50, 4.0),
    "add-ons": (30, 5.0),
    "bought-together": (30, 2.0),
    "viewed-next": (40, 1.0),
    "seen-together": (40, 2.0),
    "with-viewed": (20, 0.5),
    "with-visit": (60, 1.0),
    "second-hop": (60, 0.5),
    "colourways": (30, 0.5),
    "similar-visits": (50, 1.0),
    "viewed-categories": (30, 0.3),
    "bought-categories": (40, 0.3),
    "shared-words": (30, 0.6),
    "text-likeness": (20, 0.3),
    "picture-likeness": (20, 0.3),
    "pairings": (40, 0.7),
    "shared-taste": (0, 0.0),
    "own-taste": (80, 0.3),
    "zsf-c": (0, 0.0),
    "siamese": (0, 0.0),
    "style": (0, 0.0),
}
PERSONAL_PROPOSALS = 600  # at most, in all: a history makes more sources speak, and each then needs fewer
PLAIN_WEIGHTS = {
    "same brand": 0.4,
    "same series": 0.2,
    "named series": 3.0,
    "shared color": 0.5,
    "neutral color": 0.2,
    "same line": 3.0,
    "same audience": 0.5,
    "price gap": -0.4,
    "dearer": -0.2,
    "category lift": 0.3,
    "shopped category lift": 0.3,
}


@dataclass(frozen=True)
class Pool:
    sources: Mapping[str, Source]  # in the order of their features
    traits: Traits
    packed: ByteVectors

    @classmethod
    def of(cls, sources: Mapping[str, Source], plain: Traits) -> Self:
        tables = [source.vectors for source in sources.values() if isinstance(source, Multiplying)]
        return cls(sources, plain, ByteVectors.of(tables, len(plain.own)))

    @property
    def features(self) -> list[str]:
        return [*self.sources, *NAMES]

    @property
    def inputs(self) -> list[str]:
        return [*self.features, *self.sources]

    def fixed_weights(self) -> Floats:
        plain = [PLAIN_WEIGHTS.get(name, 0.0) for name in NAMES]
        return np.array([0.0] * len(self.sources) + plain + [VOICES[name][1] for name in self.sources], np.float32)

    def candidates(self, query: Query, sieve: Sieve) -> Rows:
        plan = self._plan(query)
        more = np.concatenate([NO_ROWS, *(source.propose(query, count, sieve) for source, count in plan.proposing)])
        rows, short = sieve.heaviest_of_each(*self._found(query), plan.counts, more)
        further = [look(query, count, sieve) for run, look, count in plan.looking_further if short[run]]
        return as_rows(dict.fromkeys(np.concatenate([rows, *further]).tolist())) if any(map(len, further)) else rows

    def raw(self, query: Query, candidates: Rows) -> Floats:
        """Candidates × features."""
        plan, candidates = self._plan(query), np.ascontiguousarray(candidates, np.int64)
        raw = np.zeros((len(candidates), len(self.sources) + len(NAMES)), np.float32)
        self.packed.write([source.wish(query) for source in plan.multiplying], candidates, plan.product_columns, raw)
        with_scratch(len(self.traits.own), look_up_in_each, *self._found(query), plan.weight_columns, candidates, raw)
        for column, source in plan.scoring:
            raw[:, column] = source.score(query, candidates)
        self.traits.write(query, candidates, raw)
        return raw

    def with_order_counts(self, query: Query, candidates: Rows, raw: Floats) -> Floats:
        """Overwrites the number of shoppers who bought a pair with its number of orders, which a reason states."""
        if isinstance(source := self.sources.get("bought-together"), Neighbours):
            column = list(self.sources).index("bought-together")
            raw[:, column] = source.with_repeats(query.anchors, candidates, raw[:, column])
        return raw

    @once_a_query
    def _found(self, query: Query) -> Found:
        return self._plan(query).walks(query)

    def _plan(self, query: Query) -> "_Plan":
        return self._plans[query.personal]

    @cached_property
    def _plans(self) -> tuple["_Plan", "_Plan"]:
        asked = sum(VOICES[name][0] for name in self.sources)
        return _Plan(self.sources, 1), _Plan(self.sources, min(PERSONAL_PROPOSALS / (asked or 1), 1))


class _Plan:
    """The sources by their habits. Each makes `share` of its proposals."""

    def __init__(self, sources: Mapping[str, Source], share: float) -> None:
        voices = [
            (column, source, round(share * VOICES[name][0])) for column, (name, source) in enumerate(sources.items())
        ]
        finding = [(column, one, count) for column, one, count in voices if count and isinstance(one, Finding)]
        multiplying = [(column, one) for column, one, _ in voices if isinstance(one, Multiplying)]
        self.walks, self.counts = (
            Walks([one.walk() for _, one, _ in finding]),
            as_rows(count for _, _, count in finding),
        )
        self.looking_further = [
            (run, cast(LookingFurther, one).further, count)
            for run, (_, one, count) in enumerate(finding)
            if isinstance(one, LookingFurther)
        ]
        self.weight_columns = as_rows(column if isinstance(one, Weighing) else -1 for column, one, _ in finding)
        self.multiplying = [one for _, one in multiplying]
        self.product_columns = as_rows(column for column, _ in multiplying)
        self.proposing = [(one, count) for _, one, count in voices if count and not isinstance(one, Finding)]
        written = {*self.weight_columns.tolist(), *self.product_columns.tolist()}
        self.scoring = [(column, one) for column, one, _ in voices if column not in written]
