"""Knows analytics' copy of an order by its products and its time, since its number may be another, or none."""

from datetime import timedelta

import polars as pl
from django.db.models import BigIntegerField, Func

from apps.activity.models import Event
from apps.core.bulk import read_frame
from apps.exchange.storing.merging import staged

WITHIN = timedelta(minutes=10)  # from placing an order to seeing its last page
CHECKOUT = ["shopper", "time"]


def without_echoes(reported: pl.DataFrame) -> pl.DataFrame:
    """Analytics' events, less the checkouts that the shop's own stored purchases have already."""
    purchases = reported.filter("purchase")
    echoes = _echoes(purchases, _stored_around(purchases, second_hand=False))
    return reported.join(echoes, on=echoes.columns, how="anti", maintain_order="left")


def delete_echoes(own: pl.DataFrame) -> int:
    """Deletes what analytics had reported of the purchases among these events. Returns how many lines."""
    purchases = own.filter("purchase")
    echoes = _echoes(_stored_around(purchases, second_hand=True), purchases)
    with staged(Event, echoes) as cursor:
        cursor.execute(
            f"DELETE FROM {Event._meta.db_table} old USING incoming new WHERE old.second_hand "
            "AND (old.shopper, old.time, old.purchase) = (new.shopper, new.time, new.purchase)"
        )
        return int(cursor.rowcount)


def _echoes(reported: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """One line is enough to tell, as either side may lack a line whose product was not found."""
    if reported.is_empty() or own.is_empty():
        return reported.select(*CHECKOUT, "purchase").clear()
    twins = own.select("product_id", "time", twin=True).sort("time")
    nearest = reported.sort("time").join_asof(
        twins, on="time", by="product_id", strategy="nearest", tolerance=WITHIN, check_sortedness=False
    )
    return nearest.filter("twin").select(*CHECKOUT, "purchase").unique()


def _stored_around(purchases: pl.DataFrame, *, second_hand: bool) -> pl.DataFrame:
    if purchases.is_empty():
        return purchases
    span = purchases.select(first=pl.min("time") - WITHIN, last=pl.max("time") + WITHIN).row(0)
    micros = Func(
        "time", template="(extract(epoch FROM %(expressions)s) * 1e6)::bigint", output_field=BigIntegerField()
    )
    stored = Event.objects.filter(purchase=True, second_hand=second_hand, time__range=span).annotate(micros=micros)
    frame = read_frame(stored, dict.fromkeys(["shopper", "product_id", "micros"], pl.Int64))
    time = pl.col("micros").cast(pl.Datetime("us", "UTC")).cast(purchases.schema["time"])
    return frame.select("shopper", "product_id", time=time, purchase=True)
