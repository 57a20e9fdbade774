"""Fetches a release from the bucket in a thread, while the process goes on answering from the one it has."""

import logging
import threading
import time
from contextlib import suppress

from django.db import Error, connection

from apps.core.changes import announce
from apps.core.models import Topic
from apps.jobs.queue import enqueue
from apps.releases import folders
from apps.releases.models import Release

logger = logging.getLogger(__name__)

RETRY_SECONDS = 5

_coming: set[int] = set()


def is_coming(release: Release) -> bool:
    return release.pk in _coming


def begin(release: Release) -> None:
    if not is_coming(release):
        _coming.add(release.pk)
        threading.Thread(target=_fetch, args=[release], daemon=True).start()


def _fetch(release: Release) -> None:
    """Until it is here, or no longer wanted. The announcement then makes this process look again."""
    while True:
        try:
            if Release.objects.filter(pk=release.pk, state=Release.State.LIVE).exists():
                folders.read(release.folder)
            announce(Topic.RELEASE)
            break
        except Exception as error:
            if folders.is_damage(error):
                logger.error("%s is passed over. %s", release, error)
                with suppress(Error):
                    enqueue("refresh")
                break
            logger.warning("%s could not be fetched, and will be tried again. %s", release, error)
        finally:
            connection.close()
        time.sleep(RETRY_SECONDS)
    _coming.discard(release.pk)
