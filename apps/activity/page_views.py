"""Chooses which of the views that pages reported a refresh may learn from.

Anyone can invent such views, so they count only as far as an order or other addresses confirm them.
"""

from datetime import timedelta

import polars as pl

from ml.source import VIEW_DAYS

NEAR_AN_ORDER = timedelta(VIEW_DAYS)
PRODUCTS_AN_ORDER = 30
DAILY_LIMITS = {"views": 200, "visitors": 10}  # An address group is left out for a day on which it passes either.
TIMES_THE_MEDIAN = 5
GROUPS_FOR_A_MEDIAN = 20
GROUPS_BEFORE = 3  # A step counts once this many other groups have taken it.
MANY_STEPS, OUTLIER_SHARE = 8, 1 / 3
ENOUGH_SHARE, ENOUGH_STEPS = 0.5, 2_000


def confirmed(views: pl.DataFrame, orders: pl.DataFrame) -> pl.DataFrame:
    """`orders` has the `shopper` (a visitor) and `time` of each order. A view that stays may get a new shopper."""
    orders = orders.select("shopper", ordered="time").sort("ordered")
    views = views.sort("time", "product_id").join_asof(
        orders,
        left_on="time",
        right_on="ordered",
        by="shopper",
        strategy="nearest",
        tolerance=NEAR_AN_ORDER,
        check_sortedness=False,
    )
    bought = pl.col("ordered").is_not_null()
    return pl.concat([_by_an_order(views.filter(bought)), _by_other_addresses(views).remove(bought)]).drop("ordered")


def _by_an_order(views: pl.DataFrame) -> pl.DataFrame:
    """Keeps one view of each of the products that were seen last before an order, and then first after it."""
    gap = pl.col("time") - pl.col("ordered")
    views = views.sort(gap > timedelta(0), gap.abs(), maintain_order=True)
    views = views.filter(pl.struct("shopper", "ordered", "product_id").is_first_distinct())
    return views.filter(pl.row_index().over("shopper", "ordered") < PRODUCTS_AN_ORDER)


def _by_other_addresses(views: pl.DataFrame) -> pl.DataFrame:
    """Keeps the steps from one product to the next that one address cannot have made up. `views` are in time order.

    A step in either direction stays only if other groups took it before. At any other step the visitor's views are
    split in two, and the parts count as different shoppers, so that no model learns to put the two products together.
    """
    views = _without_newest(_without_outliers(_once_a_product(_without_crowded_days(views))))
    views = views.sort("shopper", maintain_order=True)
    steps = _steps(views)
    earlier = pl.col("time").rank("ordinal").over("taken", "a", "b") - 1
    steps = steps.with_columns(kept=pl.col("taken") & (earlier >= GROUPS_BEFORE))
    if not _are_enough(steps.group_by("address_group").agg(pl.sum("taken", "kept"))):
        return views.clear()
    return views.with_columns(shopper=(~steps["kept"]).cum_sum().hash().reinterpret(signed=True))


def _steps(views: pl.DataFrame) -> pl.DataFrame:
    """For each view, whether a step was `taken` to it, and that step's two products. `views` are in visitors' order."""
    taken = (pl.col("shopper") == pl.col("shopper").shift()).fill_null(False)
    ends = pl.col("product_id"), pl.col("product_id").shift()
    return views.select("address_group", "time", taken=taken, a=pl.min_horizontal(ends), b=pl.max_horizontal(ends))


def _without_outliers(views: pl.DataFrame) -> pl.DataFrame:
    """Drops a group that takes many steps, of which others take far fewer than is usual.

    A list of made-up pairs looks like that, and would otherwise lift the few pairs that lack one step to count.
    """
    steps = _steps(views.sort("shopper", maintain_order=True)).filter("taken")
    steps = steps.with_columns(shared=pl.len().over("a", "b") > GROUPS_BEFORE)
    groups = steps.group_by("address_group").agg(pl.len(), pl.mean("shared")).filter(pl.col("len") >= MANY_STEPS)
    outliers = groups.filter(pl.col("shared") < OUTLIER_SHARE * pl.median("shared"))
    return views.join(outliers, on="address_group", how="anti", maintain_order="left")


def _are_enough(steps: pl.DataFrame) -> bool:
    """In a quiet shop so few steps are confirmed that each would weigh too much."""
    usual_share = steps.filter(pl.col("taken") > 0).select((pl.col("kept") / pl.col("taken")).median()).item()
    return (usual_share or 0) >= ENOUGH_SHARE or steps["kept"].sum() >= ENOUGH_STEPS


def _once_a_product(views: pl.DataFrame) -> pl.DataFrame:
    return views.filter(pl.struct("address_group", "product_id").is_last_distinct())


def _without_newest(views: pl.DataFrame) -> pl.DataFrame:
    """Holds back each product's newest view that no order confirms, since recent views weigh the most.

    One group adds one view and this drops one, so no product seems more popular than its honest views make it.
    """
    unconfirmed = pl.col("ordered").is_null()
    return views.remove(unconfirmed & pl.struct("product_id", unconfirmed).is_last_distinct())


def _without_crowded_days(views: pl.DataFrame) -> pl.DataFrame:
    """The limit rises with the median, for a shop so busy that its groups hold many shoppers each."""
    views = views.with_columns(day=pl.col("time").dt.date())
    days = views.group_by("address_group", "day").agg(views=pl.len(), visitors=pl.n_unique("shopper"))
    counts = pl.col("views", "visitors")
    usual = days.select(pl.when(pl.len() >= GROUPS_FOR_A_MEDIAN).then(counts.median()).over("day").fill_null(0))
    limits = {name: (TIMES_THE_MEDIAN * usual[name]).clip(least) for name, least in DAILY_LIMITS.items()}
    days = days.filter(pl.any_horizontal(pl.col(name) > limit for name, limit in limits.items()))
    return views.join(days, on=["address_group", "day"], how="anti", maintain_order="left").drop("day")
