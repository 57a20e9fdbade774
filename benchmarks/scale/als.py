"""The baseline: our own server, key check and rules, with `implicit`'s ALS in the place of `blend`."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from implicit.cpu.als import AlternatingLeastSquares

from apps.project.serving.address import Address
from apps.project.serving.service import web
from ml.snapshot import Snapshot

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
        [sys.executable, "-m", __name__, str(address.port)], env=os.environ | ONE_THREAD | {"ALS_MODEL": str(file)}
    ) as server:
        try:
            while not address.answers() and server.poll() is None:
                time.sleep(0.1)
            yield address.url
        finally:
            server.terminate()


if __name__ == "__main__":
    web("127.0.0.1", sys.argv[1], "benchmarks.scale.als_site:application")
