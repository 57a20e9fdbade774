"""Starts and stops A/B tests."""

from datetime import timedelta

from django.utils import timezone

from apps.core.edits import editing
from apps.core.errors import Conflict, Refused
from apps.core.models import Edit, Role, Topic, User
from apps.experiments.attribution import MOST_WEEKS
from apps.experiments.models import Experiment
from apps.experiments.splitting import running_test
from apps.recommend.complements import require_strategy
from apps.recommend.engine import Engine


def start(engine: Engine, *, control: str, challenger: str, weeks: int, author: User | None) -> Edit:
    """Whole weeks, so that both sides meet every weekday equally often."""
    if not 1 <= weeks <= MOST_WEEKS:
        raise Refused(f"A test runs for 1 to {MOST_WEEKS} weeks.")
    for strategy in (control, challenger):
        require_strategy(engine, strategy)
    summary = f"Started testing {challenger} against {control}"
    with editing(author, summary, Topic.ACCESS, role=Role.MERCHANDISER) as editor:
        if other := running_test():
            raise Conflict(f"The test of {other} is still running. Only one runs at a time.")
        now = timezone.now()
        editor.save(Experiment(control=control, challenger=challenger, starts=now, ends=now + timedelta(weeks=weeks)))
    return editor.edit


def stop(test: Experiment, author: User) -> Edit:
    with editing(author, f"Stopped testing {test}", Topic.ACCESS, role=Role.MERCHANDISER) as editor:
        test.refresh_from_db()
        if test.running:
            test.stopped = timezone.now()
            editor.save(test, fields=["stopped"])
    return editor.edit
