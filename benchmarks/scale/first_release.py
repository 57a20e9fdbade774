"""The first release after an import, from the quick sources."""

from collections.abc import Iterator

from benchmarks.scale.bench import Bench, Figure


def measure(bench: Bench) -> Iterator[Figure]:
    ran = bench.run("refresh", "--quick")
    yield Figure("First release", ran.seconds, "s", 180, 60)
    yield Figure("First release, private memory", ran.megabytes, "MB", 6000, 4000)
