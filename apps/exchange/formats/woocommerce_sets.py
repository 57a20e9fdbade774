"""Reads WooCommerce's bundles and grouped products."""

from dataclasses import replace

import polars as pl

from apps.exchange import styles, values
from apps.exchange.batch import Batch
from apps.exchange.report import ROW, FileReport


def bundled_items(cell: pl.Expr) -> pl.Expr:
    """The SKUs and ids in a bundle's cell.

    Product Bundles writes JSON in which `product_id` is a SKU or "id:12". WPC Product Bundles writes JSON in which `id`
    is a number, and its older versions write "12/1,13/2", which is ids or SKUs with their quantities.
    """
    field = r'"(product_id|id)"\s*:\s*("(?:[^"\\]|\\["\\/]|\\u[0-9a-cA-CefEF][0-9a-fA-F]{3})*"|\d+)'
    found = cell.str.replace_all(r"[[:cntrl:]]", " ").str.extract_all(field)
    as_text = pl.element().str.replace(r'^"id"\s*:\s*"?(\d+)"?$|^"product_id"\s*:\s*(\d+)$', '"id":"id:${1}${2}"')
    in_json = found.list.eval(as_text.str.extract(field, 2).str.json_decode(pl.String))
    in_list = values.items(cell, ",").list.eval(pl.element().str.replace("/.*", "").str.replace(r"^\d+$", "id:${0}"))
    return pl.when(cell.str.contains(r"^[\[{]")).then(in_json).otherwise(in_list)


def with_groups(batch: Batch, rows: pl.DataFrame, report: FileReport) -> Batch:
    """Makes each grouped product a collection, unless its members are variants of one thing. Those get one style.

    `rows` has the file's cells for the batch's products.
    """
    groups, products = rows.filter(pl.col("grouped_products").list.len() > 0), batch.products
    if products is None or groups.is_empty():
        return batch
    options = pl.col("options").list.eval(pl.element().struct["value"]).list.join(" ")
    described = products.join(rows.select(ROW, options=options), on=ROW)
    described = described.filter(pl.col("sku").is_in(groups["grouped_products"].explode().implode()))
    members = {sku: styles.Member(*rest) for sku, *rest in described.select("sku", *styles.Member._fields).rows()}
    of_variants = pl.Series(
        all(sku in members for sku in skus) and styles.are_variants(name, [members[sku] for sku in skus])
        for name, skus in groups.select("name", "grouped_products").rows()
    )
    named = groups.select(ROW, collection="name", sku="grouped_products")
    collections, variants = (named.filter(keep).explode("sku") for keep in (~of_variants, of_variants))
    if len(variants):
        report.notes.append(
            f"Grouped products that hold sizes or variants of one thing, and are no collection: {of_variants.sum():,}."
        )
        shared = variants.join(products.select("sku", "style"), on="sku").select("sku", pl.min("style").over(ROW))
        shared = shared.group_by("sku").min()
        products = products.with_columns(style=pl.col("sku").replace_strict(*shared, default=pl.col("style")))
    return replace(batch, products=products, collections=collections if len(collections) else None)
