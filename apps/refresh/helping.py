"""A helper's side of a shared refresh: a job that takes the parts on offer for as long as the refresh runs."""

import hashlib
import time
from importlib import import_module
from pathlib import Path

from apps.core.errors import Refused
from apps.jobs import machines
from apps.jobs.models import Job
from apps.jobs.progress import Progress, Stopped
from apps.refresh.models import Part
from apps.refresh.parcels import Parcels
from ml.crew import PARTS
from ml.stages import Stage

LOOK_SECONDS = 0.1
CHECK_SECONDS = 1  # between checks that a part is still wanted
WITH_PARTS = ("apps.refresh.encoding", "ml.digest", "ml.training")


def code_version() -> str:
    """Parts that different code has made would not fit together."""
    here = Path(__file__).parent
    paths = sorted([*here.glob("*.py"), *(here.parents[1] / "ml").rglob("*.py")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


def help_with(progress: Progress, job: int, attempt: int, code: str) -> int:
    """Returns how many parts it did."""
    if code != code_version():
        raise Refused(f"{machines.own_name()} runs another version of GoesWith than the refresh, so it cannot help.")
    for module in WITH_PARTS:
        import_module(module)
    refresh = Job.objects.filter(pk=job, attempt=attempt, state=Job.State.RUNNING, stopping=False)
    offered = Part.objects.filter(job=job, attempt=attempt, state=Part.State.OFFERED)
    parcels, done = Parcels(job, attempt), 0
    claim = {"helper": progress.job, "helper_attempt": progress.job.attempt, "worker": machines.own_name()}
    try:
        while refresh.exists():
            progress(0, "Waiting for a part")
            if not (part := offered.order_by("id").first()):
                time.sleep(LOOK_SECONDS)
            elif offered.filter(pk=part.pk).update(state=Part.State.TAKEN, **claim):
                _do(part, parcels, progress)
                done += 1
    finally:
        parcels.drop_copies()
    return done


def _do(part: Part, parcels: Parcels, progress: Progress) -> None:
    began = looked = time.monotonic()
    own = Part.objects.filter(pk=part.pk, state=Part.State.TAKEN)
    wanted = own.filter(job__attempt=part.attempt, job__state=Job.State.RUNNING, job__stopping=False)

    def report(share: float, step: str) -> None:
        nonlocal looked
        progress(share, part.title)
        if time.monotonic() - looked > CHECK_SECONDS:
            looked = time.monotonic()
            if not wanted.exists():
                raise Stopped("The refresh no longer needs it.")

    report(0, "")
    try:
        result = parcels.send(PARTS[part.work](*parcels.receive(part.arguments), Stage(report)))
    except FileNotFoundError:
        if wanted.exists():
            raise
        raise Stopped("The refresh has ended, and taken its files with it.") from None
    own.update(state=Part.State.DONE, result=result, seconds=time.monotonic() - began)
