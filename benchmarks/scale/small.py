"""What must stay quick however large a shop can be."""

import shutil
from collections.abc import Iterator
from statistics import median

from apps.demo.shop import generate, write
from benchmarks.scale.bench import Bench, Figure


def measure(bench: Bench) -> Iterator[Figure]:
    yield Figure("goeswith --help", median(bench.run("--help").seconds for _ in range(5)), "s", 0.5, 0.2)
    shop, home = bench.folder / "small-shop", bench.folder / "small-home"
    shutil.rmtree(home, ignore_errors=True)
    write(generate(products=1000), shop)
    bench.run("import", shop, home=home)
    bench.run("refresh", home=home)
    yield Figure("Second refresh of a 1,000-product shop", bench.run("refresh", home=home).seconds, "s", 45, 15)
