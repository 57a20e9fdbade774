"""A trained twin as it is served: each product encoded once, and nearest neighbours by cosine."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ml.arrays import NO_ROWS, Arrays, Floats, Mask, Rows, best, nest, unnest
from ml.sieve import Sieve
from ml.source import Query
from ml.sources.habits import Multiplying
from ml.table import Table

STEPS = 2048
COSINES = np.linspace(-1, 1, 2 * STEPS + 1, dtype=np.float32)
PAIRS_A_BATCH = 256  # their vectors stay in the processor's cache


@dataclass(frozen=True, eq=False)
class TwinModel(Multiplying):
    vectors: Floats  # of length 1, or 0 for a product with no known word
    chances: Floats  # the head's answer at each of COSINES; it rises, so nearest means best
    neighbours: Table  # empty where listing them would take too long: the catalog is then searched at each call

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(np.asarray(arrays["vectors"]), arrays["chances"], Table.load(unnest("neighbours", arrays)))

    def save(self) -> Arrays:
        return {"vectors": self.vectors, "chances": self.chances, **nest("neighbours", self.neighbours.save())}

    def propose(self, query: Query, count: int, sieve: Sieve) -> Rows:
        if not len(self.neighbours.values):
            return self.search(query, count, sieve) if self._known[query.anchors].any() else NO_ROWS
        found = self.neighbours.entries(query.anchors)[0]
        found = found[sieve(found)]
        if len(query.anchors) == 1:
            return found[:count]
        found = np.unique(found)
        return found[best(self.score(query, found), count)]

    def wish(self, query: Query) -> Floats:
        """So that the score is the cosine; for a cart, the mean of its products' cosines."""
        anchors = query.anchors
        return self.vectors[anchors[0]] if len(anchors) == 1 else self.vectors[anchors].mean(axis=0)

    def score_pairs(self, anchors: Rows, others: Rows) -> Floats:
        cosines = np.empty(len(anchors), np.float32)
        for start in range(0, len(anchors), PAIRS_A_BATCH):
            part = slice(start, start + PAIRS_A_BATCH)
            np.vecdot(self.vectors.take(anchors[part], 0), self.vectors.take(others[part], 0), out=cosines[part])
        return self._chance(cosines, self._known[anchors] & self._known[others])

    def score_all(self, anchors: Rows, others: Rows) -> Floats:
        """Each anchor against each of the others, in one multiplication: the paper's transformed twin."""
        cosines = self.vectors[anchors] @ self.vectors[others].T
        return self._chance(cosines, self._known[anchors, None] & self._known[others])

    def _chance(self, cosines: Floats, known: Mask) -> Floats:
        return np.where(known, self.chances[(cosines * STEPS + (STEPS + 0.5)).astype(np.intp)], np.float32(0.5))

    @cached_property
    def _known(self) -> Mask:
        return np.asarray(self.vectors.any(axis=1))
