"""The papers' tables on this shop's data. A finished job's result is where they are kept."""

from dataclasses import asdict, replace
from typing import Any

from django.conf import settings

from apps.core.errors import Refused
from apps.jobs.courtesy import Courteous
from apps.jobs.progress import Progress
from apps.refresh.encoding import encode
from apps.refresh.snapshot import read_snapshot
from ml.evaluation import paper_tables
from ml.stages import Stage


def evaluate(progress: Progress, seconds: float) -> dict[str, Any]:
    """`seconds` is what each model gets. It encodes nothing, and uses the vectors that refreshes have cached."""
    report = Courteous(progress, to="refresh")
    report(0, "Reading the shop")
    shelf, snapshot = read_snapshot()
    if not len(shelf):
        raise Refused("There are no products yet. Import a products file first.")
    snapshot = replace(snapshot, content=encode(shelf, snapshot.content, 0, Stage()).content)
    return {"tables": [asdict(table) for table in paper_tables(snapshot, seconds, report)], "simulated": settings.DEMO}
