"""Finds the product of an order line whose SKU is blank, repeated or gone, by the name that the shop gave the line."""

import polars as pl

from apps.catalog.models import Variant
from apps.catalog.skus import AMBIGUOUS
from apps.core.bulk import read_frame
from apps.exchange.report import FileReport, quoted
from apps.exchange.storing.skus import Skus


def resolve_lines(lines: pl.DataFrame, skus: Skus, report: FileReport) -> pl.DataFrame:
    """Adds product_id from the first of these that names one product: SKU, `Title - Option / Option`, the title."""
    titles = skus.products.select("brand", "live", product_id="id", name="title")
    variants = read_frame(Variant.objects.all(), {"product_id": pl.Int64, "options": pl.String})
    chosen = pl.col("options").str.json_decode(pl.List(pl.List(pl.String))).list.eval(pl.element().list.last())
    full = titles.join(variants, on="product_id").with_columns(name=pl.col("name") + " - " + chosen.list.join(" / "))
    spaced = pl.col("name").str.replace_all(r"\s+", " ")
    names = pl.concat([titles, full.drop("options")]).with_columns(spaced)
    titles, lines = titles.with_columns(spaced), lines.with_columns(spaced)
    lines = lines.with_columns(_by_sku=skus.id_of("sku"), _title=pl.col("name").str.replace(r"^(.*) - .*$", "${1}"))
    if "platform_id" in lines:
        lines = _with_platform_ids(lines, skus)
    attempts = {
        "_by_name": (names, {"name": "name"}),
        "_by_name_and_brand": (names, {"name": "name", "brand": "brand"}),
        "_by_title": (titles, {"_title": "name"}),
        "_by_title_and_brand": (titles, {"_title": "name", "brand": "brand"}),
    }
    for attempt, (known, on) in attempts.items():
        known = known.filter(pl.col("live") == pl.max("live").over(list(on.values())))
        only = pl.when(pl.col("product_id").n_unique() == 1).then(pl.col("product_id").first()).otherwise(AMBIGUOUS)
        found = known.group_by(list(on.values())).agg(only.alias(attempt))
        lines = lines.join(found, left_on=list(on), right_on=list(on.values()), how="left", maintain_order="left")
    tried = pl.col("_by_sku", *attempts)
    lines = lines.with_columns(product_id=pl.coalesce(tried.replace(AMBIGUOUS, None)))
    why = (
        pl.when(pl.any_horizontal(tried == AMBIGUOUS))
        .then(pl.format("several products could be {}.", quoted("_called")))
        .when(pl.col("name") == "")
        .then(pl.format("no product has the SKU {}.", quoted("sku")))
        .when(pl.col("sku") != "")
        .then(pl.format("no product has the SKU {} or is called {}.", quoted("sku"), quoted("name")))
        .otherwise(pl.format("no product is called {}.", quoted("name")))
    )
    lines = lines.with_columns(_called=pl.coalesce(pl.col("name").replace("", None), "sku"))
    return report.refuse(lines, pl.col("product_id").is_null(), why)


def _with_platform_ids(lines: pl.DataFrame, skus: Skus) -> pl.DataFrame:
    """Analytics may send the platform's id for a SKU. One that is also another product's SKU is left to the name."""
    known = skus.products.filter(pl.col("platform_id") != "").sort("live").unique("platform_id", keep="last")
    by_id = pl.col("platform_id").replace_strict(known["platform_id"], known["id"], default=None, return_dtype=pl.Int64)
    return lines.with_columns(
        _by_sku=pl.when(by_id != pl.col("_by_sku")).then(AMBIGUOUS).otherwise(pl.coalesce("_by_sku", by_id))
    )
