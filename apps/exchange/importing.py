"""One import: read every file, then store them all or none."""

import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path

import polars as pl
from django.db import transaction
from django.utils import timezone

from apps.core.changes import announce
from apps.core.errors import Refused
from apps.core.locks import Lock, hold_until_commit
from apps.core.models import Topic
from apps.exchange.batch import Batch
from apps.exchange.pictures import IS_URL, with_pictures
from apps.exchange.reading import Source, events_in, sources_in
from apps.exchange.report import FileReport, Progress, Report, unwatched
from apps.exchange.storing import delisting, fees
from apps.exchange.storing.events import store_events, store_long_log
from apps.exchange.storing.links import store_addons, store_collections, store_pairs
from apps.exchange.storing.listings import store_listings
from apps.exchange.storing.products import store_products, without_unpublished_copies
from apps.exchange.storing.renaming import follow_renames
from apps.exchange.storing.skus import Skus
from apps.exchange.storing.stock import store_stock


def import_files(
    paths: Iterable[Path],
    *,
    dry_run: bool = False,
    full: bool = False,
    skip: Collection[str] = (),
    progress: Progress = unwatched,
) -> Report:
    """Raises Refused, with nothing stored, at a fault that is not one row's alone."""
    return run_import(paths, Report(dry_run, skip), full=full, progress=progress)


def run_import(paths: Iterable[Path], report: Report, *, full: bool, progress: Progress) -> Report:
    """Fills in the caller's report, so that it shows which tables were met even if the import is refused."""
    with tempfile.TemporaryDirectory() as scratch, transaction.atomic():
        sources: list[Source] = []
        for place, path in enumerate(paths):
            sources += sources_in(Path(path), Path(scratch, str(place)), report, progress)
        if unknown := set(report.skip) - set(report.skipped):
            raise Refused(f"There is no file or sheet called “{min(unknown)}” to skip.")
        if not sources and report.skipped:
            raise Refused("There is nothing left to import, as everything is skipped or passed over.")
        if not sources:
            raise Refused("There is no file to import there: GoesWith reads CSV files, spreadsheets and product feeds.")
        # Products come first, and the shop's own export of orders has the last word.
        sources.sort(key=lambda source: (source.batch.products is None, source.batch.cancelled_orders is not None))
        report.files = [source.report for source in sources]
        if any(source.batch.events is None and not source.long_log for source in sources):
            hold_until_commit(Lock.CATALOG)
        changed = _store(sources, report, progress, full=full)
        if report.dry_run:
            transaction.set_rollback(True)
        else:
            announce_changes(report, changed)
    return report


def store_catalog(source: Source, named: pl.Series, *, dry_run: bool = False) -> list[int]:
    """Stores a source's products, and returns the ids of those that it changed. The caller holds Lock.CATALOG.

    `named` has the SKUs of all the products that come with these.
    """
    if (products := source.batch.products) is None:
        return []
    products = follow_renames(without_unpublished_copies(products, source.report), source.batch, named, source.report)
    if "image" in products:
        products = with_pictures(products, source.folder, source.report, dry_run=dry_run)
    changed = store_products(products.drop(fees.HINTS, strict=False), source.batch, source.report)
    fees.hide_fees(products, source.report)
    return changed


def announce_changes(report: Report, changed: list[int]) -> None:
    def touched(*things: str) -> bool:
        return any(report.total(each, outcome) for each in things for outcome in ("added", "changed", "removed"))

    reshaped = any(report.total("products", how) for how in ("added", "renamed")) or touched("variants", "categories")
    if reshaped or (report.delisted and report.absent):
        announce(Topic.CATALOG)
    elif changed:
        announce(Topic.CATALOG, products=changed)
    for topic, things in ((Topic.RULES, ["category pairs"]), (Topic.CURATION, ["pins", "hides"])):
        if touched(*things):
            announce(topic)


def _store(sources: list[Source], report: Report, progress: Progress, *, full: bool) -> list[int]:
    changed, named = [], _named_in(sources)
    listed = delisting.listed_products()
    for place, source in enumerate(sources):
        if (products := source.batch.products) is not None:
            progress(0.2 + 0.4 * place / len(sources), f"Storing the products of {source.report.name}")
            changed += store_catalog(source, named, dry_run=report.dry_run)
            report.has_picture_urls |= "image" in products and products["image"].str.contains(IS_URL).any()
    delisting.settle_absent(named, listed, report, full=full)
    skus, began = Skus(), timezone.now()
    for place, source in enumerate(sources):

        def storing(share: float, place: int = place) -> None:
            progress(0.6 + 0.4 * (place + share) / len(sources), f"Storing {sources[place].report.name}")

        storing(0)
        if source.long_log:
            pieces = events_in(source.long_log, source.report, lambda share: storing(share / 2))
            store_long_log(pieces, skus, source.report, lambda share: storing((1 + share) / 2))
        if source.batch.stock is not None:
            changed += store_stock(source.batch.stock, source.report)
        if source.batch.listings is not None:
            store_listings(source.batch, source.batch.listings, skus, source.report, began)
        _store_the_rest(source.batch, skus, source.report)
        source.report.stop_if_all_refused()
        source.keep_refused_rows()
    return changed


def _named_in(sources: list[Source]) -> pl.Series:
    named = [source.batch.products["sku"] for source in sources if source.batch.products is not None]
    return pl.concat([pl.Series("sku", [], pl.String), *named])


def _store_the_rest(batch: Batch, skus: Skus, report: FileReport) -> None:
    if batch.collections is not None:
        store_collections(batch.collections, skus, report)
    if batch.addons is not None:
        store_addons(batch.addons, skus, report)
    if batch.pairs is not None:
        store_pairs(batch.pairs, report)
    if batch.events is not None:
        store_events(batch.events, batch, skus, report)
