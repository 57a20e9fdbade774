from datetime import timedelta

from django.core.management import call_command
from django.db import transaction
from django.urls import reverse

from apps.core import changes
from apps.core.edits import revert
from apps.core.models import Edit
from apps.jobs.kinds import Result, chore, job
from apps.jobs.progress import Progress

chore(every=timedelta(hours=1))(changes.prune)


@chore(every=timedelta(hours=6))
def forget_old_sessions() -> None:
    call_command("clearsessions")


@job("undo", title="Undo a large step")
def undo(progress: Progress, edit_id: int) -> Result:
    assert progress.job.author
    with transaction.atomic():
        edit = revert(Edit.objects.get(pk=edit_id), progress.job.author)
        return progress.confirm({"summary": edit.summary, "url": reverse("history")})
