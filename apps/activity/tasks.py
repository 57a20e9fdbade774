from datetime import timedelta

from apps.activity import pruning, quotas
from apps.jobs.kinds import Result, chore, job
from apps.jobs.progress import Progress
from apps.jobs.queue import enqueue_daily


@job("prune-views", title="Prune old views")
def prune_views(progress: Progress) -> Result:
    return {"summary": f"Deleted {pruning.prune_views():,} old views."}


@chore(every=timedelta(hours=1))
def prune_views_daily() -> None:
    if pruning.might_have_old_views():
        enqueue_daily("prune-views")


chore(every=timedelta(hours=1))(quotas.prune)
