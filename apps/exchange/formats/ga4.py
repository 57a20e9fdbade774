"""Google Analytics 4 events, as BigQuery exports them."""

import polars as pl

from apps.exchange import values
from apps.exchange.batch import Batch, Format
from apps.exchange.report import ROW, FileReport
from apps.exchange.tables import Table
from apps.exchange.times import times

NOT_SET = "(not set)"
WOOCOMMERCE_ID = r"^(?:#|gla_|woocommerce_gpf_)?(\d+)$"  # Its plug-ins send a product's id in these forms.
ITEM = ("item_id", "item_name", "item_brand", "quantity", "price")
# Of the hundred or so fields of a record, only these are ever read.
SCHEMA = pl.Schema(
    {
        "event_timestamp": pl.String(),
        "event_name": pl.String(),
        "user_pseudo_id": pl.String(),
        "ecommerce": pl.Struct({"transaction_id": pl.String}),
        "items": pl.List(pl.Struct(dict.fromkeys(ITEM, pl.String))),
    }
)


def flattened(records: pl.DataFrame) -> pl.DataFrame:
    """A row for each item of each record."""
    order = (
        [pl.col("ecommerce").struct["transaction_id"]] if isinstance(records.schema.get("ecommerce"), pl.Struct) else []
    )
    plain = [name for name in (ROW, "event_timestamp", "event_name", "user_pseudo_id") if name in records]
    items = pl.col("items").struct.field(f"^({'|'.join(ITEM)})$")
    return (
        records.select(*plain, *order, "items").explode("items", empty_as_null=True).with_columns(items).drop("items")
    )


def read_events(table: Table, report: FileReport) -> Batch:
    cells = table.cells.filter(pl.col("event_name").is_in(["view_item", "purchase", "refund"]))
    # A refund without items is of a whole order. Any other event without them says nothing.
    cells = cells.filter((table.first_of("item_id", "item_name") != "") | (pl.col("event_name") == "refund"))
    report.count("events of other kinds", skipped=len(table.cells) - len(cells))
    purchase = pl.col("event_name") != "view_item"
    order = table.first_of("transaction_id").replace(NOT_SET, "")
    events = cells.select(
        ROW,
        *values.amounts_bought(cells, purchase, "quantity", "price", report),
        time=times(cells, "event_timestamp", report),
        shopper=pl.lit(""),
        purchase=purchase,
        sku=pl.col("item_id").replace(NOT_SET, ""),
        platform_id="woocommerce " + pl.col("item_id").str.extract(WOOCOMMERCE_ID),
        name=table.first_of("item_name").replace(NOT_SET, ""),
        brand=table.first_of("item_brand"),
        void=pl.col("event_name") == "refund",
        order=pl.when(purchase).then(order).otherwise(pl.lit("")),
        visitor="user_pseudo_id",
    )
    return Batch(events=events, second_hand=True)


EVENTS = Format(
    "ga4",
    "GA4 events",
    ("event_timestamp", "event_name", "user_pseudo_id", "item_id"),
    ("transaction_id", *ITEM[1:]),
    read_events,
    {f"items_{name}": name for name in ITEM} | {"ecommerce_transaction_id": "transaction_id"},
)
