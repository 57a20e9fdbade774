"""Erases a shopper or a visitor on request, and keeps later imports from bringing their events back."""

from collections.abc import Collection
from contextlib import suppress
from time import sleep

import polars as pl
from django.db import connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from apps.activity.frames import TIME, read_rows
from apps.activity.models import Checkout, Erasure, Event, OfVisitor
from apps.activity.pseudonyms import pseudonyms
from apps.core.bulk import FEW_ROWS
from apps.core.errors import Conflict
from apps.core.locks import Lock, hold_unless_importing
from apps.core.models import Shop

ERASED = "left out as erased or cancelled earlier"  # the outcome of such an event in an import's report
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
    remember(Erasure.Kind.SHOPPER, {shopper})
    remember(Erasure.Kind.ORDER, _values(checkouts, "order"))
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


def any_erased(ids: Collection[int]) -> bool:
    """Whether any of these pseudonyms was ever erased. Every reported view asks, so the query is written out."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT EXISTS (SELECT FROM activity_erasure WHERE pseudonym = ANY(%s))", [list(ids)])
        return bool(cursor.fetchone()[0])


def without_erased(rows: pl.DataFrame) -> pl.DataFrame:
    """The events that may be stored: those that came after any erasure of their shopper, browser and order."""
    if len(rows) <= FEW_ROWS and not any_erased({one for kind in Erasure.Kind.values for one in rows[kind] if one}):
        return rows
    found = read_rows(Erasure.objects.all(), "pseudonym", "kind", "time")
    if found.is_empty():
        return rows

    def erased_at(kind: str) -> pl.Expr:
        own = found.filter(kind=kind)
        return pl.col(kind).replace_strict(own["pseudonym"], own["time"], default=None, return_dtype=TIME)

    shopper, visitor, order = map(erased_at, Erasure.Kind.values)
    happened, anonymous = pl.col("time"), pl.col("shopper") == pl.col("visitor")
    erased = (happened <= shopper) | (anonymous & (happened <= visitor)) | (happened <= order)
    if "undated" in rows:  # A purchase that is sent again without its time is known by its order alone.
        erased |= pl.col("undated") & order.is_not_null()
    return rows.remove(erased).with_columns(visitor=pl.when(happened <= visitor).then(None).otherwise("visitor"))


def _wait_for_imports() -> None:
    """An import that is running has read the erasures already, and would store what this one deletes."""
    for _ in range(ATTEMPTS - 1):
        with suppress(Conflict):
            return hold_unless_importing(Lock.ERASING)
        sleep(0.7)
    return hold_unless_importing(Lock.ERASING)


def _delete(events: QuerySet[Event], browsers: set[int]) -> int:
    orders = _values(events.filter(purchase=True), "order")
    remember(Erasure.Kind.VISITOR, browsers)
    remember(Erasure.Kind.ORDER, orders)
    guest_copies = Event.objects.filter(purchase=True, order__in=orders, shopper=F("visitor"))
    of_browsers = [model._default_manager.filter(Q(visitor__in=browsers)) for model in OfVisitor.__subclasses__()]
    return sum(rows.delete()[0] for rows in [events, guest_copies, *of_browsers])


def remember(kind: str, erased: set[int]) -> None:
    """Keeps the events that these pseudonyms have had so far from being stored again."""
    erasures = [Erasure(kind=kind, pseudonym=pseudonym, time=timezone.now()) for pseudonym in erased]
    Erasure.objects.bulk_create(
        erasures,
        batch_size=FEW_ROWS,
        update_conflicts=True,
        unique_fields=["pseudonym", "kind"],
        update_fields=["time"],
    )


def _values(rows: QuerySet[Event] | QuerySet[Checkout], column: str) -> set[int]:
    return set(rows.exclude(**{column: None}).values_list(column, flat=True).distinct())
