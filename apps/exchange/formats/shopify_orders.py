"""Shopify's order export."""

import polars as pl

from apps.exchange import order_status, values
from apps.exchange.batch import Batch, Format
from apps.exchange.report import ROW, FileReport
from apps.exchange.tables import Table
from apps.exchange.times import times

TEST_TAG = r"(?i)(^|,)\s*test([ _-]?order)?\s*(,|$)"


def read_orders(table: Table, report: FileReport) -> Batch:
    cells = report.refuse(table.cells, pl.col("name") == "", "the order has no name.")
    shared = ["email", "created_at", "cancelled_at", "financial_status", "note_attributes", "payment_method", "tags"]
    cells = cells.with_columns(table.first_of(name).alias(name) for name in shared)
    cells = cells.with_columns(pl.col(shared).max().over("name"))  # they stand on an order's first row only
    cancelled = pl.any_horizontal(
        pl.col("cancelled_at") != "",
        pl.col("financial_status").str.to_lowercase().is_in(["voided", "refunded"]),
        pl.col("payment_method").str.contains(r"(?i)\bbogus\b"),  # Shopify's gateway for tests
    )
    # A payment that expired may yet be made, and a tag may be taken off, so these are not remembered as cancelled.
    void = order_status.is_void(pl.col("financial_status"), pl.col("name")) | pl.col("tags").str.contains(TEST_TAG)
    report.count("orders", read=cells["name"].n_unique())
    events = cells.select(
        ROW,
        *values.amounts_bought(cells, pl.lit(True), "lineitem_quantity", "lineitem_price", report),
        time=times(cells, "created_at", report),
        shopper="email",
        purchase=True,
        sku=table.first_of("lineitem_sku").str.strip_prefix("'"),
        order="name",
        visitor=pl.col("note_attributes").str.extract(r"(?im)^_*(?:goeswith[_ -]?)?visitor: *(\S+)").fill_null(""),
        name="lineitem_name",
        brand=table.first_of("vendor"),
        void=cancelled | void,
    )
    return Batch(events=events, cancelled_orders=cells.filter(cancelled)["name"].unique())


ORDERS = Format(
    "shopify-orders",
    "Shopify orders",
    ("name", "created_at", "lineitem_name"),
    (
        *("email", "lineitem_sku", "lineitem_quantity", "lineitem_price", "vendor"),
        *("cancelled_at", "financial_status", "note_attributes", "payment_method", "tags"),
    ),
    read_orders,
    marks=("lineitem_name", "lineitem_sku"),
)
