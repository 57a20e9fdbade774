"""Finds the products of a file's views and purchases, and stores them under pseudonyms."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import timedelta
from pathlib import Path

import polars as pl
from django.utils import timezone

from apps.activity import orders
from apps.activity.frames import AMOUNTS, KEY, TIME, pseudonymised, pseudonyms_of
from apps.activity.models import Event
from apps.activity.storing import Origin, store
from apps.core.models import Shop
from apps.exchange.batch import Batch
from apps.exchange.report import FileReport
from apps.exchange.stand_ins import FilePseudonyms
from apps.exchange.storing.merging import analyze
from apps.exchange.storing.order_lines import resolve_lines
from apps.exchange.storing.skus import Skus

RANGES = 32
VOID = "cancelled, refunded, failed or for testing"


def store_events(events: pl.DataFrame, batch: Batch, skus: Skus, report: FileReport) -> None:
    real, void = _real_and_void(events, skus, report)
    origin = Origin.ANALYTICS if batch.second_hand else Origin.FILE
    if batch.cancelled_orders is not None:
        cancelled = pseudonyms_of(batch.cancelled_orders, FilePseudonyms(Shop.get().shopper_key).order)
        report.count("events", removed=orders.cancel(cancelled, void))
        origin = Origin.ORDER_EXPORT
    report.count("events", **store(real, origin))
    report.count("events", removed=orders.withdraw(void, only_analytics=batch.second_hand))
    analyze(Event, report.counts["events"]["added"])


def store_long_log(
    pieces: Iterable[pl.DataFrame], skus: Skus, report: FileReport, progress: Callable[[float], None]
) -> None:
    """The rows are sorted on disk, in ranges of shoppers: an index fills several times faster in its own order."""
    with tempfile.TemporaryDirectory() as scratch:
        ranges: dict[int, list[Path]] = defaultdict(list)
        voids = []
        for place, events in enumerate(pieces):
            rows, void = _real_and_void(events, skus, report)
            voids.append(void)
            for (first,), some in rows.group_by(first=pl.col("shopper") // (2**64 // RANGES)):
                ranges[first].append(Path(scratch, f"{place} {first}"))
                some.write_ipc(ranges[first][-1])
        for done, first in enumerate(sorted(ranges)):
            progress(done / len(ranges))
            report.count("events", **store(pl.concat(map(pl.read_ipc, ranges[first])), Origin.PART))
            if done == 0:  # Without statistics, Postgres would read the whole table to find each later range's orders.
                analyze(Event, report.counts["events"]["added"])
    report.count("events", removed=sum(map(orders.withdraw, voids)))
    analyze(Event, report.counts["events"]["added"] if ranges else 0)


def _real_and_void(events: pl.DataFrame, skus: Skus, report: FileReport) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Splits off the lines of orders that came to nothing. One that names no product stands for its whole order."""
    void, events = events.filter("void"), events.remove("void")
    report.count("events", **{VOID: len(void)})
    whole = (pl.col("sku") == "") & (pl.col("name") == "" if "name" in void else True)
    # Nothing is stored for a product that cannot be found, so those rows need no mending.
    lines = _resolved(void.remove(whole), skus, FileReport(report.name)) if len(void) else void.clear()
    void = pl.concat([lines, void.filter(whole).with_columns(product_id=pl.lit(None, pl.Int64))], how="diagonal")
    void = pseudonymised(void, FilePseudonyms(Shop.get().shopper_key)).select(*KEY, "order").cast({"time": TIME})
    real = _as_numbers(events, skus, report)
    if len(void):  # The same file may have an order both as it was placed and as it ended.
        real = real.join(void, on=["order", "shopper", "product_id"], how="anti")
        real = real.join(void.filter(pl.col("product_id").is_null()), on=["order", "shopper"], how="anti")
    return real, void


def _resolved(events: pl.DataFrame, skus: Skus, report: FileReport) -> pl.DataFrame:
    if "name" in events:
        return resolve_lines(events, skus, report)
    return skus.resolve(events, "sku", "product_id", report)


def _as_numbers(events: pl.DataFrame, skus: Skus, report: FileReport) -> pl.DataFrame:
    # Time windows count back from the newest event, so one mistyped year would empty them.
    events = report.refuse(events, pl.col("time") > timezone.now() + timedelta(days=2), "the time is in the future.")
    events = report.refuse(events, pl.all_horizontal(pl.col("shopper", "visitor", "order") == ""), "shopper is empty.")
    if "quantity" in events:
        events = report.refuse(events, pl.col("quantity") <= 0, "the quantity is not above zero.")
    rows = pseudonymised(_resolved(events, skus, report), FilePseudonyms(Shop.get().shopper_key)).cast({"time": TIME})
    amounts = [pl.col(name) for name in AMOUNTS if name in rows]
    variant = [pl.struct("sku", *{"name"}.intersection(rows.columns)).hash().alias("variant")] if amounts else []
    return rows.select(*KEY, "order", "visitor", *amounts, *variant)
