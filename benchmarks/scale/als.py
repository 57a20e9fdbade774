"""The baseline: our own server, key check and rules, with `implicit`'s ALS in the place of `blend`."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy import sparse

from apps.project.serving.address import Address
from ml.listing import Ranking
from ml.recommender import PROPOSALS, Recommender
from ml.sieve import Sieve
from ml.snapshot import Snapshot
from ml.source import Query

FACTORS = 64
ITERATIONS = 3  # How well it has learned does not change how fast it answers.


def fit(snapshot: Snapshot, file: Path) -> None:
    from threadpoolctl import threadpool_limits

    from ml.sources.matrices import shoppers

    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(FACTORS, iterations=ITERATIONS, random_state=0)
        model.fit(shoppers(snapshot), show_progress=False)
    model.save(str(file))


@contextmanager
def serving(file: Path) -> Iterator[str]:
    from apps.project.serving.supervisor import ONE_THREAD

    address = Address.free("127.0.0.1", 0)
    with subprocess.Popen(
        [sys.executable, "-m", __name__, file, str(address.port)], env=os.environ | ONE_THREAD
    ) as web:
        try:
            while not address.answers() and web.poll() is None:
                time.sleep(0.1)
            yield address.url
        finally:
            web.terminate()


def serve(file: str, port: str) -> None:
    from apps.project.serving.service import web

    model = AlternatingLeastSquares.load(file)
    model.num_threads, everything = 1, np.arange(len(model.item_factors), dtype=np.int32)

    def rank(_: Recommender, query: Query, sieve: Sieve, strategy: str) -> Ranking:
        met = np.unique(np.concatenate([query.anchors, query.viewed, query.bought]))
        shopper = sparse.csr_matrix((np.ones(len(met), np.float32), met, [0, len(met)]), (1, len(everything)))
        blocked = np.flatnonzero(~sieve(everything))
        rows, scores = model.recommend(0, shopper, PROPOSALS, False, blocked, recalculate_user=True)
        return Ranking(rows, scores, lambda shown: ["ALS"] * len(shown))

    Recommender.rank = rank  # The web processes are forked from this one.
    web("127.0.0.1", port)


if __name__ == "__main__":
    serve(*sys.argv[1:])
