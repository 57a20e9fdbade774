"""Makes one order of the several reports that files and the API may give of it."""

import polars as pl

from apps.activity import checkouts
from apps.activity.erasing import remember_lines
from apps.activity.frames import AMOUNTS, KEY, SAME_ORDER, stored_lines
from apps.activity.models import Checkout, Event
from apps.core.bulk import delete

COLUMNS = [*KEY, "order", "visitor", *AMOUNTS]
ORDERED = ["order", "shopper", "product_id"]


def one_line_a_product(purchases: pl.DataFrame) -> pl.DataFrame:
    """Drops repeated lines, and adds up the variants of one product in an order, at their mean price."""
    first = pl.when(pl.col("order").is_not_null()).then(pl.min("time").over(ORDERED)).otherwise("time")
    lines = purchases.with_columns(time=first)
    repeated = lines.select(KEY).is_duplicated()
    if not repeated.any():
        return lines.select(COLUMNS)
    known = pl.col("order", "visitor").drop_nulls().first()
    distinct = pl.struct("order", "variant").is_first_distinct()
    quantity, price = pl.col("quantity").filter(distinct), pl.col("price").filter(distinct)
    weight = quantity.fill_null(1).filter(price.is_not_null())
    merged = (
        lines.filter(repeated)
        .group_by(KEY)
        .agg(
            known,
            quantity=pl.when(quantity.count() > 0).then(quantity.fill_null(1).sum()),
            price=((price.drop_nulls() * weight).sum() / weight.sum()).fill_nan(None),
        )
    )
    return pl.concat([lines.remove(repeated).select(COLUMNS), merged])


def with_stored_times(lines: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """Gives each line that is stored already its stored time, so that it updates that row and adds no second one."""
    times = stored.group_by(ORDERED).agg(stored_time=pl.min("time"))
    lines = lines.join(times, on=ORDERED, how="left")
    return lines.with_columns(time=pl.coalesce("stored_time", "time")).drop("stored_time")


def replace_other_versions(lines: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """Deletes what is stored of these orders under another shopper or time. The orders keep their visitors."""
    other = stored.join(lines, on=["order", "shopper", "time"], how="anti")
    delete(Event, other.select("order", "shopper", "time").unique())
    browsers = checkouts.of_orders(other["order"].unique()).drop("shopper")
    checkouts.link(browsers.join(lines.select("order", "shopper").unique(), on="order"))
    visitors = other.group_by("order").agg(earlier=pl.min("visitor"))
    lines = lines.join(visitors, on="order", how="left")
    return lines.with_columns(visitor=pl.coalesce("visitor", "earlier")).drop("earlier")


def cancel(orders: pl.Series, void: pl.DataFrame) -> int:
    """Deletes these orders for good, and returns how many lines they had. `void` has their lines, among others."""
    remember_lines(void.filter(pl.col("order").is_in(orders.implode())))
    delete(Checkout, orders.to_frame("order"))
    return delete(Event, stored_lines(orders).select("order", "shopper", "time").unique())


def withdraw(void: pl.DataFrame, *, only_analytics: bool = False) -> int:
    """Deletes what is stored of these purchases, and returns how many lines that was.

    A line without a product stands for its whole order. Analytics can take back only what they reported.
    """
    if void.is_empty():
        return 0
    stored = stored_lines(void["order"])
    stored = stored.filter("second_hand") if only_analytics else stored
    matches = stored.join(void, on="order", suffix="_void").filter(
        pl.col("product_id_void").is_null() | (pl.col("product_id") == pl.col("product_id_void")),
        # A shop may use an order number twice.
        (pl.col("shopper") == pl.col("shopper_void")) | ((pl.col("time") - pl.col("time_void")).abs() <= SAME_ORDER),
    )
    unnumbered = void.filter(pl.col("order").is_null()).select(KEY).drop_nulls()
    gone = pl.concat([matches.with_columns(purchase=True).select(KEY), unnumbered])
    removed = delete(Event, gone)
    delete(Checkout, stored.join(stored_lines(stored["order"]), on="order", how="anti").select("order"))
    return removed
