"""Erases a shopper or a visitor on request, and keeps later imports from bringing their events back."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from time import sleep

import polars as pl
from django.db import connection, transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from apps.activity.frames import KEY, LINE, SAME_ORDER, TIME, read_rows, stored_lines
from apps.activity.models import Checkout, Erasure, Event, OfVisitor
from apps.activity.pseudonyms import pseudonyms
from apps.core.bulk import FEW_ROWS, delete
from apps.core.errors import Conflict
from apps.core.locks import Lock, hold_unless_importing
from apps.core.models import Shop

ERASED = "left out as erased or cancelled earlier"  # the outcome of such an event in an import's report
_LINE = pl.col("order") ^ pl.col("product_id")  # A shop may use an order number twice, so the product counts too.
ATTEMPTS = 10  # to begin between two imports, about a second apart


@transaction.atomic
def erase_shopper(name: str) -> int:
    """Deletes a shopper's events, and those of the browsers that they were seen with. Returns how many rows."""
    _wait_for_imports()
    names = pseudonyms(Shop.get().shopper_key)
    shopper, namesake = names.shopper(name.strip()), names.visitor(name.strip())
    own, checkouts = Event.objects.filter(shopper=shopper), Checkout.objects.filter(shopper=shopper)
    ordered_from, seen_with = _values(checkouts, "visitor"), _values(own, "visitor")
    ambiguous = Event.objects.filter(shopper=namesake, ambiguous_id=True)
    browsers = ordered_from | seen_with | _values(ambiguous, "shopper")
    # A browser's purchases as a guest are this shopper's only if the shopper ordered from it.
    anonymous = Event.objects.filter(Q(shopper__in=ordered_from) | Q(shopper__in=seen_with, purchase=False))
    _remember(Erasure.Kind.SHOPPER, dict.fromkeys([shopper], _until(own)))
    checkouts.delete()
    return _delete(own | anonymous | ambiguous, browsers)


@transaction.atomic
def erase_visitor(name: str) -> int:
    """Deletes a browser's own events. A shopper's orders from it stay, and no longer name it. Returns how many rows."""
    _wait_for_imports()
    visitor = pseudonyms(Shop.get().shopper_key).visitor(name.strip())
    checkouts = Checkout.objects.filter(visitor=visitor)
    Event.objects.filter(shopper__in=_values(checkouts, "shopper"), visitor=visitor).update(visitor=None)
    checkouts.delete()
    return _delete(Event.objects.filter(shopper=visitor), {visitor})


def any_erased(ids: Iterable[int]) -> bool:
    """Whether any of these pseudonyms was ever erased. Every reported view asks, so the query is written out."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT EXISTS (SELECT FROM activity_erasure WHERE pseudonym = ANY(%s))", [list(ids)])
        return bool(cursor.fetchone()[0])


def without_erased(rows: pl.DataFrame) -> pl.DataFrame:
    """The events that may be stored: those that came after any erasure of their shopper, browser and order."""
    ids = {Erasure.Kind.SHOPPER: pl.col("shopper"), Erasure.Kind.VISITOR: pl.col("visitor"), Erasure.Kind.LINE: _LINE}
    if len(rows) <= FEW_ROWS and not any_erased(rows.select(pl.concat(ids.values()).drop_nulls()).to_series()):
        return rows
    found = read_rows(Erasure.objects.all(), "pseudonym", "kind", "time")
    if found.is_empty():
        return rows

    def time_of(kind: Erasure.Kind) -> pl.Expr:
        own = found.filter(kind=kind.value)
        return ids[kind].replace_strict(own["pseudonym"], own["time"], default=None, return_dtype=TIME)

    shopper, visitor, line = map(time_of, ids)
    happened, anonymous = pl.col("time"), pl.col("shopper") == pl.col("visitor")
    erased = (happened <= shopper) | (anonymous & (happened <= visitor)) | ((happened - line).abs() <= SAME_ORDER)
    if "undated" in rows:  # An erased buyer's purchase that is sent again without its time is known by its line.
        erased |= pl.col("undated") & line.is_not_null() & pl.coalesce(shopper, visitor).is_not_null()
    return rows.remove(erased).with_columns(visitor=pl.when(happened <= visitor).then(None).otherwise("visitor"))


def remember_lines(purchases: pl.DataFrame) -> None:
    """Keeps these lines of numbered orders from being stored again, under any shopper id."""
    _remember(Erasure.Kind.LINE, dict(purchases.select(_LINE, "time").drop_nulls().rows()))


def _wait_for_imports() -> None:
    """An import that is running has read the erasures already, and would store what this one deletes."""
    for _ in range(ATTEMPTS - 1):
        with suppress(Conflict):
            return hold_unless_importing(Lock.ERASING)
        sleep(0.7)
    return hold_unless_importing(Lock.ERASING)


def _delete(events: QuerySet[Event], browsers: set[int]) -> int:
    """Also deletes any report of the same orders as a guest's."""
    lines = read_rows(events.filter(purchase=True), *LINE)
    _remember(Erasure.Kind.VISITOR, dict.fromkeys(browsers, _until(events)))
    remember_lines(lines)
    of_browsers = [model._default_manager.filter(Q(visitor__in=browsers)) for model in OfVisitor.__subclasses__()]
    deleted = sum(rows.delete()[0] for rows in [events, *of_browsers])
    copies = stored_lines(lines["order"]).join(lines, on=["order", "product_id"], suffix="_erased")
    close = (pl.col("time") - pl.col("time_erased")).abs() <= SAME_ORDER
    copies = copies.filter(close, pl.col("shopper") == pl.col("visitor"))
    return deleted + delete(Event, copies.with_columns(purchase=True).select(KEY))


def _until(events: QuerySet[Event]) -> datetime:
    """The time up to which an erasure reaches. That is now, unless a source with a wrong clock dated events later."""
    return max(timezone.now(), events.aggregate(newest=Max("time"))["newest"] or timezone.now())


def _remember(kind: str, times: dict[int, datetime]) -> None:
    erasures = [Erasure(kind=kind, pseudonym=pseudonym, time=time) for pseudonym, time in times.items()]
    key = ["pseudonym", "kind"]
    Erasure.objects.bulk_create(erasures, FEW_ROWS, update_conflicts=True, unique_fields=key, update_fields=["time"])


def _values(rows: QuerySet[Event] | QuerySet[Checkout], column: str) -> set[int]:
    return set(rows.exclude(**{column: None}).values_list(column, flat=True).distinct())
