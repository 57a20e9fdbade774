"""Stores products."""

import polars as pl
from django.db.models import Q

from apps.catalog.models import Product
from apps.core.bulk import FEW_ROWS, read_frame
from apps.exchange import limits
from apps.exchange.batch import Batch
from apps.exchange.report import ROW, FileReport, quoted
from apps.exchange.storing.categories import Categories, with_tidy_paths
from apps.exchange.storing.differences import record_changed_products
from apps.exchange.storing.merging import array, merge
from apps.exchange.storing.variants import pass_stock_to_variants, store_variants

STORED = {"id": pl.Int64, "sku": pl.String, "category_locked": pl.Boolean, "stock_share": pl.Float64}
UPDATES = {
    "category_id": "CASE WHEN old.category_locked THEN old.category_id ELSE new.category_id END",
    "gender": "CASE WHEN old.gender_locked THEN old.gender ELSE new.gender END",
    "gender_doubt": "CASE WHEN old.gender_locked THEN old.gender_doubt ELSE new.gender_doubt END",
    "attributes": "jsonb_strip_nulls(old.attributes || new.attributes)",
    # Where no picture came with the file, the one fetched for the same address stays.
    "picture": "CASE WHEN new.picture = '' AND new.image = old.image THEN old.picture ELSE new.picture END",
}
INSERTS = {"attributes": "jsonb_strip_nulls(new.attributes)"}


def store_products(products: pl.DataFrame, batch: Batch, report: FileReport) -> list[int]:
    """Returns the ids of the products that were there and have changed."""
    variants = batch.variants
    before = _stored(products["sku"])
    products = _usable(products, variants, before, report)
    if "category" in products:
        products = _with_category_ids(products, before, report)
    if "tags" in products:
        products = products.with_columns(tags=array(pl.col("tags")))
    if "title" in products:  # A price list may still name what the shop has given up.
        products = products.with_columns(delisted=False)
    merged = merge(Product, products, ["sku"], UPDATES | _filling(batch.guesses), INSERTS, describe=[ROW, "sku"])
    stored = products.select(ROW, "sku").join(_stored(products["sku"]), on="sku", maintain_order="left")
    report.count("products", **merged.counts)
    report.record(merged.added, "added", pl.col("sku"))
    record_changed_products(merged.differences, report)
    if variants is not None:
        new = pl.col("sku").is_in(merged.added["sku"].implode())
        store_variants(variants, stored.with_columns(new=new), report, recount="stock_share" not in products)
    if "stock_share" in products and (variants is None or "in_stock" not in variants):
        pass_stock_to_variants(stored)
    return stored.join(merged.changed, on="sku", how="semi")["id"].to_list()


def without_unpublished_copies(products: pl.DataFrame, report: FileReport) -> pl.DataFrame:
    """Of the rows that share a SKU the first is stored, so a draft must not stand before the published one."""
    if "published" not in products or not products["sku"].is_duplicated().any():
        return products
    copy = (pl.col("sku") != "") & ~pl.col("published") & pl.col("published").any().over("sku")
    return report.refuse(products, copy, pl.format("a published product has the SKU {} too.", quoted("sku")))


def _filling(guesses: frozenset[str]) -> dict[str, str]:
    updates = {
        name: f"CASE WHEN old.{name} = '' THEN {UPDATES.get(name, f'new.{name}')} ELSE old.{name} END"
        for name in guesses
    }
    if "category" in guesses:
        updates["category_id"] = f"COALESCE(old.category_id, {UPDATES['category_id']})"
    return updates


def _stored(skus: pl.Series) -> pl.DataFrame:
    named = Q(sku__in=skus.to_list()) if 0 < len(skus) <= FEW_ROWS else Q()  # For more, reading all is quicker.
    return read_frame(Product.objects.filter(named), STORED)


def _usable(
    products: pl.DataFrame, variants: pl.DataFrame | None, before: pl.DataFrame, report: FileReport
) -> pl.DataFrame:
    sku = pl.col("sku")
    why = pl.format(
        "a spreadsheet has rounded the SKU to {}. Export again, and open the column as text.", quoted("sku")
    )
    report.stop_at(products, sku.str.contains(r"^\d[.,]\d+E\+\d\d$"), why)
    products = report.refuse(products, sku == "", "the SKU is empty.")
    too_long = f"a SKU is longer than {limits.NAME_LENGTH} characters."
    products = report.refuse(products, sku.str.len_chars() > limits.NAME_LENGTH, too_long)
    if "title" in products:
        products = report.refuse(products, pl.col("title") == "", pl.format("{} has no title.", quoted("sku")))
    else:
        why = pl.format("no product has the SKU {}, and a new one needs a title.", quoted("sku"))
        products = report.refuse(products, ~sku.is_in(before["sku"].implode()), why)
    if products["sku"].is_duplicated().any():
        products = products.unique(pl.exclude(ROW), keep="first", maintain_order=True)
        products = products.with_columns(_first=pl.col(ROW).first().over("sku"))
        why = pl.format("row {} has the SKU {} already, with other values.", "_first", quoted("sku"))
        products = report.refuse(products, ~sku.is_first_distinct(), why).drop("_first")
    too_many = f"there are more than {limits.LIST_LENGTH:,} {{}}."
    if "tags" in products:
        products = report.refuse(products, pl.col("tags").list.len() > limits.LIST_LENGTH, too_many.format("tags"))
    if variants is not None:
        crowded = variants.filter(pl.len().over("product", ROW) > limits.LIST_LENGTH)["product"]
        products = report.refuse(products, sku.is_in(crowded.implode()), too_many.format("variants"))
    if variants is not None and "sku" in variants:
        lengthy = variants.filter(sku.str.len_chars() > limits.NAME_LENGTH)["product"]
        products = report.refuse(products, sku.is_in(lengthy.implode()), too_long)
    return with_tidy_paths(products, report) if "category" in products else products


def _with_category_ids(products: pl.DataFrame, before: pl.DataFrame, report: FileReport) -> pl.DataFrame:
    locked = before.filter("category_locked")["sku"].implode()
    categories = Categories()
    ids = categories.ids(products.remove(pl.col("sku").is_in(locked))["category"].unique(maintain_order=True))
    report.count("categories", added=len(categories.new))
    category_id = pl.col("category").replace_strict(ids, default=None, return_dtype=pl.Int64)
    return products.with_columns(category_id=category_id).drop("category")
