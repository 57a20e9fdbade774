"""A refresh's side of sharing its work: it offers parts, and itself does all that nobody else has in hand."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from django.conf import settings
from django.db.models import F

from apps.core import mirror
from apps.core.array_files import Damaged
from apps.core.errors import StorageFailed
from apps.jobs import machines
from apps.jobs.kinds import Queue
from apps.jobs.models import Job
from apps.jobs.queue import enqueue
from apps.refresh.helping import LOOK_SECONDS, code_version
from apps.refresh.models import Part
from apps.refresh.parcels import Parcels
from ml.crew import ALONE, Crew, Made
from ml.stages import Stage

logger = logging.getLogger(__name__)


@contextmanager
def crew_for(job: Job) -> Iterator[Crew]:
    """With no other machine to help, nothing is stored."""
    others = machines.count_others(Queue.TRAINING) if settings.BUCKET else 0
    if not others:
        yield ALONE
        return
    crew, code = Workers(job, 1 + others), code_version()
    helpers = [enqueue("help", job=job.pk, attempt=job.attempt, code=code, seat=seat).pk for seat in range(others)]
    try:
        yield crew
    finally:
        crew.parts.delete()
        Job.objects.filter(pk__in=helpers, state=Job.State.WAITING).delete()
        with suppress(StorageFailed):  # A chore removes what is left.
            mirror.remove(crew.parcels.folder)


class Workers(Crew):
    def __init__(self, job: Job, size: int) -> None:
        self.job, self.size = job, size
        self.parts = Part.objects.filter(job=job, attempt=job.attempt)
        self.parcels = Parcels(job.pk, job.attempt)
        self._undone: dict[int, tuple[str, Callable[[Stage], Any]]] = {}
        self._made: dict[int, Any] = {}
        self._log: list[dict[str, Any]] = []

    def start(self, title: str, work: Callable[..., Made], *arguments: object) -> Callable[[Stage], Made]:
        here = super().start(title, work, *arguments)
        try:
            packed = self.parcels.send(arguments)
        except StorageFailed as error:
            logger.warning("“%s” is not shared. %s", title, error)
            return here
        part = self.parts.create(
            job=self.job, attempt=self.job.attempt, title=title, work=work.__name__, arguments=packed
        )
        self._undone[part.pk] = title, here
        return partial(self._result, part.pk)

    def who_did_what(self) -> list[dict[str, Any]]:
        log, self._log = self._log, []
        return log

    def _result(self, wanted: int, stage: Stage) -> Any:
        while wanted not in self._made:
            self._take_back_lost()
            part = self.parts.select_related("helper").defer("arguments").get(pk=wanted)
            if part.state == Part.State.DONE:
                self._collect(part)
            elif part.state != Part.State.TAKEN or not part.helper:
                self._do(wanted, stage)
            else:
                progress = stage.step(f"{part.title}, on {part.worker}")
                progress(part.helper.share)
                if not self._do_another(Stage(stage.report, stage.start, stage.start)):
                    time.sleep(LOOK_SECONDS)
        return self._made.pop(wanted)

    def _take_back_lost(self) -> None:
        """The sweeper tells when a helper has died or frozen, as it does of any job."""
        taken = self.parts.filter(state=Part.State.TAKEN)
        lost = taken.exclude(helper__state=Job.State.RUNNING, helper__attempt=F("helper_attempt"))
        for pk, title, worker in lost.values_list("pk", "title", "worker"):
            if taken.filter(pk=pk).update(state=Part.State.KEPT):
                logger.warning("%s did not finish “%s”, so the refresh does it.", worker, title)

    def _do_another(self, stage: Stage) -> bool:
        free = self.parts.filter(pk__in=list(self._undone), state__in=[Part.State.OFFERED, Part.State.KEPT])
        if pk := free.order_by("id").values_list("pk", flat=True).first():
            self._do(pk, stage)
        return pk is not None

    def _do(self, pk: int, stage: Stage) -> None:
        """Unless a helper takes it first."""
        if self.parts.filter(pk=pk, state__in=[Part.State.OFFERED, Part.State.KEPT]).update(state=Part.State.KEPT):
            began = time.monotonic()
            made = self._undone[pk][1](stage)
            self._keep(pk, made, machines.own_name(), time.monotonic() - began)

    def _collect(self, part: Part) -> None:
        try:
            self._keep(part.pk, self.parcels.receive(part.result), part.worker, part.seconds)
        except (StorageFailed, Damaged, FileNotFoundError) as error:
            logger.warning("What %s made of “%s” cannot be read, so it is redone. %s", part.worker, part.title, error)
            self.parts.filter(pk=part.pk).update(state=Part.State.KEPT)

    def _keep(self, pk: int, made: object, worker: str, seconds: float) -> None:
        self._made[pk] = made
        self._log.append({"title": self._undone.pop(pk)[0], "worker": worker, "seconds": round(seconds, 2)})
