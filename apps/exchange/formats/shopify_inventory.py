"""Shopify's inventory export: a row for each variant, and for each location either a row or a column."""

import re

import polars as pl

from apps.core.errors import Refused
from apps.exchange import values
from apps.exchange.batch import Batch, Format
from apps.exchange.formats import shopify
from apps.exchange.report import ROW, FileReport, quoted
from apps.exchange.tables import Table

OPTIONS = ("option1_value", "option2_value", "option3_value")
QUANTITIES = ("available", "on_hand")  # What is on hand may be sold already, so it is the second choice.
NOT_A_LOCATION = re.compile(
    r"(url_)?handle|title|sku|barcode|hs_code|coo|bin_name|(option\d|variant|weight|cost|compare_at|image)_.*"
    r"|.*metafields.*"
)
NOTE = (
    "Stock is added up over {}. This file does not show which variants are untracked or sold when out of stock: "
    "one with no stock left counts as sold out, and one that is “not stocked” everywhere stays as it is."
)


def is_inventory(table: Table) -> bool:
    """It shares its first columns with the product export, but has none of the others."""
    found = shopify.PRODUCTS.found(table.headers)
    of_products = [name for name in found if not re.fullmatch(r"handle|title|option\d_.*|variant_sku", name)]
    if of_products or not found >= {"handle", "option1_value"}:
        return False
    if any(name in table for name in ("location", "hs_code", "coo", *QUANTITIES)):
        return True
    counts = [_quantity(column).is_not_null() | _is_unstocked(column) for column in location_columns(table)]
    filled = [pl.col(column) != "" for column in location_columns(table)]
    is_counts = pl.all_horizontal(True, *counts).all() & pl.any_horizontal(False, *filled).any()
    return "sku" in table and table.cells.select(is_counts).item()


def location_columns(table: Table) -> list[str]:
    if any(name in table for name in ("location", *QUANTITIES)):
        return []
    return [key for key in table.headers if not NOT_A_LOCATION.fullmatch(key)]


def read_stock(table: Table, report: FileReport) -> Batch:
    columns = location_columns(table) or [name for name in QUANTITIES if name in table][:1]
    if not columns:
        raise Refused(f"{table.name} has no column of quantities, such as “Available” or “On hand”.")
    for column in columns:
        why = pl.format("{} is not a quantity.", quoted(column))
        report.stop_at(table.cells, _quantity(column).is_null() & ~_is_unstocked(column), why)
    if "location" in table:
        places = table.cells["location"].unique(maintain_order=True).to_list()
    else:
        places = [table.headers[column] for column in columns]
    report.notes.append(NOTE.format(", ".join(places) if len(places) <= 10 else f"{len(places):,} locations"))
    chosen = pl.concat_list(table.first_of(name) for name in OPTIONS).list.filter(pl.element() != "")
    rows = table.cells.select(
        ROW,
        handle=values.unguarded(pl.col("handle")),
        options=chosen.list.join(" / "),
        sku=table.first_of("sku").str.strip_prefix("'"),
        quantity=pl.sum_horizontal(map(_quantity, columns)),
        counted=pl.any_horizontal(_quantity(column).is_not_null() for column in columns),
    )
    in_stock = pl.when(pl.col("counted").any()).then(pl.sum("quantity") > 0)
    variants = rows.group_by("handle", "options", "sku", maintain_order=True)
    return Batch(stock=variants.agg(pl.first(ROW), in_stock=in_stock))


def _quantity(column: str) -> pl.Expr:
    return values.count(values.unguarded(pl.col(column)))


def _is_unstocked(column: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase().is_in(["", "not stocked"])


STOCK = Format(
    "shopify-inventory",
    "Shopify inventory",
    ("handle",),
    (*OPTIONS, "sku", "location", *QUANTITIES),
    read_stock,
    {"url_handle": "handle", "available_not_editable": "available", "on_hand_current": "on_hand"},
)
