"""Files dropped on the import screen: kept, previewed, imported, and then deleted."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from apps.core.errors import Conflict, Refused
from apps.core.models import User
from apps.exchange import feeds, limits, outcomes, stash
from apps.exchange.importing import run_import
from apps.exchange.models import Feed, Upload
from apps.exchange.pictures import SUFFIXES
from apps.exchange.recognition import UnknownColumns
from apps.exchange.report import Progress, Report
from apps.jobs.models import Job
from apps.jobs.queue import cancel, enqueue

KEPT = timedelta(days=1)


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
            stash.put(_file(upload, place), file)
        ask_for_preview(upload, author)
    except Exception:
        stash.remove(f"uploads/{upload.pk}")  # Without their row, nothing would ever discard them.
        raise
    return upload


def ask_for_preview(upload: Upload, author: User) -> None:
    upload.job, upload.confirmed = enqueue("preview-upload", author=author, upload=upload.pk), False
    upload.save()


@transaction.atomic
def receive_feed(feed: Feed, author: User) -> Upload:
    """The preview's job downloads the feed. A match that is made for this upload then holds for the feed too."""
    upload = Upload.objects.create(names=[feeds.FILE_NAME], feed=feed, author=author)
    ask_for_preview(upload, author)
    return upload


@transaction.atomic
def read_again(upload_id: int, author: User, *, skip: str = "", include: str = "") -> None:
    """Asks for a new preview, perhaps without the file or sheet that is named, or with it again."""
    upload = Upload.objects.select_for_update().get(pk=upload_id)
    if upload.job and upload.job.is_open:
        raise Refused("These files are being read already.")
    if upload.confirmed and outcomes.of(upload):
        raise Conflict("These files have been imported.")
    upload.skipped = sorted({*upload.skipped, skip} - {include, ""})
    ask_for_preview(upload, author)


@transaction.atomic
def confirm(upload_id: int, author: User, *, shown: str | None, delist: bool, sure: bool, pictures: bool) -> None:
    """`shown` is the fingerprint of the preview on the admin's page, which may be older than the latest."""
    upload = Upload.objects.select_for_update().get(pk=upload_id)
    seen = outcomes.of(upload)
    if upload.confirmed or "files" not in seen:
        raise Conflict("These files are not waiting to be imported.")
    if shown and shown != seen.get("fingerprint_if_delisting"):
        raise Conflict("There is a newer preview of these files. Look at it before you import them.")
    delist = delist and bool(seen["absent"])
    if delist and seen["much_is_absent"] and not sure:
        raise Refused(f"That would delist {seen['absent']:,} of {seen['listed']:,} products. Say whether you are sure.")
    agreed = seen.get("fingerprint_if_delisting" if delist else "fingerprint", "")
    upload.job = enqueue(
        "import-upload", author=author, upload=upload.pk, delist=delist, pictures=pictures, agreed=agreed
    )
    upload.confirmed = True
    upload.save()


def preview(upload: Upload, progress: Progress) -> None:
    if upload.feed and not stash.exists(_file(upload, 0)):
        data = feeds.download(upload.feed, progress)
        feeds.check_ending(upload.feed, data)
        stash.put(_file(upload, 0), data)
    try:
        outcomes.keep(upload, _import(upload, progress, dry_run=True, full=False))
    except UnknownColumns as fault:
        outcomes.keep_unmatched(upload, fault)


def carry_out(upload: Upload, progress: Progress, *, delist: bool, agreed: str) -> Report | None:
    """Imports the files if that does what the preview with the fingerprint `agreed` showed.

    Otherwise it stores nothing, keeps a new preview, and returns None. Call it in the job's transaction.
    """
    with transaction.atomic():
        report = _import(upload, progress, dry_run=False, full=delist)
        outdated = report.fingerprint(delisting=delist) != agreed
        transaction.set_rollback(outdated)
    if outdated:
        Upload.objects.filter(pk=upload.pk).update(confirmed=False)
        outcomes.keep(upload, replace(report, delisted=False), outdated=True)
        return None
    outcomes.keep(upload, report)
    transaction.on_commit(lambda: stash.remove(f"uploads/{upload.pk}/files"))
    return report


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
            with stash.opened(_file(upload, place)) as kept, path.open("wb") as copy:
                shutil.copyfileobj(kept, copy)
        yield [path for path in paths if path.suffix.lower() not in SUFFIXES]


def _file(upload: Upload, place: int) -> str:
    return f"uploads/{upload.pk}/files/{place}"


def _import(upload: Upload, progress: Progress, *, dry_run: bool, full: bool) -> Report:
    report = Report(dry_run, skip=upload.skipped)
    try:
        with _on_disk(upload) as paths:
            run_import(paths, report, full=full, progress=progress)
        if upload.feed:
            feeds.refuse_cut_row(upload.feed, report)
            report.absent = []  # A feed delists only its own products, and does so when it is next fetched.
    except Refused:
        outcomes.keep_tables(upload, report.tables)
        raise
    outcomes.keep_tables(upload, report.tables)
    return report
