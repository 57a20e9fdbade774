"""Whether the installation is well, for the status page and for monitoring."""

import shutil
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.core.files.storage import default_storage
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.timesince import timesince

from apps.activity import quotas
from apps.catalog.models import Product
from apps.core.errors import StorageFailed
from apps.core.models import Shop
from apps.exchange.models import Feed
from apps.jobs.kinds import kind_named
from apps.jobs.models import Job, Pulse
from apps.recommend.engine import engine
from apps.releases import fetching
from apps.releases.models import Release

STALE_WITH_DAILY_REFRESH, STALE_WITHOUT = timedelta(days=2), timedelta(days=30)
WORKER_PATIENCE = timedelta(minutes=2)
LEAST_FREE_BYTES = 2 * 1024**3


class Finding(NamedTuple):
    subject: str
    fine: bool
    sentence: str


def findings() -> list[Finding]:
    feeds, pulses = Feed.objects.order_by("id"), Pulse.objects.order_by("name")
    incoming = [*map(_feed, feeds), *map(_pulse, pulses), *_addresses()]
    return [_release(), _workers(), _failures(), *incoming, _disk(), *_bucket()]


def _release() -> Finding:
    live, serving = Release.objects.filter(state=Release.State.LIVE).first(), engine().release
    if live is None:
        return Finding("Release", False, "None is live yet. Import products, then refresh.")
    if serving is None or serving.id != live.pk:
        instead = f"release {serving.id}" if serving else "the fallback"
        if fetching.is_coming(live):
            return Finding("Release", False, f"{live} is being fetched from the bucket, and {instead} answers.")
        return Finding("Release", False, f"{live} cannot be read, so {instead} answers. Refresh to make a new one.")
    stale = timezone.now() - live.created > (STALE_WITH_DAILY_REFRESH if Shop.get().daily_refresh else STALE_WITHOUT)
    advice = " See whether a newer one waits, or refresh." if stale else ""
    return Finding("Release", not stale, f"{live} is live, and was made {timesince(live.created)} ago.{advice}")


def _workers() -> Finding:
    running = Job.objects.filter(state=Job.State.RUNNING, by_command=False, heard__gt=timezone.now() - WORKER_PATIENCE)
    busy = {kind_named(job.kind).queue for job in running}
    waiting = Job.objects.filter(state=Job.State.WAITING, created__lt=timezone.now() - WORKER_PATIENCE)
    for job in waiting.order_by("id"):
        if kind_named(job.kind).queue not in busy:
            return Finding("Workers", False, f"No worker has taken {job} in {timesince(job.created)}. See the log.")
    return Finding("Workers", True, "No job is waiting for a silent worker.")


def _failures() -> Finding:
    recent = Job.objects.filter(finished__gt=timezone.now() - timedelta(days=7), state__in=["done", "failed"])
    failed = [job for job in recent.order_by("kind", "-finished").distinct("kind") if job.state == Job.State.FAILED]
    sentences = " ".join(f"{job} failed. {job.error}" for job in failed)
    return Finding("Jobs", not failed, sentences or "No kind of job failed when it last ran this week.")


def _feed(feed: Feed) -> Finding:
    subject = f"Feed {feed.pk} from {feed}"
    if feed.succeeded is None:
        return Finding(subject, not feed.error, f"It has not been imported yet. {feed.error}")
    fine = not feed.error and timezone.now() - feed.succeeded < timedelta(hours=2 * feed.hours)
    return Finding(subject, fine, f"Last imported {timesince(feed.succeeded)} ago. {feed.error}")


def _pulse(pulse: Pulse) -> Finding:
    if pulse.has_stopped:
        return Finding(pulse.name, False, f"Silent for {timesince(pulse.at)}.")
    return Finding(pulse.name, True, f"Last heard at {timezone.localtime(pulse.at):%H:%M %Z on %-d %b}.")


def _addresses() -> list[Finding]:
    """A proxy that hides shoppers' addresses makes them all look like one, whose events then count for little."""
    events, limited = quotas.recent_events()
    if not events:
        return []
    if limited < events / 2:
        return [Finding("Shoppers' addresses", True, "Most of this week's events from pages are within the limits.")]
    sentence = (
        f"{limited / events:.0%} of this week's events from pages came from addresses that passed a daily limit, so "
        "few of them count. Either someone is flooding the shop, or a proxy does not pass shoppers' addresses on."
    )
    return [Finding("Shoppers' addresses", False, sentence)]


def _disk() -> Finding:
    free = shutil.disk_usage(settings.HOME).free
    return Finding("Disk", free > LEAST_FREE_BYTES, f"The data folder has {filesizeformat(free)} free.")


def _bucket() -> list[Finding]:
    """A picture stands for all the files, which a shop that moved to a bucket may have left behind."""
    if not settings.BUCKET:
        return []
    picture = Product.objects.exclude(picture="").order_by("id").values_list("picture", flat=True).first()
    try:
        default_storage.open(picture or "none").close()
    except StorageFailed as error:
        return [Finding("Bucket", False, str(error))]
    except FileNotFoundError:
        if picture:
            return [Finding("Bucket", False, f"{settings.BUCKET} lacks the shop's pictures. Copy them into it.")]
    return [Finding("Bucket", True, f"{settings.BUCKET} answers.")]
