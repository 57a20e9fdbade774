"""Makes up a shop of the session paper's size, and times each thing through the interface that people use.

python -m benchmarks.scale FOLDER [PART…]

The shop stays in FOLDER, so a part can be run again alone. It needs Linux, wrk and benchmarks/requirements.txt.
"""

import json
import os
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

import click

from apps.project.startup import open_shop
from benchmarks.scale.bench import Bench, Figure

# In the order in which they need each other. Each is a module whose `measure(bench)` yields figures.
PARTS = ("importing", "first_release", "refreshing", "serving", "exporting", "screens", "baselines", "small")
PRODUCTS, CATEGORIES = 120_000, 1400
SHOPPERS_A_PRODUCT = 1.46  # 5M events for 120,000 products


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--products", default=PRODUCTS, show_default=True)
@click.option("--brief", is_flag=True, help="Cut training short, encode nothing, and run no load beside a refresh.")
def main(folder: Path, parts: tuple[str, ...], products: int, brief: bool) -> None:
    bench = Bench(folder.resolve(), products, brief)
    if not (bench.shop / "events.csv.gz").exists():
        with ProcessPoolExecutor(1) as apart:  # so that its memory is given back
            apart.submit(make_up, bench).result()
    os.environ["GOESWITH_HOME"] = str(bench.home)
    open_shop()
    for part in parts or PARTS:
        for figure in import_module(f"benchmarks.scale.{part}").measure(bench):
            if products != PRODUCTS:  # The marks are for that size.
                figure = figure._replace(must=None, aim=None)
            click.echo(line(figure))
            with (bench.folder / "figures.jsonl").open("a") as kept:
                print(json.dumps(figure._asdict()), file=kept)


def make_up(bench: Bench) -> None:
    from apps.demo.shop import generate, write

    shoppers = round(bench.products * SHOPPERS_A_PRODUCT)
    write(generate(products=bench.products, categories=CATEGORIES, shoppers=shoppers), bench.shop, pictures=False)


def line(figure: Figure) -> str:
    value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
    marks = {"must": figure.must, "aim": figure.aim}
    said = [
        f"{name} {mark:,} {'met' if figure.meets(mark) else 'MISSED'}"
        for name, mark in marks.items()
        if mark is not None
    ]
    return f"{figure.what:<72}{value:>10} {figure.unit:<12}{', '.join(said)}"


if __name__ == "__main__":
    main()
