"""Imports what a URL holds, on a schedule."""

import tempfile
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from apps.core.errors import Refused
from apps.core.models import Shop
from apps.exchange import limits
from apps.exchange.fetching import fetch
from apps.exchange.importing import import_files
from apps.exchange.models import Feed
from apps.exchange.report import Progress, Report
from apps.jobs.models import Pulse


def claim_due() -> list[Feed]:
    """Marks them as tried, so that each is claimed once, even by several servers."""
    now = timezone.now()
    due = (feed for feed in Feed.objects.all() if not feed.tried or now - feed.tried >= timedelta(hours=feed.hours))
    return [feed for feed in due if Feed.objects.filter(pk=feed.pk, tried=feed.tried).update(tried=now)]


def import_feed(feed: Feed, progress: Progress) -> Report:
    row = Feed.objects.filter(pk=feed.pk)
    try:
        report = _import(feed, progress)
    except Refused as refusal:
        row.update(tried=timezone.now(), error=str(refusal))
        raise
    row.update(tried=timezone.now(), succeeded=timezone.now(), error="")
    Pulse.mark(_pulse(feed), within=2 * timedelta(hours=feed.hours))
    return report


@transaction.atomic
def remove(feed: Feed) -> None:
    Pulse.objects.filter(name=_pulse(feed)).delete()
    feed.delete()


def _pulse(feed: Feed) -> str:
    return f"Feed {feed.pk} from {feed}"


def download(feed: Feed, progress: Progress) -> bytes:
    progress(0, f"Fetching from {feed}")
    try:
        private = Shop.get().private_addresses
        return fetch(feed.url, private_addresses=private, most_bytes=limits.FILE_BYTES, most_seconds=900)
    except Refused as fault:
        raise Refused(f"The feed at {feed} {fault}.") from fault


def _import(feed: Feed, progress: Progress) -> Report:
    data = download(feed, progress)
    with tempfile.TemporaryDirectory() as folder, transaction.atomic():
        path = Path(folder, "The feed")
        path.write_bytes(data)
        report = import_files([path], full=feed.full, progress=progress)
        if feed.full and report.much_is_absent:
            raise Refused(
                f"The feed at {feed} lacks {len(report.absent):,} of {report.listed:,} products, so nothing was "
                "imported. If that is right, drop its file on the import screen and delist them there."
            )
    return report
