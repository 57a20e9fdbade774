"""Imports what a URL holds, on a schedule."""

import re
import tempfile
from datetime import timedelta
from functools import partial
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from apps.core.errors import Refused
from apps.core.models import Shop
from apps.exchange import archives, delimited, files, limits
from apps.exchange.fetching import fetch
from apps.exchange.importing import import_files
from apps.exchange.models import Feed
from apps.exchange.recognition import UnknownColumns
from apps.exchange.report import Progress, Report
from apps.exchange.storing import feed_products

# A feed that lacks this many of its last products may be cut short. One alone has more probably been removed.
LAST_PRODUCTS = 2
FILE_NAME = "The feed"


class EndsEarly(Refused):
    """The feed may have been cut short. The next download is believed if it ends with the same products."""

    def __init__(self, feed: Feed, last_skus: list[str]) -> None:
        super().__init__(
            f"The feed at {feed} ends earlier than expected and may be cut short, so nothing was imported. "
            "If it ends at the same product when it is next fetched, it will be imported."
        )
        self.last_skus = last_skus


def claim_due() -> list[Feed]:
    """Marks them as tried, so that each is claimed once, even by several servers."""
    now = timezone.now()
    due = (feed for feed in Feed.objects.all() if not feed.tried or now - feed.tried >= timedelta(hours=feed.hours))
    return [feed for feed in due if Feed.objects.filter(pk=feed.pk, tried=feed.tried).update(tried=now)]


def import_feed(feed: Feed, progress: Progress, *, while_fetching: Progress | None = None) -> Report:
    """`while_fetching` takes the place of `progress` during the download."""
    row = Feed.objects.filter(pk=feed.pk)
    try:
        report = _import(feed, download(feed, while_fetching or progress), progress)
    except Refused as refusal:
        error = f"{refusal.cause} Use “Preview and match”." if isinstance(refusal, UnknownColumns) else str(refusal)
        row.update(tried=timezone.now(), error=error)
        if isinstance(refusal, EndsEarly):
            row.update(suspect_skus=refusal.last_skus)
        raise
    row.update(tried=timezone.now(), succeeded=timezone.now(), error="")
    return report


def download(feed: Feed, progress: Progress) -> bytes:
    """Calls `progress` several times a second, so that the job can be cancelled however slow the server is."""
    waiting = partial(progress, 0, f"Fetching from {feed}")
    waiting()
    try:
        private = Shop.get().private_addresses
        return fetch(
            feed.url, private_addresses=private, most_bytes=limits.FILE_BYTES, most_seconds=900, meanwhile=waiting
        )
    except Refused as fault:
        raise Refused(f"The feed at {feed} {fault}.") from fault


def check_ending(feed: Feed, data: bytes) -> bool | None:
    """Refuses a download that lacks the feed's usual last line break, and returns whether it has one."""
    line_break = _ends_with_line_break(data)
    if line_break is False and feed.ends_with_line_break:
        raise _cut_off(feed)
    return line_break


def refuse_cut_row(feed: Feed, report: Report) -> None:
    if any(delimited.CUT_OFF in file.refused["detail"].to_list() for file in report.files):
        raise _cut_off(feed)


def _import(feed: Feed, data: bytes, progress: Progress) -> Report:
    with tempfile.TemporaryDirectory() as folder, transaction.atomic():
        if not (row := Feed.objects.filter(pk=feed.pk)).exists():
            raise Refused("That feed has been removed.")
        feed, path = row.get(), Path(folder, FILE_NAME)
        line_break = check_ending(feed, data)
        path.write_bytes(data)
        report = import_files([path], progress=progress)
        refuse_cut_row(feed, report)
        suspect = _may_be_cut(feed, report, line_break=line_break)
        last_skus = report.skus[-LAST_PRODUCTS:]
        if suspect and last_skus != feed.suspect_skus:
            raise EndsEarly(feed, last_skus)
        feed_products.settle(feed, report.skus, report)
        row.update(last_skus=last_skus, suspect_skus=None, ends_with_line_break=bool(line_break))
    return report


def _may_be_cut(feed: Feed, report: Report, *, line_break: bool | None) -> bool:
    """Whether the feed shows signs of a cut that would do harm: one inside its last cell, or one that would delist."""
    if line_break is None or not report.skus or (line_break and not feed.full):
        return False
    if feed.last_skus:
        return len(feed.last_skus) == LAST_PRODUCTS and set(feed.last_skus).isdisjoint(report.skus)
    # There is no earlier download to compare with, so the catalog stands in for it.
    file = report.files[0]
    last_row_changed = file.last_row in file.outcomes.filter(outcome="changed")["row"].to_list()
    return not line_break and last_row_changed and bool(report.absent)


def _ends_with_line_break(data: bytes) -> bool | None:
    """None for a format that marks its own end: XML, a JSON array, Parquet, a workbook or a zip."""
    if data.startswith(files.GZIP):
        with files.read_faults(Path(FILE_NAME)):
            data = archives.gunzipped(FILE_NAME, data, limits.FILE_BYTES)
    if not data or data.startswith((*files.WORKBOOK, files.PARQUET)) or re.match(rb"(\xef\xbb\xbf)?\s*[<\[]", data):
        return None
    return data.rstrip(b"\0 ").endswith((b"\n", b"\r"))


def _cut_off(feed: Feed) -> Refused:
    return Refused(
        f"The feed at {feed} ends in the middle of a row, so nothing was imported. "
        "If the feed is whole, make it end with a line break."
    )
