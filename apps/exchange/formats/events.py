"""GoesWith's own file of views and purchases."""

import polars as pl

from apps.exchange import order_status, values
from apps.exchange.batch import Batch, Format
from apps.exchange.report import ROW, FileReport, quoted
from apps.exchange.tables import Table
from apps.exchange.times import times


def read_events(table: Table, report: FileReport) -> Batch:
    kind = pl.col("type").str.to_lowercase()
    why = pl.format("the type {} is neither view nor purchase.", quoted("type"))
    cells = report.refuse(table.cells, ~kind.is_in(["view", "purchase"]), why)
    # A spreadsheet may have written order 1001 as 1001.0 or 1,001, which the API would not recognise.
    order = table.first_of("order").str.replace(r"^(\d+)\.0$", "${1}")
    order = pl.when(order.str.contains(r"^\d{1,3}(,\d{3})+$")).then(order.str.replace_all(",", "")).otherwise(order)
    purchase = kind == "purchase"
    status = pl.col("status")
    if "status" in table:
        order_status.note_unknown(cells.filter(purchase)["status"], report)
        # Some exports give the status on an order's first row only.
        status = pl.when(status == "", order != "").then(status.max().over(order)).otherwise(status)
        cells = cells.with_columns(status=status)
    events = cells.select(
        ROW,
        times(cells, "time", report),
        "shopper",
        values.unguarded(pl.col("sku")),
        *values.amounts_bought(cells, purchase, "quantity", "price", report),
        purchase=purchase,
        order=order,
        visitor=table.first_of("visitor"),
        void=purchase & order_status.is_void(pl.col("status"), order) if "status" in table else False,
    )
    return Batch(events=events)


EVENTS = Format(
    "events",
    "events",
    ("time", "shopper", "type", "sku"),
    ("order", "visitor", "quantity", "price", "status"),
    read_events,
    {"order_status": "status", "financial_status": "status"},
)
