from django.db import transaction
from django.urls import reverse

from apps.core.errors import Refused
from apps.jobs.kinds import Result, job
from apps.jobs.progress import Progress
from apps.recommend.engine import engine
from apps.review.board import Board
from apps.review.proposals import approve_all, proposed


@job("approve", title="Approve collections")
def approve(progress: Progress, anchor_ids: list[int], release_id: int) -> Result:
    now = engine()
    if not now.release or now.release.id != release_id:
        raise Refused("A new release went live first, with other proposals. Nothing was approved.")
    collections = proposed(Board(now), now.shelf.rows(anchor_ids), lambda share: progress(share / 2, "Checking"))
    progress(0.5, "Saving")
    assert progress.job.author
    with transaction.atomic():
        edit = approve_all(progress.job.author, collections)
        url = reverse("collections") + "?status=approved"
        return progress.confirm({"summary": f"{edit.summary}. History can undo it.", "url": url})
