"""Products' attributes, as a rule compares them. The brand counts as one."""

import polars as pl
from django.db.models import CharField, F, Func, QuerySet, Value

from apps.catalog.models import Category, Product
from apps.catalog.shelf import Shelf
from apps.core.bulk import read_frame

BRAND = "brand"


def attribute_names(shelf: Shelf, categories: QuerySet[Category]) -> set[str]:
    within = pl.col("category_id").is_in(list(categories.values_list("id", flat=True)))
    lines = shelf.products.select(pl.col("attribute_lines").filter(within).unique()).to_series()
    return {BRAND, *(name for text in lines for name in text.split("\n"))} - {""}


def any_has(categories: QuerySet[Category], name: str) -> bool:
    return name == BRAND or Product.objects.filter(category__in=categories, attributes__has_key=name).exists()


def attribute_values(category_ids: list[int], name: str) -> pl.DataFrame:
    """The id and value of those of the categories' products that have it. "18 V" and "18v" are one value."""
    text = Func("attributes", Value(name), function="jsonb_extract_path_text", output_field=CharField())
    products = Product.objects.filter(category__in=category_ids).annotate(value=F(BRAND) if name == BRAND else text)
    found = read_frame(products, {"id": pl.Int64, "value": pl.String})
    value = pl.col("value").str.to_lowercase().str.replace_all(r"\s", "")
    return found.with_columns(value).filter(pl.col("value") != "")
