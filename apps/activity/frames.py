"""Events as polars frames, which is the form in which they are stored and read in bulk."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

import polars as pl
from django.db.models import BigIntegerField, Func, QuerySet
from django.db.models.expressions import RawSQL

from apps.activity.models import Event
from apps.activity.pseudonyms import Pseudonyms
from apps.core.bulk import read_frame

TIME = pl.Datetime("us", "UTC")
KEY = ["shopper", "time", "product_id", "purchase"]
LINE = ("shopper", "time", "product_id", "order", "visitor")  # the columns by which two reports of an order are matched
SAME_ORDER = timedelta(days=2)  # Two sources' times for one order differ by this at most, whatever their time zones.
AMOUNTS = ("quantity", "price")
_TYPES = {"purchase": pl.Boolean, "second_hand": pl.Boolean, "address_group": pl.Int16, "kind": pl.String}


def read_rows(queryset: QuerySet[Any], *columns: str) -> pl.DataFrame:
    """Reads these columns of events, checkouts or erasures. Times travel as numbers, which parse fastest."""
    template = "(date_part('epoch', %(expressions)s) * 1e6)::bigint"
    queryset = queryset.annotate(micros=Func("time", template=template, output_field=BigIntegerField()))
    schema = {"micros" if name == "time" else name: _TYPES.get(name, pl.Int64) for name in columns}
    return read_frame(queryset, schema).rename({"micros": "time"}).cast({"time": TIME})


def among(numbers: pl.Series) -> RawSQL:
    """The numbers as the right side of an `__in` lookup. Django would take seconds over a list of a million."""
    listed = numbers.unique().cast(pl.String).str.join(",").item()
    return RawSQL("SELECT unnest(%s::bigint[])", [f"{{{listed}}}"])


def stored_lines(orders: pl.Series) -> pl.DataFrame:
    """The stored purchases that have these order numbers, from any source."""
    lines = Event.objects.filter(purchase=True, order__in=among(orders))
    return read_rows(lines, *LINE, "second_hand")


def pseudonymised(events: pl.DataFrame, names: Pseudonyms) -> pl.DataFrame:
    """Replaces the shop's ids by pseudonyms. The visitor, and then the order, stands in for an empty shopper."""
    guest = pl.when(pl.col("visitor") == "", pl.col("order") != "").then("order " + pl.col("order"))
    shoppers = events.select(pl.coalesce(pl.col("shopper").replace("", None), guest)).to_series()
    visitors = pseudonyms_of(events["visitor"], names.visitor)
    return events.with_columns(
        shopper=pseudonyms_of(shoppers, names.shopper).fill_null(visitors),
        visitor=visitors,
        order=pseudonyms_of(events["order"], names.order),
    )


def pseudonyms_of(ids: pl.Series, pseudonym: Callable[[str], int]) -> pl.Series:
    """Hashes each distinct id once. An empty id becomes null."""
    distinct = ids.filter(ids != "").unique()
    numbers = pl.Series(map(pseudonym, distinct.to_list()), dtype=pl.Int64)
    return ids.replace_strict(distinct, numbers, default=None, return_dtype=pl.Int64)
