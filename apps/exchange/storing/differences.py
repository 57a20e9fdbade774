"""Puts the old and new values of products and variants into the words that a report shows."""

import polars as pl
from django.db.models import BooleanField

from apps.catalog.models import Category, Product
from apps.core.bulk import read_frame
from apps.exchange.report import ROW, FileReport

FLAGS = [field.name for field in Product._meta.fields if isinstance(field, BooleanField)]
SHOWN_AS = {
    "category_id": "category",
    "stock_share": "stock",
    "in_stock": "stock",
    "delisted": "listed again",
    "sku": "SKU",
}


def record_changed_products(differences: pl.DataFrame, report: FileReport) -> None:
    """The frame has ROW, sku, and a column's name in `field`, with `old` and `new` as Postgres writes them."""
    # A new image replaces our copy of the old one, whether or not that has been fetched by now.
    field = pl.col("field")
    changes = in_words(differences.remove((field == "picture") & (field == "image").any().over(ROW)))
    report.record_changes(changes)
    products = changes.group_by(ROW, "sku", maintain_order=True).agg(field.unique().sort().str.join(", "))
    report.record(products, "changed", pl.format("{}: {}", "sku", "field"))


def variant_name(variants: pl.DataFrame) -> pl.Expr:
    sku = [pl.col("sku").replace("", None)] if "sku" in variants else []
    return pl.coalesce(*sku, pl.format("no. {}", pl.col("position") + 1))


def in_words(differences: pl.DataFrame) -> pl.DataFrame:
    """A row that has a `variant` is about that variant of the product."""
    field, paths = pl.col("field"), {}
    if (differences["field"] == "category_id").any():
        paths = dict(read_frame(Category.objects.all(), {"id": pl.String, "path": pl.String}).rows())

    def worded(value: pl.Expr) -> pl.Expr:
        share = value.cast(pl.Float64, strict=False)
        partly = pl.format("{}% of variants in stock", (100 * share).round().cast(pl.Int64, strict=False))
        return (
            pl.when(field == "category_id")
            .then(value.replace(paths))
            .when(field == "price")
            .then(value.str.replace(r"(\.\d\d)0+$", "${1}"))
            .when(field == "stock_share")
            .then(share.replace_strict({0.0: "sold out", 1.0: "in stock"}, default=partly))
            .when(field == "in_stock")
            .then(value.replace({"true": "in stock", "false": "sold out"}))
            .when(field == "delisted")
            .then(value.replace({"true": "delisted", "false": "listed"}))
            .when(field.is_in([*FLAGS, "exists"]))
            .then(value.replace({"true": "yes", "false": "no"}))
            .otherwise(value)
        )

    name = field.replace(SHOWN_AS).str.replace_all("_", " ")
    if "variant" in differences:
        name = pl.coalesce(pl.format("variant {} {}", "variant", name), name)
    return differences.with_columns(field=name, old=worded(pl.col("old")), new=worded(pl.col("new")))
