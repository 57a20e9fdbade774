"""What stored shoppers viewed lately and ever bought, on their own account and in the browsers they ordered from."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple
from weakref import WeakSet

from django.db import connection

from apps.activity.pseudonyms import pseudonyms
from apps.core.models import Shop
from ml.source import VIEW_DAYS, VIEWS

SAME_VIEW = timedelta(minutes=1)  # The widget and analytics may each report one view, under their own visitor ids.

# A period is the time for which the events under one pseudonym belong to the shopper. See `Checkout`.
# Recent views count back from the shopper's newest event, and not from the clock, so that an old export works.
# A product was bought again if it is in two numbered orders. Where a line has no number, the two must be a day apart.
_HISTORIES = f"""
    SELECT found.* FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted (shopper, place), LATERAL (
        WITH period AS (
            SELECT wanted.shopper AS owner, '-infinity'::timestamptz AS since, 'infinity'::timestamptz AS until
            UNION
            SELECT visitor, coalesce(since, '-infinity'), CASE WHEN last THEN 'infinity' ELSE own.time END
            FROM activity_checkout own, LATERAL (
                SELECT max(time) FILTER (WHERE time < own.time) AS since, max(time) = own.time AS last
                FROM activity_checkout WHERE visitor = own.visitor
            ) others
            WHERE own.shopper = wanted.shopper
        ), event AS (
            SELECT owner, time, product_id, purchase, "order" FROM period, LATERAL (
                (SELECT time, product_id, purchase, "order" FROM activity_event
                WHERE shopper = owner AND time > since AND time <= until AND purchase)
                UNION ALL
                (SELECT time, product_id, purchase, "order" FROM activity_event
                WHERE shopper = owner AND time > since AND time <= until AND NOT purchase
                ORDER BY time DESC, product_id DESC LIMIT {VIEWS})
            ) own
        ), view AS (
            SELECT time, product_id, lag(product_id) OVER earlier = product_id AND lag(owner) OVER earlier <> owner
                AND time - lag(time) OVER earlier <= interval '{SAME_VIEW.seconds} seconds' AS repeated
            FROM event WHERE NOT purchase AND time >= (SELECT max(time) FROM event) - interval '{VIEW_DAYS} days'
            WINDOW earlier AS (ORDER BY time, product_id)
        ), bought AS (
            SELECT product_id, max(time) AS time, min("order") < max("order")
                OR count("order") < count(*) AND max(time) - min(time) >= interval '1 day' AS again
            FROM event WHERE purchase GROUP BY product_id
        )
        SELECT
            ARRAY(SELECT product_id FROM view WHERE repeated IS NOT TRUE ORDER BY time DESC, 1 DESC LIMIT {VIEWS}),
            ARRAY(SELECT product_id FROM bought ORDER BY time, product_id),
            ARRAY(SELECT product_id FROM bought WHERE again ORDER BY time, product_id)
    ) found
    ORDER BY place
"""
_prepared: WeakSet[object] = WeakSet()


class History(NamedTuple):
    """Product ids, oldest first."""

    viewed_ids: list[int]
    bought_ids: list[int]  # each once
    rebought_ids: list[int]  # those that were in several orders


NO_HISTORY = History([], [], [])


def histories(shopper_names: Iterable[str], *, shopper_key: str | None = None) -> dict[str, History]:
    """A history for every name; an unknown shopper's is empty. With the shop's key at hand it is one query."""
    names = list(dict.fromkeys(shopper_names))
    shoppers = [*map(pseudonyms(shopper_key or Shop.get().shopper_key).shopper, names)]
    with connection.cursor() as cursor:
        if connection.connection not in _prepared:  # Planning this query takes longer than running it.
            cursor.execute(f"PREPARE histories AS {_HISTORIES}")
            _prepared.add(connection.connection)
        cursor.execute("EXECUTE histories(%s::bigint[])", [shoppers])
        return {name: History(viewed[::-1], *bought) for name, (viewed, *bought) in zip(names, cursor, strict=True)}
