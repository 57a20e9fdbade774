"""`domexp-emb` and `cop-emb` as they are served."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.arrays import Arrays, Floats, Rows, best, nest, unnest
from ml.sieve import Sieve
from ml.source import Query
from ml.twins.model import TwinModel

PICKED = np.float32(2)  # the whole range of a cosine


@dataclass(frozen=True, eq=False)
class CollectionModel:
    """The anchor's collection comes first. The products nearest in style follow, for longer lists and gaps in stock."""

    twin: TwinModel
    picks: Rows  # a row an anchor, padded with -1

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(TwinModel.load(unnest("twin", arrays)), np.asarray(arrays["picks"]))

    def save(self) -> Arrays:
        return {"picks": self.picks, **nest("twin", self.twin.save())}

    def propose(self, query: Query, count: int, sieve: Sieve) -> Rows:
        picks = self.picks[query.anchors]
        found = np.union1d(picks[picks >= 0], self.twin.propose(query, count, sieve))
        found = found[sieve(found)]
        return found[best(self.score(query, found), count)]

    def score(self, query: Query, candidates: Rows) -> Floats:
        picked = (self.picks[query.anchors].reshape(-1, 1) == candidates).any(axis=0)
        return self.twin.score(query, candidates) + PICKED * picked

    def score_pairs(self, anchors: Rows, others: Rows) -> Floats:
        return self.twin.score_pairs(anchors, others)
