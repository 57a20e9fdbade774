"""A source that scores by the dot product of the query's vector and the candidate's."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ml.arrays import NO_ROWS, Arrays, Floats, Rows, nest, unnest
from ml.byte_vectors import ByteVectors
from ml.source import Query
from ml.sources.habits import Finding, Multiplying
from ml.sources.seeds import Seeds
from ml.table import Entries, Table


@dataclass(frozen=True)
class Vectors(Finding, Multiplying):
    asking: Floats  # by product in a query
    vectors: Floats
    seeds: Seeds
    near: Table  # each product's best complements, where proposals come from
    shortlist: Rows = field(default_factory=lambda: NO_ROWS)  # else these products are searched,
    shortlist_vectors: ByteVectors = field(default_factory=lambda: ByteVectors.of([], 0))  # by these vectors

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        shortlist = arrays["shortlist"], ByteVectors.load(unnest("shortlist_vectors", arrays))
        return cls(arrays["asking"], arrays["vectors"], Seeds(int(arrays["seeds"])), Table.load(arrays), *shortlist)

    def save(self) -> Arrays:
        plain = {
            "asking": self.asking,
            "vectors": self.vectors,
            "seeds": np.array(self.seeds),
            "shortlist": self.shortlist,
        }
        return {**plain, **self.near.save(), **nest("shortlist_vectors", self.shortlist_vectors.save())}

    def found(self, query: Query) -> Entries:
        rows, weights = self.seeds.of(query)
        if len(rows) and len(self.shortlist):
            return Entries(self.shortlist, self.shortlist_vectors.times(self.wish(query)), len(self.vectors))
        return self.near.combined(rows, weights, len(self.vectors))

    def wish(self, query: Query) -> Floats:
        rows, weights = self.seeds.of(query)
        if len(rows) > 1:
            return weights @ self.asking.take(rows, 0) / np.float32(len(rows))
        return self.asking[rows[0]] if len(rows) else np.zeros(self.asking.shape[1], np.float32)
