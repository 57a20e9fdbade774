"""Files dropped on the import screen: kept, previewed, imported, and then deleted."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from apps.core.errors import Conflict, Refused
from apps.core.models import User
from apps.exchange import limits, stash
from apps.exchange.importing import import_files
from apps.exchange.models import Upload
from apps.exchange.pictures import SUFFIXES
from apps.exchange.recognition import UnknownColumns
from apps.exchange.report import Progress, Report
from apps.exchange.writing import as_csv, guarded
from apps.jobs.models import Job
from apps.jobs.queue import cancel, enqueue

KEPT = timedelta(days=1)
SHOWN = 20  # rows of each outcome


@transaction.atomic
def receive(files: Sequence[UploadedFile], author: User) -> Upload:
    names = [file.name or "" for file in files]
    if not names:
        raise Refused("Choose at least one file.")
    if len(set(names)) < len(names):
        raise Refused("Two of these files have the same name. Rename one.")
    upload = Upload.objects.create(names=names, author=author)
    try:
        for place, file in enumerate(files):
            stash.put(f"uploads/{upload.pk}/files/{place}", file)
        ask_for_preview(upload, author)
    except Exception:
        stash.remove(f"uploads/{upload.pk}")  # Without their row, nothing would ever discard them.
        raise
    return upload


def ask_for_preview(upload: Upload, author: User) -> None:
    upload.job, upload.confirmed = enqueue("preview-upload", author=author, upload=upload.pk), False
    upload.save()


@transaction.atomic
def confirm(upload_id: int, author: User, *, delist: bool, sure: bool, pictures: bool) -> None:
    upload = Upload.objects.select_for_update().get(pk=upload_id)
    seen = outcome(upload)
    if upload.confirmed or "files" not in seen:
        raise Conflict("These files are not waiting to be imported.")
    if delist and seen["much_is_absent"] and not sure:
        raise Refused(f"That would delist {seen['absent']:,} of {seen['listed']:,} products. Say whether you are sure.")
    most = seen["absent"] if delist else 0
    upload.job = enqueue("import-upload", author=author, upload=upload.pk, delist=most, pictures=pictures)
    upload.confirmed = True
    upload.save()


def preview(upload: Upload, progress: Progress) -> None:
    try:
        with _on_disk(upload) as paths:
            _keep(upload, import_files(paths, dry_run=True, progress=progress))
    except UnknownColumns as fault:
        table = fault.table
        samples = {
            key: table.cells[key].head(200).unique(maintain_order=True).head(3).to_list() for key in table.headers
        }
        unmatched = {"name": table.name, "message": str(fault), "headers": table.headers, "samples": samples}
        stash.put(f"uploads/{upload.pk}/outcome", json.dumps({"unmatched": unmatched}).encode())


def carry_out(upload: Upload, progress: Progress, *, delist: int) -> Report:
    """`delist` is how many absent products the admin agreed to delist. Call it in the job's transaction."""
    with _on_disk(upload) as paths:
        report = import_files(paths, full=bool(delist), progress=progress)
    if delist and len(report.absent) > delist:
        raise Conflict("The catalog has changed since the preview, and more products would be delisted. Preview again.")
    _keep(upload, report)
    transaction.on_commit(lambda: stash.remove(f"uploads/{upload.pk}/files"))
    return report


def outcome(upload: Upload) -> dict[str, Any]:
    """What the screen shows once the upload's job is done."""
    return stash.read_json(f"uploads/{upload.pk}/outcome") if upload.job and upload.job.state == Job.State.DONE else {}


def refused_rows(upload: Upload, place: int) -> str:
    return f"uploads/{upload.pk}/refused/{place}"


def absent_products(upload: Upload) -> str:
    return f"uploads/{upload.pk}/absent"


def discard(upload: Upload) -> None:
    if upload.job:
        cancel(upload.job)
    stash.remove(f"uploads/{upload.pk}")
    upload.delete()


def discard_old() -> None:
    for upload in Upload.objects.filter(created__lt=timezone.now() - KEPT).exclude(job__state__in=Job.OPEN):
        discard(upload)


def check_size(content_length: int) -> None:
    if content_length > limits.FILE_BYTES:
        raise Refused(f"One upload may hold {limits.FILE_BYTES // limits.MB:,} MB. Send these files in several.")


@contextmanager
def _on_disk(upload: Upload) -> Iterator[list[Path]]:
    """The worker may be on another machine than the storage. Pictures among the files lie beside the tables."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in upload.names]
        for place, path in enumerate(paths):
            with stash.opened(f"uploads/{upload.pk}/files/{place}") as kept, path.open("wb") as copy:
                shutil.copyfileobj(kept, copy)
        yield [path for path in paths if path.suffix.lower() not in SUFFIXES]


def _keep(upload: Upload, report: Report) -> None:
    files = []
    for place, file in enumerate(report.files):
        rows = {
            name: {"total": len(some), "first": some.head(SHOWN).to_dicts()}
            for (name,), some in file.outcomes.partition_by("outcome", as_dict=True).items()
        }
        if "refused" in rows:
            stash.put(refused_rows(upload, place), file.refused_as_csv())
        counts = {things: dict(counts) for things, counts in file.counts.items() if counts.total()}
        files.append(
            {
                "name": file.name,
                "format": file.format,
                "size": file.rows,
                "counts": counts,
                "rows": rows,
                "notes": file.notes,
            }
        )
    summary = {
        "files": files,
        "listed": report.listed,
        "absent": len(report.absent),
        "first_absent": report.absent[:SHOWN],
        "much_is_absent": report.much_is_absent,
        "delisted": report.delisted,
        "has_picture_urls": report.has_picture_urls,
    }
    stash.put(f"uploads/{upload.pk}/outcome", json.dumps(summary).encode())
    stash.put(absent_products(upload), as_csv([["sku"], *([guarded(sku)] for sku in report.absent)]))
