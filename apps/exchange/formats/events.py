"""GoesWith's own file of views and purchases."""

import polars as pl

from apps.exchange import values
from apps.exchange.batch import Batch, Format
from apps.exchange.report import ROW, FileReport, quoted
from apps.exchange.tables import Table
from apps.exchange.times import times


def read_events(table: Table, report: FileReport) -> Batch:
    kind = pl.col("type").str.to_lowercase()
    why = pl.format("the type {} is neither view nor purchase.", quoted("type"))
    cells = report.refuse(table.cells, ~kind.is_in(["view", "purchase"]), why)
    order, visitor = table.first_of("order"), table.first_of("visitor")
    time, purchase = times(cells, "time", report), kind == "purchase"
    amounts = values.amounts_bought(cells, purchase, "quantity", "price", report)
    return Batch(
        events=cells.select(
            ROW,
            time,
            "shopper",
            values.unguarded(pl.col("sku")),
            *amounts,
            purchase=purchase,
            order=order,
            visitor=visitor,
        )
    )


EVENTS = Format(
    "events", "events", ("time", "shopper", "type", "sku"), ("order", "visitor", "quantity", "price"), read_events
)
