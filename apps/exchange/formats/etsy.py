"""Etsy's download of listings. It has no ids and no categories, and one cell holds all of a listing's SKUs."""

import polars as pl

from apps.exchange import untidy, values
from apps.exchange.batch import Batch, Format
from apps.exchange.report import ROW, FileReport
from apps.exchange.tables import Table

VARIATIONS = (1, 2)


def read_products(table: Table, report: FileReport) -> Batch:
    skus = values.items(values.unguarded(table.first_of("sku")), ",")
    from_title = pl.col("title").str.to_lowercase().str.replace_all(r"\W+", "-").str.strip_chars("-").str.head(200)
    # Sellers also give one SKU to several listings.
    has_own = (skus.list.len() == 1) & (pl.col("title").n_unique().over(skus.list.first()) == 1)
    cells = table.cells.with_columns(_skus=skus, product=pl.when(has_own).then(skus.list.first()).otherwise(from_title))
    if titled := len(cells.remove(has_own)):
        report.notes.append(f"Listings that have no single SKU of their own get one made from the title: {titled:,}.")
    columns = table.taken(description="description", image="image1")
    columns["price"] = pl.lit(values.prices(cells, "price", report))
    columns["stock_share"] = pl.lit(values.flags(cells, "quantity", report, default=True).cast(pl.Float64))
    if "tags" in table:
        columns["tags"] = values.items(pl.col("tags").str.replace_all("_", " "), ",")
    if "listing_id" in table:
        columns["platform_id"] = values.code("listing_id").str.replace("^.+$", "etsy ${0}")
    if "variation_1_values" in table:
        colors = (
            pl.when(table.first_of(f"variation_{n}_name", f"variation_{n}_type").str.contains("(?i)colou?r")).then(
                values.items(table.first_of(f"variation_{n}_values"), ",").list.join("; ")
            )
            for n in VARIATIONS
        )
        columns["color"] = pl.coalesce(*colors, pl.lit(""))
    variants = cells.select(ROW, "product", sku="_skus").explode("sku").drop_nulls("sku")
    variants = variants.with_columns(options=untidy.options([]))
    products = cells.select(ROW, "title", sku="product", **columns)
    return untidy.tidied("etsy", products, variants if "sku" in table else None, report)


PRODUCTS = Format(
    "etsy",
    "Etsy listings",
    ("title", "price", "currency_code", "quantity"),
    (
        *("description", "tags", "image1", "sku", "listing_id"),
        *(f"variation_{n}_{part}" for n in VARIATIONS for part in ("type", "name", "values")),
    ),
    read_products,
    marks=("image1", "variation_1_values"),
)
