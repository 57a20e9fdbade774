"""Finds work that was lost with a worker or a message, and forgets what is old."""

import logging
from datetime import timedelta
from functools import partial

from django.db import connection, transaction
from django.utils import timezone

from apps.core.locks import Lock
from apps.jobs import machines
from apps.jobs.kinds import kind_named, kinds_queued_with
from apps.jobs.models import Job
from apps.jobs.queue import nudge

log = logging.getLogger(__name__)

ATTEMPTS = 3
DEAD_AFTER = timedelta(seconds=5)  # of silence, when its connection has gone too
FROZEN_AFTER = timedelta(minutes=15)  # of silence, whatever its connection says
RESEND_AFTER = timedelta(seconds=30)
KEEP_FOR = timedelta(days=90)


@transaction.atomic
def sweep() -> None:
    now = timezone.now()
    silent = Job.objects.filter(state__in=Job.OPEN, heard__lt=now - DEAD_AFTER)
    for job in silent.select_for_update(skip_locked=True).order_by("id"):
        if job.state == Job.State.WAITING:
            if now - job.heard > RESEND_AFTER and not _waits_its_turn(job):
                _resend(job)
        elif now - job.heard > FROZEN_AFTER or not _is_connected(job):
            _recover(job)


def _waits_its_turn(job: Job) -> bool:
    """A busy worker takes no message, so more of them would only pile up."""
    busy = Job.objects.filter(state=Job.State.RUNNING, by_command=False, kind__in=kinds_queued_with(job.kind)).count()
    return busy > 0 and busy >= machines.count(kind_named(job.kind).queue)


def _is_connected(job: Job) -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT NOT pg_try_advisory_xact_lock(%s, %s)", [int(Lock.JOB), job.pk])
        return cursor.fetchone()[0]


def _recover(job: Job) -> None:
    log.warning("%s was cut off in attempt %d.", job, job.attempt)
    job.cut_off += 1
    if job.result:
        job.share = 1
        _end(job, Job.State.DONE)
    elif job.stopping:
        _end(job, Job.State.CANCELLED)
    elif job.by_command:
        _end(job, Job.State.FAILED, "The command that ran it was cut off. Run it again.")
    elif job.cut_off >= ATTEMPTS:
        _end(job, Job.State.FAILED, f"It was cut off {job.cut_off} times. The machine may be short of memory.")
    else:
        job.state, job.share, job.step, job.started = Job.State.WAITING, 0, "It was cut off, and starts again", None
        _resend(job)


def _end(job: Job, state: str, error: str = "") -> None:
    job.state, job.error, job.finished = state, error, job.heard
    job.save()


def _resend(job: Job) -> None:
    job.heard = timezone.now()
    job.save()
    transaction.on_commit(partial(nudge, job))


def forget_old() -> None:
    Job.objects.filter(finished__lt=timezone.now() - KEEP_FOR).delete()
    if "kombu_message" in connection.introspection.table_names():
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM kombu_message WHERE NOT visible")  # The transport never deletes what it read.
