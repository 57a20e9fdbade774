"""Exports made by a worker, kept for the export screen."""

import io
import json
import zipfile
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any

import polars as pl
from django.utils import timezone

from apps.core.errors import Refused
from apps.exchange import stash
from apps.exchange.exporting import export
from apps.exchange.report import Progress
from apps.jobs.models import Job

KEPT = timedelta(days=30)
CHANGES = pl.Schema(dict.fromkeys(["sku", "title", "details"], pl.String))


def archive_of(job: Job) -> str:
    return f"exports/{job.pk}/files.zip"


def make(
    job: Job, format: str, progress: Progress, *, preview: bool, answers: Collection[str], previewed: str | None
) -> dict[str, Any]:
    made = export(format, dry_run=preview, answers=answers, previewed=previewed, progress=progress)
    if not preview:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in made.files.items():
                archive.writestr(name, content)
        stash.put(archive_of(job), packed.getvalue())
    # Those that lose a link of the shop's own deserve a look most, then those that had links at all.
    telling = sorted(made.changes, key=lambda change: (not change.left_out, not any(change.before.values())))
    keep_changes(job, [(each.sku, each.title, {"lists": each.lists, "left_out": each.left_out}) for each in telling])
    return {
        "summary": made.summary,
        "warnings": made.warnings,
        "steps": made.steps,
        "files": list(made.files),
        "questions": made.questions,
        "checksum": made.checksum,
    }


def keep_changes(job: Job, changes: Sequence[tuple[str, str, dict[str, Any]]]) -> None:
    rows = [(sku, title, json.dumps(details)) for sku, title, details in changes]
    pl.DataFrame(rows, CHANGES, orient="row").write_parquet(packed := io.BytesIO(), row_group_size=1_000)
    stash.put(_changes_of(job), packed.getvalue())


def changes(job: Job) -> pl.LazyFrame:
    """Returns every change that a finished job found, or none if they are no longer kept."""
    try:
        with stash.opened(_changes_of(job)) as file:
            return pl.scan_parquet(io.BytesIO(file.read()))
    except Refused:
        return CHANGES.to_frame().lazy()


def _changes_of(job: Job) -> str:
    return f"exports/{job.pk}/changes.parquet"


def discard_old() -> None:
    recent = {
        str(pk)
        for pk in Job.objects.filter(created__gt=timezone.now() - KEPT, kind="export").values_list("pk", flat=True)
    }
    for name in set(stash.folders_in("exports")) - recent:
        stash.remove(f"exports/{name}")
