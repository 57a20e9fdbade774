from collections.abc import Sequence
from datetime import timedelta

from django.urls import reverse

from apps.exchange import downloads
from apps.jobs.kinds import Result, chore, job
from apps.jobs.progress import Progress


@job("export", title="Export")
def export(
    progress: Progress, format: str, preview: bool, answers: Sequence[str] = (), previewed: str | None = None
) -> Result:
    made = downloads.make(progress.job, format, progress, preview=preview, answers=answers, previewed=previewed)
    return made | {"url": reverse("export-job", args=[progress.job.pk])}


chore(every=timedelta(hours=1))(downloads.discard_old)
