"""Exports the lists and the approved collections of the whole catalog."""

from collections.abc import Iterator

from benchmarks.scale.bench import Bench, Figure
from benchmarks.scale.people import put_to_work


def measure(bench: Bench) -> Iterator[Figure]:
    put_to_work()
    for format in ("native", "google"):  # the two that a shop imported from native files can make
        ran = bench.run("export", "--format", format, bench.folder / "export")
        yield Figure(f"Export of every list and collection, {format}", ran.seconds, "s", 120, 30)
        yield Figure("  its memory", ran.megabytes, "MB")
