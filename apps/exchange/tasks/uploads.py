from datetime import timedelta

from django.db import transaction
from django.urls import reverse

from apps.core.errors import Refused
from apps.exchange import uploads
from apps.exchange.models import Upload
from apps.jobs.kinds import Result, chore, job
from apps.jobs.progress import Progress
from apps.jobs.queue import enqueue


@job("preview-upload", title="Preview an import")
def preview_upload(progress: Progress, upload: int) -> Result:
    uploads.preview(_upload(upload), progress)
    return {"url": reverse("upload", args=[upload])}


@job("import-upload", title="Import")
def import_upload(progress: Progress, upload: int, delist: bool, pictures: bool, agreed: str = "") -> Result:
    with transaction.atomic():
        found = _upload(upload)
        report = uploads.carry_out(found, progress, delist=delist, agreed=agreed)
        url = reverse("upload", args=[upload])
        if report is None:
            return progress.confirm({"summary": "Nothing was imported, as the preview was out of date", "url": url})
        if found.feed_id:
            enqueue("import-feed", author=progress.job.author, feed=found.feed_id)
        if pictures:
            enqueue("fetch-pictures")
        enqueue("refresh", author=progress.job.author)
        return progress.confirm({"summary": report.summary, "url": url})


def _upload(pk: int) -> Upload:
    if not (upload := Upload.objects.filter(pk=pk).first()):
        raise Refused("These files have been discarded.")
    return upload


chore(every=timedelta(hours=1))(uploads.discard_old)
