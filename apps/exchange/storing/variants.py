"""Stores products' variants, and keeps their stock and their product's in step."""

import polars as pl

from apps.catalog.models import Product, Variant
from apps.core.bulk import staged
from apps.exchange.report import ROW, FileReport
from apps.exchange.storing.merging import merge

TABLE = Variant._meta.db_table
STORED = {"product_id": pl.Int64, "sku": pl.String, "options": pl.String, "_held": pl.Boolean}


def store_variants(variants: pl.DataFrame, products: pl.DataFrame, report: FileReport, *, recount: bool) -> None:
    """`recount` is for a file that says nothing of stock, and may yet take away the last variant that had any."""
    owners = products.select(ROW, product="sku", product_id="id", _in_stock=pl.col("stock_share") > 0)
    variants = variants.join(owners, on=[ROW, "product"], maintain_order="left")
    variants = variants.with_columns(position=pl.int_range(pl.len()).over("product_id"))
    if "in_stock" not in variants:
        variants = variants.with_columns(in_stock=pl.coalesce(_stock_held(variants), "_in_stock"))
    merged = merge(Variant, variants.drop("product", "_in_stock"), ["product_id", "position"])
    counts = variants.group_by("product_id").agg(position=pl.len())
    counts = owners.select("product_id").join(counts, on="product_id", how="left").fill_null(0)
    with staged(Variant, counts) as cursor:
        cursor.execute(
            f"DELETE FROM {TABLE} old USING incoming new "
            "WHERE old.product_id = new.product_id AND old.position >= new.position"
        )
        report.count("variants", **merged.counts, removed=cursor.rowcount)
    if recount:
        merge(Product, variants.group_by(id="product_id").agg(stock_share=pl.col("in_stock").mean()), ["id"])


def _stock_held(variants: pl.DataFrame) -> pl.Series:
    """Of the stored variant with the same SKU. Without a SKU it is known by its options, and then by its place."""
    with staged(Variant, variants.select("product_id").unique()) as cursor:
        cursor.execute(
            f"SELECT product_id, sku, options::text, in_stock FROM {TABLE} "
            "JOIN incoming USING (product_id) ORDER BY position"
        )
        stored = pl.DataFrame(cursor.fetchall(), STORED, orient="row")
    names = [pl.col("sku")] if "sku" in variants else []
    if "options" in variants:
        chosen = pl.col("options").str.json_decode(pl.List(pl.List(pl.String))).list.eval(pl.element().list.last())
        if variants.select((chosen.list.len() > 0).any()).item():
            names.append(chosen.list.join(" / "))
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
