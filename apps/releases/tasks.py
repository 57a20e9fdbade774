from datetime import timedelta

from apps.jobs.kinds import chore


@chore(every=timedelta(minutes=10), everywhere=True)
def prune_copies_of_releases() -> None:
    from django.conf import settings

    if settings.BUCKET:
        from apps.releases.pruning import prune_copies

        prune_copies()
