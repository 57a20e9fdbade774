"""Stores the events of an API call."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import polars as pl
from django.db import connection, transaction
from django.utils import timezone
from psycopg2.extras import execute_values

from apps.activity.erasing import any_erased
from apps.activity.frames import TIME
from apps.activity.pseudonyms import pseudonyms
from apps.activity.storing import Origin, store
from apps.core.locks import Lock, share_until_commit

_VIEWS = """
    INSERT INTO activity_event (shopper, time, product_id, purchase, "order", visitor, address_group) VALUES %s
    ON CONFLICT DO NOTHING
"""
_SCHEMA: dict[str, Any] = (
    {"shopper": pl.Int64, "time": TIME, "product_id": pl.Int64, "purchase": pl.Boolean}
    | {"order": pl.Int64, "visitor": pl.Int64, "address_group": pl.Int16}
    | {"variant": pl.String, "quantity": pl.Float64, "price": pl.Float64, "undated": pl.Boolean}
)


class NewEvent(NamedTuple):
    """One event as the API was told it, with the shop's ids. An event without a time happens now."""

    product_id: int
    purchase: bool
    time: datetime | None = None
    shopper: str = ""
    visitor: str = ""
    order: str = ""
    variant: str = ""  # the SKU as it was sent, which tells two sizes of one product from a repeated line
    quantity: float | None = None
    price: float | None = None


@transaction.atomic(savepoint=False)
def record(events: Sequence[NewEvent], *, shopper_key: str, address_group: int | None = None) -> None:
    """Each event names a shopper or a visitor. `address_group` is given if a page sent them."""
    names, now, rows, ids = pseudonyms(shopper_key), timezone.now(), [], set()
    for place, one in enumerate(events):
        shopper = names.shopper(one.shopper) if one.shopper else names.visitor(one.visitor)
        visitor = names.visitor(one.visitor) if one.visitor else None
        order = names.order(one.order) if one.order else None
        time = one.time or now + timedelta(microseconds=place)  # This keeps the events in the order of the call.
        amounts = one.variant, one.quantity, one.price
        rows.append(
            (shopper, time, one.product_id, one.purchase, order, visitor, address_group, *amounts, not one.time)
        )
        ids |= {shopper, visitor or shopper}
    if address_group is None:
        share_until_commit(Lock.ERASING)
    if any(one.purchase for one in events) or any_erased(ids):
        store(pl.DataFrame(rows, _SCHEMA, orient="row"), Origin.PART)
    else:  # The usual call has nothing to reconcile, and is several times faster without a frame.
        with connection.cursor() as cursor:
            # The rows go in the key's order, or two calls that overlap could deadlock.
            execute_values(cursor, _VIEWS, sorted((row[:7] for row in rows), key=lambda row: row[:3]), page_size=5000)
