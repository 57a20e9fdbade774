"""A small shop's refresh, which must not pay for what a large one needs."""

import shutil
from collections.abc import Iterator

from apps.demo.shop import generate, write
from benchmarks.scale.bench import Bench, Figure


def measure(bench: Bench) -> Iterator[Figure]:
    shop, home = bench.folder / "small-shop", bench.folder / "small-home"
    shutil.rmtree(home, ignore_errors=True)
    write(generate(products=1000), shop)
    bench.run("import", shop, home=home)
    bench.run("refresh", home=home)
    yield Figure("Second refresh of a 1,000-product shop", bench.run("refresh", home=home).seconds, "s", 45, 15)
