"""What an undo of the start or the stop of an A/B test must keep to."""

from django.utils import timezone

from apps.core.edits import after_undo
from apps.core.errors import Refused
from apps.core.models import Edit
from apps.experiments.models import Experiment
from apps.experiments.splitting import running_test
from apps.recommend.complements import require_strategy
from apps.recommend.engine import engine


@after_undo(Experiment)
def keep_tests_valid(edit: Edit, rows: list[Experiment]) -> None:
    """After its planned end, resuming a test would give it a verdict, and stopping it would take one away."""
    if any(test.ends <= timezone.now() for test in rows):
        raise Refused("That cannot be undone, because the test is past its planned end.")
    if (running := running_test()) and running in rows:
        for strategy in running.strategies:
            require_strategy(engine(), strategy)
