"""A running job's line to its row: how far it is, that it lives, and whether it should go on."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import Error, connection
from django.db.models import QuerySet
from django.utils import timezone

from apps.core.locks import Lock
from apps.jobs.models import Job

log = logging.getLogger(__name__)

BEAT_SECONDS = 0.5


class Stopped(BaseException):
    """The job was cancelled or given to another worker. Not an Exception, so that no handler on the way eats it."""


class Progress:
    def __init__(self, job: Job, watcher: Callable[[float, str], object] | None = None) -> None:
        self.job = job
        self.share, self.step = 0.0, ""
        self._watcher = watcher
        self._stopped = False

    def __call__(self, share: float, step: str) -> None:
        """Say how much of the whole job is done, from 0 to 1. It makes no query, so call it as often as you like."""
        if self._stopped:
            raise Stopped
        self.share, self.step = min(max(float(share), 0.0), 1.0), step
        if self._watcher:
            self._watcher(self.share, step)

    def confirm(self, result: dict[str, Any]) -> dict[str, Any]:
        """Call last in the transaction that publishes. Until it commits, nobody can cancel or replace this attempt.

        From then on the job counts as done, even if its worker dies. With an empty result it has more to do.
        """
        if not self.own_row().filter(stopping=False).update(result=result):
            raise Stopped
        return result

    def own_row(self) -> QuerySet[Job]:
        """The job's row, for as long as this attempt is the current one."""
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=Job.State.RUNNING)

    @contextmanager
    def beating(self) -> Iterator[None]:
        """A thread has its own connection, so the beats are seen even while the job is in a long transaction."""
        done = threading.Event()
        heart = threading.Thread(target=self._beat_until, args=[done], daemon=True)
        heart.start()
        try:
            yield
        finally:
            done.set()
            heart.join()

    def _beat_until(self, done: threading.Event) -> None:
        while not done.wait(BEAT_SECONDS):
            try:
                self._beat()
            except Error:
                log.warning("%s cannot reach the database.", self.job)
                connection.close()
        connection.close()

    def _beat(self) -> None:
        with connection.cursor() as cursor:
            # Ends with this process, which tells the sweeper a dead job from one that is only slow.
            cursor.execute("SELECT pg_try_advisory_lock(%s, %s)", [int(Lock.JOB), self.job.pk])
        beaten = self.own_row().filter(stopping=False).update(heard=timezone.now(), share=self.share, step=self.step)
        if not beaten and Job.objects.filter(pk=self.job.pk).exists():
            self._stopped = True
