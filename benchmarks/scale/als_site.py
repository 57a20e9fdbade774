"""The web application of the ALS baseline."""

import os

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy import sparse

from apps.project.wsgi import application
from ml.answers import Answers
from ml.listing import Lister, Ranking
from ml.recommender import PROPOSALS
from ml.sieve import Sieve

__all__ = ["application"]

MODEL = AlternatingLeastSquares.load(os.environ["ALS_MODEL"])
MODEL.num_threads = 1
EVERYTHING = np.arange(len(MODEL.item_factors), dtype=np.int32)


def ranking(answers: Answers, lister: Lister, sieve: Sieve, strategy: str) -> Ranking:
    query, blocked = lister.query, np.flatnonzero(~sieve(EVERYTHING))
    met = np.unique(np.concatenate([query.anchors, query.viewed, query.bought]))
    shopper = sparse.csr_matrix((np.ones(len(met), np.float32), met, [0, len(met)]), (1, len(EVERYTHING)))
    rows, scores = MODEL.recommend(0, shopper, PROPOSALS, False, blocked, recalculate_user=True)
    return Ranking(rows.astype(np.intp), scores, lambda shown: ["ALS"] * len(shown))


Answers._ranking = ranking
