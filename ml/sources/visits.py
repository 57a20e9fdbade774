"""What other shoppers looked at in the visits most like this one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.arrays import Arrays, nest, unnest
from ml.snapshot import Snapshot
from ml.source import Training, Unsupported
from ml.sources.habits import Weighing
from ml.sources.seeds import Seeds
from ml.table import Table
from ml.walks import Walk

VISITS_A_PRODUCT = 120
NEIGHBOURS = 100


@dataclass(frozen=True)
class SimilarVisits(Weighing):
    visits: Table  # by product
    products: Table  # by visit

    @classmethod
    def fit(cls, snapshot: Snapshot, training: Training) -> Self:
        from ml.sources import matrices as m

        seen = m.views(snapshot)
        if not len(seen):
            raise Unsupported("It needs shoppers' views.")
        visits = m.visits(snapshot)
        training.learned_from = f"{visits.shape[0]:,} visits"
        recent = np.zeros(visits.shape[0], np.float32)
        recent[m.visit_numbers(seen)] = m.recency(seen, 30)
        lengths, rarity = m.sums(visits, 1), np.log1p(visits.shape[0] / (m.sums(visits, 0) + 1))
        weighted = m.scaled(visits, rows=(lengths > 1) * (0.5 + recent) / np.sqrt(lengths), columns=rarity)
        weighted.eliminate_zeros()
        return cls(Table.of_matrix(m.trimmed(weighted.T.tocsr(), VISITS_A_PRODUCT)), Table.of_matrix(visits))

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(Table.load(unnest("visits", arrays)), Table.load(unnest("products", arrays)))

    def save(self) -> Arrays:
        return {**nest("visits", self.visits.save()), **nest("products", self.products.save())}

    def walk(self) -> Walk:
        size = max(len(self.products), len(self.visits))
        return Walk(Seeds.VISIT, self.visits, size, kept=NEIGHBOURS, then=self.products)
