"""Text likeness by shared words, rare ones above all: a series name, a model number, a pattern."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.arrays import Arrays, Floats, Rows, nest, unnest
from ml.snapshot import Snapshot
from ml.source import Query, Training, Unsupported
from ml.sources.habits import Finding
from ml.sources.seeds import Seeds
from ml.table import Entries, Table
from ml.walks import Walk
from ml.words import word_codes

PRODUCTS_A_WORD = 150
WORDS = 6  # of a query, the rarest


@dataclass(frozen=True)
class SharedWords(Finding):
    words: Table  # by product
    products: Table  # by word
    codes: Rows
    rarity: Floats

    @classmethod
    def fit(cls, snapshot: Snapshot, training: Training) -> Self:
        from ml.sources import matrices as m
        from ml.sources import texts

        codes, rarity, weights = texts.titles(snapshot.content)
        if weights.nnz == 0:
            raise Unsupported("It needs titles that share words.")
        training.learned_from = f"{snapshot.size:,} titles"
        by_word = m.trimmed(weights.T.tocsr(), PRODUCTS_A_WORD)
        return cls(Table.of_matrix(weights), Table.of_matrix(by_word), codes, rarity)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        words, products = (Table.load(unnest(name, arrays)) for name in ("words", "products"))
        return cls(words, products, arrays["codes"], arrays["rarity"])

    def save(self) -> Arrays:
        tables = {**nest("words", self.words.save()), **nest("products", self.products.save())}
        return {**tables, "codes": self.codes, "rarity": self.rarity}

    def walk(self) -> Walk:
        return Walk(Seeds.ANCHORS, self.words, max(len(self.words), len(self.codes)), kept=WORDS, then=self.products)

    def score(self, query: Query, candidates: Rows) -> Floats:
        return self.words.times(candidates, self._words(query)) / len(query.anchors)

    def likeness(self, title: str, candidates: Rows) -> Floats:
        """The score for a product that this source has never seen."""
        codes = np.unique(word_codes(title))
        words = np.searchsorted(self.codes, codes[np.isin(codes, self.codes)])
        return self.words.times(candidates, Entries(words.astype(np.int32), self.rarity[words], len(self.codes)))

    def _words(self, query: Query) -> Entries:
        return self.words.combined(*Seeds.ANCHORS.of(query), len(self.codes))
