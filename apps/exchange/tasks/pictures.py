from django.urls import reverse

from apps.exchange import remote_pictures
from apps.jobs.kinds import Result, job
from apps.jobs.progress import Progress
from apps.jobs.queue import enqueue


@job("fetch-pictures", title="Fetch pictures")
def fetch_pictures(progress: Progress) -> Result:
    summary = remote_pictures.fetch_batch(progress)
    if remote_pictures.waiting().exists():
        enqueue("fetch-pictures")
    return {"summary": summary, "url": reverse("import")}
