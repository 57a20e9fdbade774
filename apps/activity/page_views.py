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
GROUPS_A_PRODUCT = 20  # A product that this many groups viewed is popular.
GROUPS_A_PAIR = 3  # This many groups confirm that people go from one product to another.
ENOUGH_SHARE, ENOUGH_STEPS = 0.5, 10_000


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

    A step stays if it is between two popular products, where one address group weighs little, or if several groups
    took it. At any other step the visitor's views are split in two, and the parts count as different shoppers, so that
    no model learns to put the two products together.
    """
    views = _without_newest(_once_a_product(_without_crowded_days(views)))
    popular = pl.len().over("product_id") >= GROUPS_A_PRODUCT
    views = views.sort("shopper", maintain_order=True).with_columns(popular=popular)
    views = _with_steps(views)
    steps = views.group_by("address_group").agg(taken=pl.sum("continues"))
    # A view that can be part of no step stands alone, and its neighbours may form a step without it.
    in_a_step = pl.col("popular") | pl.col("common") | pl.col("common").shift(-1, fill_value=False)
    views = _with_steps(pl.concat([views.filter(in_a_step), views.remove(in_a_step).with_columns(shopper=None)]))
    joined = pl.col("common") | (pl.col("continues") & pl.col("popular") & pl.col("popular").shift())
    views = views.with_columns(joined=joined)
    steps = steps.join(views.group_by("address_group").agg(kept=pl.sum("joined")), on="address_group")
    views = views.with_columns(shopper=(~pl.col("joined")).cum_sum().hash().reinterpret(signed=True))
    return views.drop("popular", "continues", "common", "joined").filter(_are_enough(steps))


def _are_enough(steps: pl.DataFrame) -> bool:
    """In a quiet shop few steps are confirmed, all among its best-known products, and would make the lists worse."""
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


def _with_steps(views: pl.DataFrame) -> pl.DataFrame:
    """Marks each view that continues a visitor's views, and each whose step is common, in either direction."""
    continues = (pl.col("shopper") == pl.col("shopper").shift()).fill_null(False)
    ends = pl.col("product_id"), pl.col("product_id").shift()
    steps = views.select("address_group", continues=continues, a=pl.min_horizontal(ends), b=pl.max_horizontal(ends))
    common = pl.col("continues") & (pl.col("address_group").n_unique().over("continues", "a", "b") >= GROUPS_A_PAIR)
    return views.with_columns(steps.select("continues", common=common))


def _without_crowded_days(views: pl.DataFrame) -> pl.DataFrame:
    """The limit rises with the median, for a shop so busy that its groups hold many shoppers each."""
    views = views.with_columns(day=pl.col("time").dt.date())
    days = views.group_by("address_group", "day").agg(views=pl.len(), visitors=pl.n_unique("shopper"))
    counts = pl.col("views", "visitors")
    usual = days.select(pl.when(pl.len() >= GROUPS_FOR_A_MEDIAN).then(counts.median()).over("day").fill_null(0))
    limits = {name: (TIMES_THE_MEDIAN * usual[name]).clip(least) for name, least in DAILY_LIMITS.items()}
    days = days.filter(pl.any_horizontal(pl.col(name) > limit for name, limit in limits.items()))
    return views.join(days, on=["address_group", "day"], how="anti", maintain_order="left").drop("day")
