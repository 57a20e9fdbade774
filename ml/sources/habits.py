"""The ways in which sources propose and score. `blend` does the work of all sources of one habit in one call."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from ml.arrays import Floats, Rows
from ml.sieve import Sieve
from ml.source import Query
from ml.table import Entries
from ml.walks import Walk, Walks


class Finding(ABC):
    """Proposes the heaviest of the products that its walk ends at."""

    @abstractmethod
    def walk(self) -> Walk: ...

    def found(self, query: Query) -> Entries:
        walk, walks = self._walks
        return Entries(*walks(query)[:2], walk.size)

    def propose(self, query: Query, count: int, sieve: Sieve) -> Rows:
        return self.found(query).heaviest(count, sieve)[0]

    @cached_property
    def _walks(self) -> tuple[Walk, Walks]:
        return (walk := self.walk()), Walks([walk])


class LookingFurther(Finding):
    """Has more to offer when too few of those products pass the sieve."""

    @abstractmethod
    def further(self, query: Query, count: int, sieve: Sieve) -> Rows:
        """The proposals from a wider search, or none if the walk left nothing out."""

    def propose(self, query: Query, count: int, sieve: Sieve) -> Rows:
        rows = super().propose(query, count, sieve)
        return rows if len(rows) == count else max(rows, self.further(query, count, sieve), key=len)


class Weighing(Finding):
    """Also scores by the weight with which it found a product."""

    def score(self, query: Query, candidates: Rows) -> Floats:
        return self.found(query).at(candidates)


class Multiplying(ABC):
    """Scores by the dot product of the query's vector and the candidate's."""

    vectors: Floats  # by candidate

    @abstractmethod
    def wish(self, query: Query) -> Floats: ...

    def score(self, query: Query, candidates: Rows) -> Floats:
        return self.vectors.take(candidates, 0) @ self.wish(query)

    def search(self, query: Query, count: int, sieve: Sieve) -> Rows:
        """The best of the whole catalog."""
        return sieve.heaviest(np.arange(len(self.vectors), dtype=np.int32), self.vectors @ self.wish(query), count)[0]
