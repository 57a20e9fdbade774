"""What each app's tasks.py declares: kinds of job, and chores that come round."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any, TypeVar

from django.utils.module_loading import autodiscover_modules

from apps.core.errors import Refused

Result = dict[str, Any]
Work = TypeVar("Work", bound=Callable[..., Result | None])
Routine = TypeVar("Routine", bound=Callable[[], object])


class Queue(StrEnum):
    """Each has its own worker, so that an import never waits for a model to train."""

    GENERAL = "general"
    TRAINING = "training"


@dataclass(frozen=True)
class Kind:
    title: str
    queue: Queue
    work: Callable[..., Result | None]


@dataclass(frozen=True)
class Chore:
    every: timedelta
    routine: Callable[[], object]
    everywhere: bool
    urgent: bool = False


_kinds: dict[str, Kind] = {}
_chores: list[Chore] = []


def job(name: str, *, title: str, training: bool = False) -> Callable[[Work], Work]:
    """Declare `work(progress, **params)`. It may be run again after a crash, so it publishes in one transaction.

    The dict it returns is stored; the Jobs screen shows its "summary" and links to its "url", if it has them.
    """

    def declare(work: Work) -> Work:
        _kinds[name] = Kind(title, Queue.TRAINING if training else Queue.GENERAL, work)
        return work

    return declare


def chore(*, every: timedelta, everywhere: bool = False, urgent: bool = False) -> Callable[[Routine], Routine]:
    """Declare a routine that runs at the start and this often from then on: on one machine, or `everywhere`.

    An `urgent` one must be quick, and waits only for other urgent ones. The rest take turns in a background thread.
    """

    def declare(routine: Routine) -> Routine:
        _chores.append(Chore(every, routine, everywhere, urgent))
        return routine

    return declare


def kind_named(name: str) -> Kind:
    autodiscover_modules("tasks")
    if name not in _kinds:
        raise Refused(f"This version of GoesWith has no job called “{name}”.")
    return _kinds[name]


def kinds_queued_with(name: str) -> list[str]:
    autodiscover_modules("tasks")
    return [other for other, kind in _kinds.items() if name in _kinds and kind.queue == _kinds[name].queue]


def all_chores() -> list[Chore]:
    autodiscover_modules("tasks")
    return _chores
