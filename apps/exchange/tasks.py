from datetime import timedelta

from django.db import transaction
from django.urls import reverse

from apps.core.errors import Refused
from apps.exchange import downloads, feeds, remote_pictures, uploads
from apps.exchange.models import Feed, Upload
from apps.jobs.kinds import Result, chore, job
from apps.jobs.progress import Progress
from apps.jobs.queue import enqueue


@job("preview-upload", title="Preview an import")
def preview_upload(progress: Progress, upload: int) -> Result:
    uploads.preview(_upload(upload), progress)
    return {"url": reverse("upload", args=[upload])}


@job("import-upload", title="Import")
def import_upload(progress: Progress, upload: int, delist: int, pictures: bool) -> Result:
    with transaction.atomic():
        report = uploads.carry_out(_upload(upload), progress, delist=delist)
        if pictures:
            enqueue("fetch-pictures")
        enqueue("refresh", author=progress.job.author)
        return progress.confirm({"summary": report.summary, "url": reverse("upload", args=[upload])})


@job("import-feed", title="Import a feed")
def import_feed(progress: Progress, feed: int) -> Result:
    if not (found := Feed.objects.filter(pk=feed).first()):
        raise Refused("That feed has been removed.")
    report = feeds.import_feed(found, progress)
    if remote_pictures.waiting().exists():
        enqueue("fetch-pictures")
    return {"summary": report.summary, "url": reverse("import")}


@job("fetch-pictures", title="Fetch pictures")
def fetch_pictures(progress: Progress) -> Result:
    summary = remote_pictures.fetch_batch(progress)
    if remote_pictures.waiting().exists():
        enqueue("fetch-pictures")
    return {"summary": summary, "url": reverse("import")}


@job("export", title="Export")
def export(progress: Progress, format: str, preview: bool) -> Result:
    made = downloads.make(progress.job, format, progress, preview=preview)
    return made | {"url": reverse("export-job", args=[progress.job.pk])}


@chore(every=timedelta(minutes=1))
def fetch_due_feeds() -> None:
    with transaction.atomic():
        for feed in feeds.claim_due():
            enqueue("import-feed", feed=feed.pk)


@chore(every=timedelta(hours=1))
def discard_old_files() -> None:
    uploads.discard_old()
    downloads.discard_old()


def _upload(pk: int) -> Upload:
    if not (upload := Upload.objects.filter(pk=pk).first()):
        raise Refused("These files have been discarded.")
    return upload
