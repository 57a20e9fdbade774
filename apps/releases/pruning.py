"""Removes old releases. What is live, was live lately, or is under study stays."""

import shutil
import time
from contextlib import suppress

from django.db import transaction
from django.db.models import ProtectedError

from apps.core import mirror
from apps.core.errors import StorageFailed
from apps.core.locks import Lock, hold_until_commit
from apps.releases.folders import releases_folder
from apps.releases.models import Release

KEPT = 5  # of those that have been live, and as many of those that never were
YOUNG_SECONDS = 24 * 3600


def prune() -> None:
    """Call while no other refresh runs, as a folder without a row is taken for the remains of one that died."""
    with transaction.atomic():
        hold_until_commit(Lock.EDITS)  # so that nobody makes one of them live meanwhile
        for kind, newest in (({"published__isnull": False}, "-published"), ({"published": None}, "-id")):
            for release in Release.objects.filter(**kind).exclude(state=Release.State.LIVE).order_by(newest)[KEPT:]:
                with suppress(ProtectedError):
                    release.delete()
    kept = set(Release.objects.values_list("folder", flat=True))
    with suppress(StorageFailed):  # The next refresh removes them.
        for folder in {*releases_folder().glob("*"), *mirror.stored_folders(releases_folder())}:
            if folder.name not in kept:
                mirror.remove(folder)


def prune_copies() -> None:
    """Removes this machine's copies of releases that are gone. A young folder may be one that is being made."""
    kept = set(Release.objects.values_list("folder", flat=True))
    for folder in releases_folder().glob("*"):
        with suppress(FileNotFoundError):
            if folder.name not in kept and time.time() - folder.stat().st_mtime > YOUNG_SECONDS:
                shutil.rmtree(folder)
