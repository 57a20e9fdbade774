"""Stores products' variants, and keeps their stock and their product's in step."""

import polars as pl

from apps.catalog.models import Product, Variant
from apps.core.bulk import staged
from apps.exchange.report import ROW, FileReport
from apps.exchange.storing.differences import in_words, variant_name
from apps.exchange.storing.merging import Merged, merge

TABLE = Variant._meta.db_table
STORED = {"product_id": pl.Int64, "sku": pl.String, "options": pl.String, "_held": pl.Boolean}
_PAIRS = pl.col("options").str.json_decode(pl.List(pl.List(pl.String)))
OPTION_VALUES = _PAIRS.list.eval(pl.element().list.last()).list.join(" / ")  # such as "Blue / M"


def store_variants(variants: pl.DataFrame, products: pl.DataFrame, report: FileReport, *, recount: bool) -> None:
    """`recount` is for a file that says nothing of stock, and may yet take away the last variant that had any."""
    owners = products.select(ROW, product="sku", product_id="id", _in_stock=pl.col("stock_share") > 0)
    variants = variants.join(owners, on=[ROW, "product"], maintain_order="left")
    variants = variants.with_columns(position=pl.int_range(pl.len()).over("product_id"))
    if "in_stock" not in variants:
        variants = variants.with_columns(in_stock=pl.coalesce(_stock_held(variants), "_in_stock"))
    place = ["product_id", "position"]
    merged = merge(Variant, variants.drop("product", "_in_stock"), place, describe=place)
    counts = variants.group_by("product_id").agg(position=pl.len())
    counts = owners.select("product_id").join(counts, on="product_id", how="left").fill_null(0)
    with staged(Variant, counts) as cursor:
        cursor.execute(
            f"DELETE FROM {TABLE} old USING incoming new "
            "WHERE old.product_id = new.product_id AND old.position >= new.position "
            "RETURNING old.product_id, old.position, old.sku"
        )
        schema = {"product_id": pl.Int64, "position": pl.Int64, "sku": pl.String}
        removed = pl.DataFrame(cursor.fetchall(), schema, orient="row")
    report.count("variants", **merged.counts, removed=len(removed))
    _record_changes(merged, removed, variants, products.remove("new"), report)
    if recount:
        merge(Product, variants.group_by(id="product_id").agg(stock_share=pl.col("in_stock").mean()), ["id"])


def _record_changes(
    merged: Merged, removed: pl.DataFrame, variants: pl.DataFrame, products: pl.DataFrame, report: FileReport
) -> None:
    """Only for `products`, which were there before."""

    def names(frame: pl.DataFrame) -> pl.DataFrame:
        frame = frame.join(products, left_on="product_id", right_on="id", how="semi")
        return frame.select("product_id", "position", variant=variant_name(frame))

    came = names(merged.added).with_columns(field=pl.lit("exists"), old=pl.lit("false"), new=pl.lit("true"))
    went = names(removed).with_columns(field=pl.lit("exists"), old=pl.lit("true"), new=pl.lit("false"))
    changed = merged.differences.join(names(variants), on=["product_id", "position"])
    differences = pl.concat([came, went, changed], how="diagonal")
    report.record_changes(in_words(differences.join(products, left_on="product_id", right_on="id")))


def _stock_held(variants: pl.DataFrame) -> pl.Series:
    """Of the stored variant with the same SKU. Without a SKU it is known by its options, and then by its place."""
    with staged(Variant, variants.select("product_id").unique()) as cursor:
        cursor.execute(
            f"SELECT product_id, sku, options::text, in_stock FROM {TABLE} "
            "JOIN incoming USING (product_id) ORDER BY position"
        )
        stored = pl.DataFrame(cursor.fetchall(), STORED, orient="row")
    names = [pl.col("sku")] if "sku" in variants else []
    if "options" in variants and variants.select((OPTION_VALUES != "").any()).item():
        names.append(OPTION_VALUES)
    name = pl.coalesce(*(each.replace("", None) for each in names), pl.lit(""))
    keys = ["product_id", "_name", "_nth"]
    new, old = (
        frame.with_columns(_name=name).with_columns(_nth=pl.int_range(pl.len()).over("product_id", "_name"))
        for frame in (variants, stored)
    )
    return new.select(keys).join(old, on=keys, how="left", maintain_order="left")["_held"]


def pass_stock_to_variants(products: pl.DataFrame) -> None:
    with staged(Variant, products.select(product_id="id", in_stock=pl.col("stock_share") > 0)) as cursor:
        cursor.execute(
            f"UPDATE {TABLE} old SET in_stock = new.in_stock FROM incoming new "
            "WHERE old.product_id = new.product_id AND old.in_stock <> new.in_stock"
        )
