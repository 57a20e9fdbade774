"""Stores views and purchases so that each counts once, whether they come from files or from the API."""

from collections import Counter
from contextlib import suppress
from enum import Enum, auto

import polars as pl
from django.db import IntegrityError, connection, transaction

from apps.activity import analytics, checkouts, orders
from apps.activity.erasing import ERASED, without_erased
from apps.activity.frames import AMOUNTS, KEY, stored_lines
from apps.activity.models import Event
from apps.core.bulk import FEW_ROWS, as_table, copy_into
from apps.core.locks import Lock, share_until_commit

TABLE = Event._meta.db_table

# A purchase that comes again may bring what the stored one lacks, or a corrected quantity or price.
_STORED = 'old."order", old.visitor, old.quantity, old.price'
_MERGED = """coalesce(old."order", excluded."order"), coalesce(old.visitor, excluded.visitor),
    coalesce(excluded.quantity, old.quantity), coalesce(excluded.price, old.price)"""
_UPDATE = f"""UPDATE SET ("order", visitor, quantity, price) = ({_MERGED})
    WHERE ({_STORED}) IS DISTINCT FROM ({_MERGED})"""


class Origin(Enum):
    FILE = auto()  # a whole native file
    PART = auto()  # an API call or a piece of a long file, beside which there may be other orders still to come
    ORDER_EXPORT = auto()  # a platform's export of whole orders, which replace what is stored of them
    ANALYTICS = auto()  # a report whose orders give way to the shop's own


@transaction.atomic(savepoint=False)
def store(rows: pl.DataFrame, origin: Origin) -> Counter[str]:
    """Stores pseudonymised events, and counts them by outcome. Storing the same events again changes nothing."""
    share_until_commit(Lock.ERASING)
    kept, counts = without_erased(rows), Counter[str]()
    counts[ERASED] = len(rows) - len(kept)
    parts = [kept.remove("purchase").drop("variant", "undated", *AMOUNTS, strict=False)]
    if kept["purchase"].any():
        parts.append(_purchases(kept.filter("purchase"), origin, counts))
    new = pl.concat(parts, how="diagonal").sort(KEY)
    new = new.filter(pl.any_horizontal(pl.col(KEY).ne_missing(pl.col(KEY).shift())))
    counts["added"], counts["changed"] = _insert(new.with_columns(second_hand=origin is Origin.ANALYTICS))
    counts["unchanged"] += len(new) - counts["added"] - counts["changed"]
    counts["repeated"] = len(kept) - counts["added"] - counts["changed"] - counts["unchanged"]
    return counts


def _purchases(purchases: pl.DataFrame, origin: Origin, counts: Counter[str]) -> pl.DataFrame:
    """Reconciles the purchases with what is stored of their orders, and returns the lines to write."""
    absent = [name for name in ("variant", *AMOUNTS) if name not in purchases]
    purchases = purchases.with_columns(pl.lit(None, pl.Float64).alias(name) for name in absent)
    lines = orders.one_line_a_product(purchases)
    if origin is Origin.ANALYTICS:
        unknown = analytics.without_known_orders(lines)
        counts["unchanged"] += len(lines) - len(unknown)
        return unknown
    stored = stored_lines(lines["order"])
    counts["removed"] += analytics.delete_copies(lines, stored, complete=origin is not Origin.PART)
    if len(stored):
        reconcile = orders.replace_other_versions if origin is Origin.ORDER_EXPORT else orders.with_stored_times
        lines = reconcile(lines, stored.remove("second_hand"))
    checkouts.link(lines)
    return lines


def _insert(rows: pl.DataFrame) -> tuple[int, int]:
    """Returns how many rows were added and changed. They go in the key's order, or two calls could deadlock."""
    if len(rows) > FEW_ROWS:  # A plain COPY is much the fastest, and works unless some of the rows are stored already.
        with suppress(IntegrityError), transaction.atomic(), connection.wrap_database_errors:
            copy_into(TABLE, rows)
            return len(rows), 0
    columns, added, changed = ", ".join(f'"{name}"' for name in rows.columns), 0, 0
    for (purchase,), some in sorted(rows.partition_by("purchase", as_dict=True).items()):
        with as_table(Event, some) as (cursor, incoming):
            cursor.execute(
                f"WITH written AS (INSERT INTO {TABLE} AS old ({columns}) SELECT {columns} FROM {incoming} new "
                f"ON CONFLICT ({', '.join(KEY)}) DO {_UPDATE if purchase else 'NOTHING'} RETURNING xmax = 0 AS new) "
                "SELECT count(*) FILTER (WHERE new), count(*) FILTER (WHERE NOT new) FROM written"
            )
            more_added, more_changed = cursor.fetchone()
        added, changed = added + more_added, changed + more_changed
    return added, changed
