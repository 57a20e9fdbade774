from datetime import timedelta

from django.conf import settings

from apps.jobs.kinds import Result, chore, job
from apps.jobs.progress import Progress
from apps.jobs.queue import enqueue
from apps.releases.models import Release


@job("refresh", title="Refresh", training=True)
def refresh(progress: Progress, quick: bool = False, seconds: int | None = None, epochs: int = 0) -> Result:
    from apps.refresh.refreshing import refresh

    return refresh(progress, quick=quick, seconds=seconds, epochs=epochs)


@job("encode", title="Encode texts and pictures", training=True)
def encode(progress: Progress) -> Result:
    from apps.refresh.encoding import encode
    from apps.refresh.sharing import crew_for
    from apps.refresh.snapshot import read_snapshot
    from ml.stages import Stage

    with crew_for(progress.job) as crew:
        shelf, snapshot = read_snapshot()
        encoded = encode(shelf, snapshot.content, 300, Stage(progress), crew)
    # In turns, so that a refresh that someone asks for does not wait for hours.
    enqueue("encode" if encoded.unfinished else "refresh")
    return {"summary": " ".join(encoded.notes) or "Everything is encoded."}


@job("help", title="Help with a refresh", training=True)
def help_with(progress: Progress, job: int, attempt: int, code: str, seat: int) -> Result:
    """`seat` tells one refresh's helpers apart."""
    from apps.jobs.machines import own_name
    from apps.refresh.helping import help_with

    return {"summary": f"Parts of job {job} done on {own_name()}: {help_with(progress, job, attempt, code)}."}


@job("evaluate", title="Evaluate the papers' methods", training=True)
def evaluate(progress: Progress, seconds: int) -> Result:
    from apps.refresh.evaluation import evaluate

    return {"summary": "The tables are ready.", "url": "/evaluation/", **evaluate(progress, seconds)}


@chore(every=timedelta(hours=1))
def rebuild_unreadable_release() -> None:
    """A release that is damaged, or of another version's format, is made again and never misread."""
    from apps.core.array_files import check_again
    from apps.releases import folders

    for release in Release.objects.filter(state=Release.State.LIVE):
        check_again(folders.releases_folder() / release.folder)
        try:
            folders.inspect(release.folder)
        except folders.Unreadable:
            enqueue("refresh")


@chore(every=timedelta(hours=1), everywhere=True)
def remove_leftover_parts() -> None:
    if settings.BUCKET:
        from apps.refresh.parcels import remove_leftovers

        remove_leftovers()
