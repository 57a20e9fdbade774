"""Sources that score by the dot product of the query's vector and the candidate's."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.arrays import NO_ROWS, Arrays, Floats, Rows, nest, unnest
from ml.byte_vectors import ByteVectors
from ml.kernels.vectors import weighted_mean
from ml.sieve import Sieve
from ml.source import Query
from ml.sources.habits import Finding, Multiplying
from ml.sources.seeds import Seeds, once_a_query
from ml.table import Table
from ml.walks import Walk


@dataclass(frozen=True)
class Vectors(Finding, Multiplying):
    asking: Floats  # by anchor
    vectors: Floats
    near: Table  # each product's best complements, where proposals come from

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(arrays["asking"], arrays["vectors"], Table.load(arrays))

    def save(self) -> Arrays:
        return {"asking": self.asking, "vectors": self.vectors, **self.near.save()}

    def walk(self) -> Walk:
        return Walk(Seeds.ANCHORS, self.near, len(self.vectors))

    def wish(self, query: Query) -> Floats:
        return _mean(self.asking, *Seeds.ANCHORS.of(query))


@dataclass(frozen=True)
class Tastes(Multiplying):
    """Vectors for a shopper's history, which no table of neighbours could foresee."""

    vectors: Floats
    seeds: Seeds
    shortlist: Rows  # the products that are searched for proposals,
    shortlist_vectors: ByteVectors  # by these vectors

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        shortlist = arrays["shortlist"], ByteVectors.load(unnest("shortlist_vectors", arrays))
        return cls(arrays["vectors"], Seeds(int(arrays["seeds"])), *shortlist)

    def save(self) -> Arrays:
        plain = {"vectors": self.vectors, "seeds": np.array(self.seeds), "shortlist": self.shortlist}
        return {**plain, **nest("shortlist_vectors", self.shortlist_vectors.save())}

    def propose(self, query: Query, count: int, sieve: Sieve) -> Rows:
        if len(self.seeds.of(query)[0]) == 0:
            return NO_ROWS
        return sieve.heaviest(self.shortlist, self.shortlist_vectors.times(self.wish(query)), count)[0]

    @once_a_query
    def wish(self, query: Query) -> Floats:
        return _mean(self.vectors, *self.seeds.of(query))


def _mean(vectors: Floats, rows: Rows, weights: Floats) -> Floats:
    return vectors[rows[0]] if len(rows) == 1 else weighted_mean(vectors, rows, weights)
