"""A job that gives its worker up to another kind."""

import time
from collections.abc import Collection
from datetime import timedelta

from django.utils import timezone

from apps.jobs.models import Job
from apps.jobs.progress import Progress, Stopped
from apps.jobs.queue import nudge

LOOK_SECONDS = 1


class Courteous:
    """A job's progress that gives way once a job of a kind in `to` has waited for `after`.

    The job then goes back in the queue, to start again.
    """

    def __init__(self, progress: Progress, *, to: str | Collection[str], after: timedelta = timedelta()) -> None:
        self.progress, self.after, self.next_look = progress, after, 0.0
        self.to = [to] if isinstance(to, str) else to

    def __call__(self, share: float, step: str) -> None:
        self.progress(share, step)
        if self.progress.job.by_command or time.monotonic() < self.next_look:
            return
        self.next_look = time.monotonic() + LOOK_SECONDS
        waiting = Job.objects.filter(kind__in=self.to, state=Job.State.WAITING)
        if other := waiting.filter(created__lte=timezone.now() - self.after).first():
            waits = {"state": Job.State.WAITING, "share": 0, "started": None}
            if (
                self.progress.own_row()
                .filter(stopping=False)
                .update(step=f"It starts again after “{other.title}”", **waits)
            ):
                nudge(other)  # in case its own message was lost
                nudge(self.progress.job)
            raise Stopped(f"It gives way to {other}.")
