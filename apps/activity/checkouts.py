"""Links visitors to the shoppers who ordered from their browsers."""

import polars as pl

from apps.activity.frames import among, read_rows
from apps.activity.models import Checkout
from apps.core.bulk import as_table

COLUMNS = ("visitor", "time", "shopper", "order")

# An order that is reported again under another shopper id keeps its first time, so both ids get the same views.
_LINK = """
    INSERT INTO activity_checkout (visitor, time, shopper, "order")
    SELECT visitor, coalesce(first, time), shopper, "order" FROM {incoming} new, LATERAL (
        SELECT min(time) AS first FROM activity_checkout WHERE visitor = new.visitor AND "order" = new."order"
    ) earlier
    ORDER BY 1, 2, 3 ON CONFLICT DO NOTHING
"""


def link(purchases: pl.DataFrame) -> None:
    """Stores a checkout for each of these purchases that names both a shopper and a visitor."""
    named = purchases.filter(pl.col("visitor") != pl.col("shopper")).select(COLUMNS)
    first = pl.when(pl.col("order").is_not_null()).then(pl.min("time").over("visitor", "order")).otherwise("time")
    if len(named):
        with as_table(Checkout, named.with_columns(time=first).unique()) as (cursor, incoming):
            cursor.execute(_LINK.format(incoming=incoming))


def of_orders(orders: pl.Series) -> pl.DataFrame:
    return read_rows(Checkout.objects.filter(order__in=among(orders)), *COLUMNS)
