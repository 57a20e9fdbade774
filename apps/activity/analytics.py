"""Matches the orders that analytics saw with the shop's own, which then replace them and take over their browsers.

Analytics may have another number for an order, or none, so an order is also recognised by its products and its time.
"""

from datetime import timedelta

import polars as pl

from apps.activity import checkouts
from apps.activity.frames import LINE, among, read_rows, stored_lines
from apps.activity.models import Checkout, Event
from apps.core.bulk import delete

WITHIN = timedelta(minutes=10)  # from placing an order to seeing its last page
REPORT = ["shopper", "time"]  # These columns tell analytics' reports apart. Their shopper is always a visitor.


def without_known_orders(reported: pl.DataFrame) -> pl.DataFrame:
    """Analytics' purchases, less those of orders that are stored already."""
    stored = stored_lines(reported["order"])
    # Analytics report an order again each time that its last page is loaded.
    reports = pl.concat(one.select("order", *REPORT).sort("time") for one in (stored.filter("second_hand"), reported))
    firsts = reports.drop_nulls("order").unique("order", keep="first")
    reported = pl.concat(
        [reported.filter(pl.col("order").is_null()), reported.join(firsts, on=firsts.columns, how="semi")]
    )
    own = pl.concat([stored.remove("second_hand").select(LINE), _stored_around(reported, second_hand=False)])
    return reported.join(_link_copies(reported, own, complete=True), on=REPORT, how="anti")


def delete_copies(own: pl.DataFrame, stored: pl.DataFrame, *, complete: bool) -> int:
    """Deletes what analytics had reported of these purchases, and returns how many lines that was.

    `complete` says that no other order of their time is still to come, so that a time can identify one.
    """
    if not Event.objects.filter(purchase=True, second_hand=True).exists():
        return 0
    reported = pl.concat([stored.filter("second_hand").select(LINE), _stored_around(own, second_hand=True)])
    return delete(Event, _link_copies(reported, own, complete=complete).with_columns(purchase=True, second_hand=True))


def _link_copies(reported: pl.DataFrame, own: pl.DataFrame, *, complete: bool) -> pl.DataFrame:
    """Returns the reports that copy one of the shop's orders, and links the browser of each whose order is certain."""
    reported, own = reported.select(LINE), own.select(pl.col(LINE).name.prefix("own_"))
    by_number = reported.join(own, left_on="order", right_on="own_order", coalesce=False)
    by_time = _close_in_time(reported, own)

    unnumbered = by_time.join(by_number, on=REPORT, how="anti").join(by_number, on="own_order", how="anti")
    orders_of_report = pl.coalesce("own_order", "own_shopper").n_unique().over(REPORT)
    browsers_of_order = pl.col("shopper").n_unique().over("own_shopper", "own_time")
    # Where analytics have the shop's numbers, a report with another number is of an order that is not stored yet.
    unnumbered = unnumbered.filter(orders_of_report == 1, browsers_of_order == 1, complete).filter(
        pl.col("order").is_null() | by_number.is_empty()
    )
    numbered = by_number.filter(pl.col("product_id") == pl.col("own_product_id"))
    links = {"visitor": "shopper", "time": "own_time", "shopper": "own_shopper", "order": "own_order"}
    _unlink_guesses(numbered.select(**links))
    checkouts.link(pl.concat([numbered.select(**links), unnumbered.select(**links)]))
    return pl.concat([by_number.select(REPORT), by_time.select(REPORT)]).unique()


def _unlink_guesses(certain: pl.DataFrame) -> None:
    """A browser may have been linked by time to another order, before the one with its own number was stored."""
    stored = read_rows(Checkout.objects.filter(visitor__in=among(certain["visitor"])), *checkouts.COLUMNS)
    near = stored.join(certain, on=["visitor", "order"], how="anti").join(certain, on="visitor", suffix="_certain")
    wrong = near.filter((pl.col("time") - pl.col("time_certain")).abs() <= WITHIN)
    delete(Checkout, wrong.select("visitor", "time", "shopper"))


def _close_in_time(reported: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """Pairs the lines of one product. One line is enough, as either side may lack a line whose product is unknown."""
    periods = pl.concat_list((pl.col("time") + step * WITHIN).dt.truncate(WITHIN) for step in (-1, 0, 1))
    pairs = reported.with_columns(period=periods).explode("period")
    own = own.with_columns(period=pl.col("own_time").dt.truncate(WITHIN))
    pairs = pairs.join(own, left_on=["product_id", "period"], right_on=["own_product_id", "period"])
    return pairs.filter((pl.col("time") - pl.col("own_time")).abs() <= WITHIN)


def _stored_around(purchases: pl.DataFrame, *, second_hand: bool) -> pl.DataFrame:
    if purchases.is_empty():
        return purchases.select(LINE)
    span = purchases.select(first=pl.min("time") - WITHIN, last=pl.max("time") + WITHIN).row(0)
    return read_rows(Event.objects.filter(purchase=True, second_hand=second_hand, time__range=span), *LINE)
