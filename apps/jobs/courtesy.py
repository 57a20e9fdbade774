"""A job that gives its worker up to another kind."""

import time

from apps.jobs.models import Job
from apps.jobs.progress import Progress, Stopped
from apps.jobs.queue import nudge

LOOK_SECONDS = 1


class Courteous:
    """A job's progress that gives way when a job of the kind `to` waits. It goes back in the queue, to start again."""

    def __init__(self, progress: Progress, *, to: str) -> None:
        self.progress, self.to, self.next_look = progress, to, 0.0

    def __call__(self, share: float, step: str) -> None:
        self.progress(share, step)
        if self.progress.job.by_command or time.monotonic() < self.next_look:
            return
        self.next_look = time.monotonic() + LOOK_SECONDS
        if other := Job.objects.filter(kind=self.to, state=Job.State.WAITING).first():
            waits = {"state": Job.State.WAITING, "share": 0, "started": None}
            if self.progress.own_row().filter(stopping=False).update(step="It starts again after the refresh", **waits):
                nudge(other)  # in case its own message was lost
                nudge(self.progress.job)
            raise Stopped("It gives way to a refresh.")
