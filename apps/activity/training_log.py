"""The events that a refresh learns from: each order once, browsers joined to their shoppers, and no robots."""

import polars as pl

from apps.activity import checkouts, page_views
from apps.activity.frames import SAME_ORDER, read_rows
from apps.activity.history import SAME_VIEW
from apps.activity.models import Checkout, Event

MOST_VIEWS_A_DAY = 1000  # more than a person manages
MOST_IDS_AN_ORDER = 3  # A number that more shoppers share was given to several orders.
COLUMNS = ("shopper", "time", "product_id", "purchase", "order")


def read_log() -> pl.DataFrame:
    """Returns `COLUMNS`, in no particular order."""
    events = read_rows(Event.objects.all(), *COLUMNS, "address_group")
    from_page = pl.col("address_group").is_not_null()
    views = _without_robots(events.remove(pl.col("purchase") | from_page))
    if events.select(from_page.any()).item():
        ordered = Event.objects.filter(purchase=True, visitor__isnull=False, second_hand=False)
        order = pl.coalesce("order", pl.col("time").dt.date().cast(pl.Int64))
        orders = read_rows(ordered, "visitor", "order", "time").group_by(order, shopper="visitor").agg(pl.min("time"))
        views = pl.concat([views, page_views.confirmed(events.filter(from_page), orders)])
    views, purchases = views.select(COLUMNS), events.filter("purchase").select(COLUMNS)
    links = _links(purchases)
    purchases = _with_shoppers(purchases, links).drop("owner")
    buyers = _buyers(purchases, views)
    views = _without_second_reports(_with_shoppers(views, _given_to(buyers, links)))
    purchases = _each_line_once(_given_to(buyers, purchases))
    # Shoppers who still share a number placed different orders.
    return pl.concat([views, purchases.with_columns(pl.col("order") ^ pl.col("shopper"))])


def _without_robots(views: pl.DataFrame) -> pl.DataFrame:
    daily = views.group_by("shopper", pl.col("time").dt.date()).len()
    return views.join(daily.filter(pl.col("len") > MOST_VIEWS_A_DAY), on="shopper", how="anti")


def _links(purchases: pl.DataFrame) -> pl.DataFrame:
    """One checkout for each browser and time. If a later report gave the order to another id, that one is taken."""
    links = read_rows(Checkout.objects.all(), *checkouts.COLUMNS)
    current = links.join(purchases, on=["order", "shopper"], how="semi")
    return pl.concat([current, links]).unique(["visitor", "time"], keep="first")


def _with_shoppers(events: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Gives each linked visitor's events to their shopper (see `Checkout`). Those keep the visitor as `owner`."""
    linked = pl.col("shopper").is_in(links["visitor"].implode())
    links = links.select("time", owner="visitor", buyer="shopper").sort("time")
    last = links.unique("owner", keep="last").select("owner", last_buyer="buyer")
    joined = (
        events.filter(linked)
        .rename({"shopper": "owner"})
        .sort("time")
        .join_asof(links, on="time", by="owner", strategy="forward", check_sortedness=False)
        .join(last, on="owner")
        .with_columns(shopper=pl.coalesce("buyer", "last_buyer"))
    )
    return pl.concat([events.remove(linked), joined.select(*COLUMNS, "owner")], how="diagonal")


def _buyers(purchases: pl.DataFrame, views: pl.DataFrame) -> pl.DataFrame:
    """For each order that came under several ids, chooses the one of which the most is known.

    Reports with one number are of one order if they share a product or are close in time.
    """
    counts = purchases.select("order", "shopper").drop_nulls().unique().group_by("order").len()
    lines = purchases.join(counts.filter(pl.col("len").is_between(2, MOST_IDS_AN_ORDER)), on="order", how="semi")
    lines = lines.with_columns(shared=pl.n_unique("shopper").over("order", "product_id") > 1)
    lines = lines.filter(
        pl.col("shared").any().over("order") | ((pl.max("time") - pl.min("time")).over("order") <= SAME_ORDER)
    )
    ids = lines.group_by("order", "shopper").agg(pl.min("time"))
    known = pl.concat(one.select("shopper").join(ids, on="shopper", how="semi") for one in (purchases, views))
    ids = ids.join(known.group_by("shopper").len(), on="shopper").sort(-pl.col("len").cast(pl.Int64), "time")
    return ids.unique("order", keep="first").select("order", buyer="shopper", placed="time")


def _given_to(buyers: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    chosen = {"shopper": pl.coalesce("buyer", "shopper"), "time": pl.coalesce("placed", "time")}
    return rows.join(buyers, on="order", how="left").with_columns(**chosen).select(rows.columns)


def _each_line_once(purchases: pl.DataFrame) -> pl.DataFrame:
    unnumbered = pl.when(pl.col("order").is_null()).then("time")
    return purchases.sort("time").filter(pl.struct("shopper", "product_id", "order", unnumbered).is_first_distinct())


def _without_second_reports(views: pl.DataFrame) -> pl.DataFrame:
    """Drops a view that repeats the one before it under another of the shopper's ids, as `histories` does."""
    several_ids = pl.col("shopper").is_in(views.drop_nulls("owner")["shopper"].unique().implode())
    same, owner = pl.col("shopper", "product_id"), pl.coalesce("owner", "shopper")
    repeated = pl.all_horizontal(same == same.shift(), owner != owner.shift(), pl.col("time").diff() <= SAME_VIEW)
    joined = views.filter(several_ids).sort("shopper", "time", "product_id").remove(repeated)
    return pl.concat([views.remove(several_ids), joined]).drop("owner")
