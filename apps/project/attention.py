"""What waits for a person, the most pressing first."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse
from django.utils import timezone

from apps.catalog.corrections import doubtful_genders, uncategorised, unknown_colors
from apps.core.models import Role, User
from apps.jobs.models import Job
from apps.releases.models import Release
from apps.review.board import Board, Status
from apps.rules.models import CategoryPair
from apps.validation import leases, open_queue, settled

Counter = Callable[[Board, User], int]


class Matter(NamedTuple):
    role: str
    title: str
    note: str
    icon: str
    counter: Counter
    url_name: str
    query: str = ""

    @property
    def url(self) -> str:
        return reverse(self.url_name) + self.query


def _collections(status: Status, title: str, note: str, icon: str) -> Matter:
    def count(board: Board, user: User) -> int:
        return int(np.count_nonzero(board.having(status)))

    return Matter(Role.MERCHANDISER, title, note, icon, count, "collections", f"?status={status}")


def _rows(rows: QuerySet[Any]) -> Counter:
    return lambda board, user: rows.all().count()


def _failed_jobs(board: Board, user: User) -> int:
    made_good = Job.objects.filter(kind=OuterRef("kind"), id__gt=OuterRef("id"), state=Job.State.DONE)
    recent = Job.objects.filter(created__gt=timezone.now() - timedelta(days=7))
    return recent.filter(~Exists(made_good), state=Job.State.FAILED).count()


def _unlabelled(board: Board, user: User) -> int:
    return sum(leases.unanswered(user, study).count() for study in leases.open_studies())


def _queued(board: Board, user: User) -> int:
    if any(leases.unanswered(user, study).exists() for study in leases.open_studies()):  # studies come first
        return 0
    return leases.unanswered(user, None).count() or open_queue.next_refill(board.engine)


def _disagreements(board: Board, user: User) -> int:
    return settled.disagreements().count()


def _new_release(board: Board, user: User) -> int:
    newest = Release.objects.order_by("id").only("published").last()
    return int(newest is not None and newest.published is None)


def _unknown_colors(board: Board, user: User) -> int:
    return len(unknown_colors(board.engine.shelf))


_library = partial(Matter, Role.LIBRARIAN)
_SUGGESTED = CategoryPair.objects.filter(state=CategoryPair.State.SUGGESTED)

MATTERS = [
    Matter(Role.ADMIN, "Failed jobs", "In the last week, with no success since", "alert", _failed_jobs, "jobs"),
    Matter(Role.MERCHANDISER, "A new release", "It waits, or was held back", "refresh", _new_release, "releases"),
    _collections(Status.FLAGGED, "Flagged collections", "A member sold out, or a rule now forbids it", "alert"),
    _collections(Status.SUGGESTED, "Suggestions", "Clearly better proposals beside collections you approved", "swap"),
    _collections(Status.WAITING, "Collections to review", "Shoppers see them once you approve", "layers"),
    Matter(Role.MERCHANDISER, "Disagreements", "Validators are split", "people", _disagreements, "disagreements"),
    _library("Doubtful genders", "The shop’s file says two things", "people", _rows(doubtful_genders()), "genders"),
    _library("Products without a category", "No rule holds for them", "tree", _rows(uncategorised()), "uncategorised"),
    _library("Suggested rules", "They look like substitutes", "ban", _rows(_SUGGESTED), "rules", "?tab=suggested"),
    _library("Colours without a family", "They match no other", "drop", _unknown_colors, "colors", "?show=unknown"),
    Matter(Role.VALIDATOR, "Pairs to label", "A study is waiting for them", "check", _unlabelled, "label"),
    Matter(Role.VALIDATOR, "The open queue", "The next pairs where a label is worth most", "check", _queued, "label"),
]


def waiting_for(user: User, board: Board) -> list[tuple[Matter, int]]:
    counted = [(matter, matter.counter(board, user)) for matter in MATTERS if user.acts_as(matter.role)]
    return [(matter, count) for matter, count in counted if count]
