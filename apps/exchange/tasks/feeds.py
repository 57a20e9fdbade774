from datetime import timedelta

from django.db import transaction
from django.urls import reverse

from apps.core.errors import Refused
from apps.exchange import feeds, remote_pictures
from apps.exchange.models import Feed
from apps.jobs.courtesy import Courteous
from apps.jobs.kinds import Result, chore, job, kinds_queued_with
from apps.jobs.progress import Progress
from apps.jobs.queue import enqueue

BACKGROUND = {"import-feed", "fetch-pictures", "prune-views"}  # kinds of job that nobody waits for
PATIENCE = timedelta(seconds=3)  # of a person whose job waits for a download


@job("import-feed", title="Import a feed")
def import_feed(progress: Progress, feed: int) -> Result:
    if not (found := Feed.objects.filter(pk=feed).first()):
        raise Refused("That feed has been removed.")
    urgent = set(kinds_queued_with("import-feed")) - BACKGROUND
    report = feeds.import_feed(found, progress, while_fetching=Courteous(progress, to=urgent, after=PATIENCE))
    if report.total("products", "added") > report.listed:  # The catalog is new, or most of it is.
        enqueue("refresh", author=progress.job.author)
    if remote_pictures.waiting().exists():
        enqueue("fetch-pictures")
    notes = [note for file in report.files for note in file.notes]
    return {"summary": f"{report.summary}. {' '.join(notes)}" if notes else report.summary, "url": reverse("import")}


@chore(every=timedelta(minutes=1))
def fetch_due_feeds() -> None:
    with transaction.atomic():
        for feed in feeds.claim_due():
            enqueue("import-feed", feed=feed.pk)
