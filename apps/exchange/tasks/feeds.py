from datetime import timedelta

from django.db import transaction
from django.urls import reverse

from apps.core.errors import Refused
from apps.exchange import feeds, remote_pictures
from apps.exchange.models import Feed
from apps.jobs.kinds import Result, chore, job
from apps.jobs.progress import Progress
from apps.jobs.queue import enqueue


@job("import-feed", title="Import a feed")
def import_feed(progress: Progress, feed: int) -> Result:
    if not (found := Feed.objects.filter(pk=feed).first()):
        raise Refused("That feed has been removed.")
    report = feeds.import_feed(found, progress)
    if remote_pictures.waiting().exists():
        enqueue("fetch-pictures")
    return {"summary": report.summary, "url": reverse("import")}


@chore(every=timedelta(minutes=1))
def fetch_due_feeds() -> None:
    with transaction.atomic():
        for feed in feeds.claim_due():
            enqueue("import-feed", feed=feed.pk)
