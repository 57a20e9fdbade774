"""Products' attributes, as a rule compares them. The brand counts as one."""

import polars as pl
from django.db.models import CharField, F, Func, QuerySet, Value

from apps.catalog.models import Category, Product
from apps.core.bulk import read_frame

BRAND = "brand"


def attribute_names(categories: QuerySet[Category]) -> set[str]:
    keys = Func("attributes", function="jsonb_object_keys", output_field=CharField())
    described = Product.objects.filter(category__in=categories).exclude(attributes={})
    return {BRAND, *described.values_list(keys, flat=True).distinct()}


def attribute_values(category_ids: list[int], name: str) -> pl.DataFrame:
    """The id and value of those of the categories' products that have it. "18 V" and "18v" are one value."""
    text = Func("attributes", Value(name), function="jsonb_extract_path_text", output_field=CharField())
    products = Product.objects.filter(category__in=category_ids).annotate(value=F(BRAND) if name == BRAND else text)
    found = read_frame(products, {"id": pl.Int64, "value": pl.String})
    value = pl.col("value").str.to_lowercase().str.replace_all(r"\s", "")
    return found.with_columns(value).filter(pl.col("value") != "")
