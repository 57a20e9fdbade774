"""Claims a job and runs it, in a worker or in a command."""

import logging
from collections.abc import Callable
from typing import Any

from django.db import InterfaceError, OperationalError, connection
from django.db.models import F
from django.utils import timezone

from apps.core.errors import DISK_FULL, Refused, StorageFailed, is_disk_full
from apps.jobs.kinds import Result, kind_named
from apps.jobs.models import Job
from apps.jobs.progress import Progress, Stopped

log = logging.getLogger(__name__)


def run_waiting(job_id: int) -> None:
    """Run the job unless another delivery of its message got there first."""
    job = _claim(job_id)
    if job is None:
        return
    log.info("%s started, attempt %d.", job, job.attempt)
    try:
        _run(job)
    except (Refused, Stopped) as reason:
        log.info("%s stopped. %s", job, reason)
    except Exception:
        log.exception("%s failed.", job)
    else:
        log.info("%s is done.", job)


def run_here(kind: str, **params: Any) -> Result:
    """Run a job in this process, with its progress on standard error and on the Jobs screen."""
    from apps.jobs.terminal import progress_bar

    job = Job.objects.create(
        kind=kind,
        title=kind_named(kind).title,
        params=params,
        by_command=True,
        state=Job.State.RUNNING,
        attempt=1,
        started=timezone.now(),
    )
    job.refresh_from_db()  # The work gets its params as JSON gives them back, as it would in a worker.
    try:
        with progress_bar(job.title) as watcher:
            return _run(job, watcher)
    except Stopped:
        raise Refused(f"{job} was cancelled.") from None


def _claim(job_id: int) -> Job | None:
    job = Job.objects.filter(pk=job_id, state=Job.State.WAITING).first()
    if job is None:
        return None
    now = timezone.now()
    unclaimed = Job.objects.filter(pk=job_id, state=Job.State.WAITING, attempt=job.attempt)
    if not unclaimed.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, started=now, heard=now):
        return None
    job.attempt += 1
    return job


def _run(job: Job, watcher: Callable[[float, str], object] | None = None) -> Result:
    progress = Progress(job, watcher)
    try:
        with progress.beating():
            result = kind_named(job.kind).work(progress, **job.params) or {}
    except (Stopped, KeyboardInterrupt):
        _finish(progress, Job.State.CANCELLED)
        raise
    except Exception as error:
        if isinstance(error, OperationalError | InterfaceError) and not connection.is_usable():
            raise  # The database went away. The row falls silent, and the sweeper takes it from there.
        _finish(progress, Job.State.FAILED, error=_sentence(error))
        raise
    progress.share = 1
    _finish(progress, Job.State.DONE, result=result)
    return result


def _finish(progress: Progress, state: str, **outcome: Any) -> None:
    progress.own_row().update(state=state, finished=timezone.now(), share=progress.share, step=progress.step, **outcome)


def _sentence(error: Exception) -> str:
    if isinstance(error, Refused | StorageFailed):
        return str(error)
    if is_disk_full(error):
        return DISK_FULL
    cause = str(error).strip().partition("\n")[0][:300]
    return f"It stopped on {type(error).__name__}: {cause}"
