"""Imports the shop's products, as its native file and as a Shopify export, and then its events."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import click
import polars as pl

from apps.activity.models import Event
from apps.catalog.models import Product
from benchmarks.scale.bench import Bench, Figure


def measure(bench: Bench) -> Iterator[Figure]:
    if Product.objects.exists():
        raise click.ClickException(f"The shop has been imported already. Remove {bench.home} to time that again.")
    ran = bench.run("import", bench.shop / "products.csv")
    yield Figure(f"Import of {bench.products:,} products, native file", ran.seconds, "s", 20, 8)
    yield Figure("  its memory", ran.megabytes, "MB")
    yield from _from_shopify(bench)
    bench.run("import", *(bench.shop / f"{name}.csv" for name in ("collections", "addons", "category_pairs")))
    ran, events = bench.run("import", bench.shop / "events.csv.gz"), Event.objects.count()
    yield Figure(f"Import of {events:,} events", events / ran.seconds, "rows/s", 100_000, 300_000)
    yield Figure("  its memory", ran.megabytes, "MB")
    yield Figure("goeswith --help", sorted(bench.run("--help").seconds for _ in range(5))[2], "s", 0.5, 0.2)


def _from_shopify(bench: Bench) -> Iterator[Figure]:
    """Into an empty shop of its own."""
    export, home = bench.folder / "products_export.csv", bench.folder / "shopify"
    rows = write_shopify_export(bench.shop / "products.csv", export)
    shutil.rmtree(home, ignore_errors=True)
    bench.run("key", "add", "first", home=home)  # makes the database, as the benchmark's own was made untimed
    ran = bench.run("import", export, home=home)
    yield Figure(f"Import of {bench.products:,} products, Shopify export of {rows:,} rows", ran.seconds, "s", 20, 8)
    yield Figure("  its memory", ran.megabytes, "MB")


def write_shopify_export(native: Path, export: Path) -> int:
    """A row for each variant, with the product's fields on its first. Returns how many rows."""
    products = pl.read_csv(native, infer_schema=False).with_columns(variant=pl.col("variants").str.split(";"))
    rows = products.explode("variant").with_columns(pl.col("variant").fill_null(pl.col("sku")))
    own = {
        "Title": pl.col("title"),
        "Body (HTML)": "<p>" + pl.col("description").str.replace_all(". ", ".</p>\n<p>", literal=True) + "</p>",
        "Vendor": pl.col("brand"),
        "Type": pl.col("category"),
        "Tags": pl.col("tags").str.replace_all(";", ", "),
        "Published": pl.lit("true"),
        "Option1 Name": pl.lit("Color"),
        "Option2 Name": pl.lit("Size"),
        "Image Src": pl.format("https://pictures.example/{}.jpg", "sku"),
        "Google Shopping / Gender": pl.col("gender"),
        "Status": pl.lit("active"),
    }
    variant = {
        "Option1 Value": pl.col("color"),
        "Option2 Value": pl.col("variant").str.split("-").list.last(),
        "Variant SKU": pl.col("variant"),
        "Variant Inventory Tracker": pl.lit("shopify"),
        "Variant Inventory Qty": (pl.col("in_stock") == "true") * 7,
        "Variant Inventory Policy": pl.lit("deny"),
        "Variant Price": pl.col("price"),
    }
    firsts = {name: pl.when(pl.col("sku").is_first_distinct()).then(cell) for name, cell in own.items()}
    rows.select(Handle=pl.col("sku").str.to_lowercase(), **firsts, **variant).write_csv(export)
    return len(rows)
