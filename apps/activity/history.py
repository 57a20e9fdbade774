"""What stored shoppers viewed lately and ever bought."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import connection

from apps.activity.pseudonyms import pseudonyms
from apps.core.models import Shop
from ml.source import VIEW_DAYS, VIEWS

VIEW_WINDOW = timedelta(VIEW_DAYS)  # back from the shopper's newest event, not the clock, so that an old export works

_HISTORIES = """
    SELECT
        ARRAY(
            SELECT product_id FROM activity_event
            WHERE shopper = wanted.shopper AND NOT purchase
                AND time >= (SELECT max(time) FROM activity_event WHERE shopper = wanted.shopper) - %(window)s
            ORDER BY time DESC, product_id DESC LIMIT %(views)s
        ),
        ARRAY(
            SELECT product_id FROM activity_event WHERE shopper = wanted.shopper AND purchase
            GROUP BY product_id ORDER BY max(time), product_id
        )
    FROM unnest(%(shoppers)s::bigint[]) WITH ORDINALITY AS wanted (shopper, place)
    ORDER BY place
"""


class History(NamedTuple):
    """Product ids, oldest first."""

    viewed_ids: list[int]
    bought_ids: list[int]


def histories(shopper_names: Iterable[str], *, shopper_key: str | None = None) -> dict[str, History]:
    """A history for every name; an unknown shopper's is empty. With the shop's key at hand it is one query."""
    names = list(dict.fromkeys(shopper_names))
    pseudonym = pseudonyms(shopper_key or Shop.get().shopper_key)
    params: dict[str, Any] = {"shoppers": [*map(pseudonym, names)], "window": VIEW_WINDOW, "views": VIEWS}
    with connection.cursor() as cursor:
        cursor.execute(_HISTORIES, params)
        return {name: History(viewed[::-1], bought) for name, (viewed, bought) in zip(names, cursor, strict=True)}
