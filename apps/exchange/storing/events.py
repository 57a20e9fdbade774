"""Stores views and purchases, with pseudonyms in place of the shop's ids."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import polars as pl
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from apps.activity.models import Event
from apps.activity.pseudonyms import Pseudonym, order_pseudonyms, pseudonyms
from apps.core.bulk import copy_into
from apps.core.models import Shop
from apps.exchange.batch import Batch
from apps.exchange.report import FileReport
from apps.exchange.storing.echoes import delete_echoes, without_echoes
from apps.exchange.storing.merging import analyze, delete, staged
from apps.exchange.storing.order_lines import resolve_lines
from apps.exchange.storing.skus import Skus

KEY = ["shopper", "time", "product_id", "purchase"]
RANGES = 32
TABLE = Event._meta.db_table
OTHER_VERSION = 'old."order" = new."order" AND (old.shopper, old.time) <> (new.shopper, new.time)'


def store_events(events: pl.DataFrame, batch: Batch, skus: Skus, report: FileReport) -> None:
    rows = _distinct(_as_numbers(events, skus, report), report)
    if batch.cancelled_orders is not None:
        cancelled = _hidden(batch.cancelled_orders, order_pseudonyms(Shop.get().shopper_key))
        report.count("events", removed=delete(Event, cancelled.to_frame("order")))
        rows = _replacing_other_versions(rows)
    if batch.second_hand:
        added = _insert(without_echoes(_without_known_orders(rows)).with_columns(second_hand=True))
    else:
        report.count("events", removed=delete_echoes(rows))
        added = _insert(rows)
    analyze(Event, added)
    report.count("events", added=added, unchanged=len(rows) - added)


def store_long_log(
    pieces: Iterable[pl.DataFrame], skus: Skus, report: FileReport, progress: Callable[[float], None]
) -> None:
    """The rows are sorted on disk, in ranges of shoppers: an index fills several times faster in its own order."""
    with tempfile.TemporaryDirectory() as scratch:
        ranges: dict[int, list[Path]] = defaultdict(list)
        for place, events in enumerate(pieces):
            rows = _as_numbers(events, skus, report)
            for (first,), some in rows.group_by(first=pl.col("shopper") // (2**64 // RANGES)):
                ranges[first].append(Path(scratch, f"{place} {first}"))
                some.write_ipc(ranges[first][-1])
        has_analytics = Event.objects.filter(purchase=True, second_hand=True).exists()
        for done, first in enumerate(sorted(ranges)):
            progress(done / len(ranges))
            rows = _distinct(pl.concat(map(pl.read_ipc, ranges[first])), report)
            if has_analytics:
                report.count("events", removed=delete_echoes(rows))
            added = _insert(rows)
            report.count("events", added=added, unchanged=len(rows) - added)
    analyze(Event, report.counts["events"]["added"] if ranges else 0)


def _as_numbers(events: pl.DataFrame, skus: Skus, report: FileReport) -> pl.DataFrame:
    # Time windows count back from the newest event, so one mistyped year would empty them.
    events = report.refuse(events, pl.col("time") > timezone.now() + timedelta(days=2), "the time is in the future.")
    guest = pl.when(pl.col("order") != "").then("order " + pl.col("order"))
    shopper = pl.coalesce(pl.col("shopper").replace("", None), pl.col("visitor").replace("", None), guest)
    events = report.refuse(events.with_columns(shopper=shopper), pl.col("shopper").is_null(), "shopper is empty.")
    if "name" in events:
        events = resolve_lines(events, skus, report)
    else:
        events = skus.resolve(events, "sku", "product_id", report)
    key = Shop.get().shopper_key
    pseudonym, of_order = pseudonyms(key), order_pseudonyms(key)
    hidden = [_hidden(events[column], pseudonym) for column in ("shopper", "visitor")]
    return events.select("time", "product_id", "purchase", _hidden(events["order"], of_order), *hidden)


def _distinct(rows: pl.DataFrame, report: FileReport) -> pl.DataFrame:
    """In the order of the key."""
    firsts = rows.sort(KEY).filter(pl.any_horizontal(pl.col(KEY).ne_missing(pl.col(KEY).shift())))
    report.count("events", added=0, unchanged=0, repeated=len(rows) - len(firsts))
    return firsts


def _replacing_other_versions(lines: pl.DataFrame) -> pl.DataFrame:
    """An order that analytics or the storefront reported, or whose email has changed since, is still one order.

    It keeps the visitor that it had, by which it is credited to a click.
    """
    with staged(Event, _versions(lines)) as cursor:
        cursor.execute(
            f'WITH gone AS (DELETE FROM {TABLE} old USING incoming new WHERE {OTHER_VERSION} RETURNING old."order", '
            'old.visitor) SELECT "order", min(visitor) FROM gone WHERE visitor IS NOT NULL GROUP BY "order"'
        )
        visitors = dict(cursor.fetchall())
    earlier = pl.col("order").replace_strict(visitors, default=None, return_dtype=pl.Int64)
    return lines.with_columns(visitor=pl.coalesce("visitor", earlier))


def _without_known_orders(rows: pl.DataFrame) -> pl.DataFrame:
    """Analytics also report an order again each time that its last page is loaded."""
    firsts = _versions(rows).sort("time", "shopper").unique("order", keep="first")
    with staged(Event, firsts) as cursor:
        cursor.execute(f'SELECT DISTINCT new."order" FROM incoming new JOIN {TABLE} old ON {OTHER_VERSION}')
        known = pl.Series([order for (order,) in cursor.fetchall()], dtype=pl.Int64)
    lines = rows.join(firsts.remove(pl.col("order").is_in(known.implode())), on=firsts.columns, how="semi")
    return pl.concat([rows.filter(pl.col("order").is_null()), lines])


def _versions(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select("order", "shopper", "time").drop_nulls("order").unique()


def _insert(rows: pl.DataFrame) -> int:
    """A plain COPY is much the fastest, and works unless some of the rows are there already."""
    with suppress(IntegrityError), transaction.atomic(), connection.wrap_database_errors:
        copy_into(TABLE, rows)
        return len(rows)
    columns = ", ".join(f'"{name}"' for name in rows.columns)
    with staged(Event, rows) as cursor:
        cursor.execute(f"INSERT INTO {TABLE} ({columns}) SELECT {columns} FROM incoming ON CONFLICT DO NOTHING")
        return int(cursor.rowcount)


def _hidden(names: pl.Series, pseudonym: Pseudonym) -> pl.Series:
    distinct = names.filter(names != "").unique()
    numbers = pl.Series(map(pseudonym, distinct.to_list()), dtype=pl.Int64)
    return names.replace_strict(distinct, numbers, default=None, return_dtype=pl.Int64)
