"""Stores new stock and prices for products and variants that are there already, from files and from the API."""

import polars as pl
from django.db.models import Model, Q

from apps.catalog.models import Product, Variant
from apps.catalog.skus import AMBIGUOUS, sku_owners
from apps.core.bulk import FEW_ROWS, as_table, read_frame
from apps.exchange.report import ROW, FileReport, quoted
from apps.exchange.storing.differences import record_changed_products, variant_name
from apps.exchange.storing.variants import OPTION_VALUES

DECIMALS = Product._meta.get_field("price").decimal_places
PRODUCTS = {"id": pl.Int64, "sku": pl.String, "price": pl.Float64, "stock_share": pl.Float64}
VARIANTS = {
    **dict.fromkeys(["id", "product_id", "position"], pl.Int64),
    **dict.fromkeys(["sku", "options"], pl.String),
    "in_stock": pl.Boolean,
}


def store_stock(rows: pl.DataFrame, report: FileReport) -> list[int]:
    """Takes a Batch's `stock`, and returns the ids of the products that changed.

    A product's SKU speaks for all its variants, and a variant's for itself alone.
    """
    blanks = {"price": pl.Float64, "in_stock": pl.Boolean}
    rows = rows.with_columns(pl.lit(None, kind).alias(name) for name, kind in blanks.items() if name not in rows)
    rows = _with_owners(rows, "handle" if "handle" in rows else "sku", report)
    ids = [0, *rows["product_id"].unique()]
    products = read_frame(Product.objects.filter(Q(id__in=ids) if len(rows) <= FEW_ROWS else Q()), PRODUCTS)
    variants = read_frame(Variant.objects.filter(Q(product__in=ids) if len(rows) <= FEW_ROWS else Q()), VARIANTS)
    rows = _by_options(rows, variants, report) if "handle" in rows else _by_sku(rows, variants)
    rows = _without_contradictions(rows, report)
    whole = rows.filter(pl.col("variant_id").is_null()).select(ROW, "product_id", "price", "in_stock")
    single = rows.select(ROW, "price", "in_stock", id="variant_id")
    firsts = rows.group_by("product_id").agg(pl.min(ROW))

    variants = (
        variants.join(firsts, on="product_id", how="semi")
        .rename({"in_stock": "was"})
        .join(single, on="id", how="left")
        .join(whole.select("product_id", all_in_stock="in_stock"), on="product_id", how="left")
        .with_columns(told=pl.coalesce("in_stock", "all_in_stock"))
        .with_columns(in_stock=pl.coalesce("told", "was"))
    )
    products = products.join(firsts, left_on="id", right_on="product_id").with_columns(product_id="id")
    products = _with_new_values(products, whole.drop(ROW), variants, report)

    flipped = variants.filter(pl.col("in_stock") != pl.col("was"))
    differences = _differences(products, flipped)
    changed = products.join(differences, on="sku", how="semi")
    _update(Variant, flipped.select("id", "in_stock"))
    _update(Product, changed.select("id", price="new_price", stock_share="new_share"))
    report.count("products", changed=len(changed), unchanged=len(products) - len(changed))
    record_changed_products(differences, report)
    return changed["id"].to_list()


def _with_owners(rows: pl.DataFrame, column: str, report: FileReport) -> pl.DataFrame:
    owners = sku_owners(["", *rows[column]] if len(rows) <= FEW_ROWS else None).rename({"sku": column})
    rows = rows.join(owners, on=column, how="left", maintain_order="left")
    unknown = f"no product has this {'SKU' if column == 'sku' else column}."
    rows = report.refuse(rows, pl.col("product_id").is_null(), unknown)
    return report.refuse(rows, pl.col("product_id") == AMBIGUOUS, "variants of several products have this SKU.")


def _by_sku(rows: pl.DataFrame, variants: pl.DataFrame) -> pl.DataFrame:
    """Adds `variant_id`, which is null for a whole product. A SKU that several variants share names them all."""
    named = variants.select("product_id", "sku", variant_id="id", of_variant=True)
    return rows.join(named, on=["product_id", "sku", "of_variant"], how="left", maintain_order="left")


def _by_options(rows: pl.DataFrame, variants: pl.DataFrame, report: FileReport) -> pl.DataFrame:
    """Adds `variant_id`, from the options or else the SKU. It is null for a product that has no variants."""
    variants = variants.with_columns(options=OPTION_VALUES)
    for name in ("options", "sku"):
        unique = variants.filter(pl.col(name) != "").unique(["product_id", name], keep="none")
        named = unique.select("product_id", name, pl.col("id").alias(f"by_{name}"))
        rows = rows.join(named, on=["product_id", name], how="left", maintain_order="left")
    rows = rows.with_columns(variant_id=pl.coalesce("by_options", "by_sku"))
    unknown = pl.col("variant_id").is_null() & pl.col("product_id").is_in(variants["product_id"].implode())
    why = pl.format("{} has no variant {}. Import a new product export first.", quoted("handle"), quoted("options"))
    rows = report.refuse(rows, unknown, why)
    return rows.with_columns(in_stock=pl.max("in_stock").over("product_id", "variant_id"))


def _without_contradictions(rows: pl.DataFrame, report: FileReport) -> pl.DataFrame:
    target = ["product_id", "variant_id"]
    rows = rows.unique([*target, "price", "in_stock"], keep="first", maintain_order=True)
    rows = rows.with_columns(_first=pl.col(ROW).first().over(target))
    why = pl.format("row {} is about {} already, with other values.", "_first", quoted("sku"))
    return report.refuse(rows, pl.col(ROW) != pl.col("_first"), why)


def _with_new_values(
    products: pl.DataFrame, whole: pl.DataFrame, variants: pl.DataFrame, report: FileReport
) -> pl.DataFrame:
    """Adds new_price and new_share. A product costs what its cheapest variant does, but variants' prices are not kept.

    So the prices of only some variants can lower it, and cannot raise it.
    """
    price, lowest = pl.col("price"), pl.col("lowest")
    totals = variants.group_by("product_id").agg(
        share=pl.when(pl.col("told").is_not_null().any()).then(pl.col("in_stock").mean()),
        lowest=pl.coalesce(price.filter(price > 0).min(), price.min()),
        all_priced=price.is_not_null().all(),
    )
    products = products.join(totals, on="product_id", how="left").join(
        whole, on="product_id", how="left", suffix="_own"
    )
    is_known = pl.col("all_priced") | ((lowest > 0) & (price.is_null() | (lowest <= price)))
    unsure = products.filter(pl.col("price_own").is_null(), lowest.is_not_null(), ~is_known)
    report.record(unsure, "in doubt", pl.format("{} keeps its price, as only some of its variants have one.", "sku"))
    return products.with_columns(
        new_price=pl.coalesce("price_own", pl.when(is_known).then(lowest), price).round(
            DECIMALS, "half_away_from_zero"
        ),
        new_share=pl.coalesce("share", pl.col("in_stock").cast(pl.Float64), "stock_share"),
    )


def _differences(products: pl.DataFrame, flipped: pl.DataFrame) -> pl.DataFrame:
    def differing(frame: pl.DataFrame, field: str, old: pl.Expr, new: pl.Expr, *more: pl.Expr) -> pl.DataFrame:
        texts = {"field": pl.lit(field), "old": old.cast(pl.String), "new": new.cast(pl.String)}
        return frame.filter(old.ne_missing(new)).select(ROW, "sku", *more, **texts)

    prices = (pl.col(name).cast(pl.Decimal(scale=DECIMALS)) for name in ("price", "new_price"))
    shares = (pl.col(name).round(9) for name in ("stock_share", "new_share"))
    variants = flipped.select("product_id", "was", "in_stock", variant=variant_name(flipped))
    variants = variants.join(products.select(ROW, "product_id", "sku"), on="product_id")
    parts = [
        differing(products, "price", *prices),
        differing(products, "stock_share", *shares),
        differing(variants, "in_stock", pl.col("was"), pl.col("in_stock"), pl.col("variant")),
    ]
    return pl.concat(parts, how="diagonal")


def _update(model: type[Model], rows: pl.DataFrame) -> None:
    if len(rows):
        settings = ", ".join(f"{name} = new.{name}" for name in rows.columns if name != "id")
        with as_table(model, rows) as (cursor, incoming):
            cursor.execute(
                f"UPDATE {model._meta.db_table} old SET {settings} FROM {incoming} new WHERE old.id = new.id"
            )
