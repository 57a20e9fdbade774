"""Runs the chores in a thread of `serve`, where no job can keep them waiting."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import Error, connection

from apps.core.errors import StorageFailed
from apps.core.locks import Lock, try_to_hold
from apps.jobs.kinds import Chore, all_chores

log = logging.getLogger(__name__)


def run_chores(stop: threading.Event, introduce: Callable[[], object]) -> None:
    """Of several machines, the one that holds the lock runs the shop's chores; when it goes, another takes over.

    `introduce` shows what this machine is, on each new connection.
    """
    due, introduced_on = dict.fromkeys(all_chores(), 0.0), None
    while not stop.is_set():
        try:
            leads = try_to_hold(Lock.CHORES)
            if connection.connection is not introduced_on:
                introduce()
                introduced_on = connection.connection
        except Error as error:
            _lose_database("The scheduler", error)
        else:
            for chore, at in due.items():
                # A closed connection has taken the lock with it.
                if at <= time.monotonic() and (leads or chore.everywhere) and connection.connection is introduced_on:
                    due[chore] = time.monotonic() + chore.every.total_seconds()
                    _attempt(chore)
        stop.wait(1)
    connection.close()


def _attempt(chore: Chore) -> None:
    try:
        chore.routine()
    except Error as error:
        _lose_database(f"The chore {chore.routine.__name__}", error)
    except StorageFailed as error:
        log.warning("The chore %s is put off. %s", chore.routine.__name__, error)
    except Exception:
        log.exception("The chore %s failed.", chore.routine.__name__)


def _lose_database(who: str, error: Error) -> None:
    log.warning("%s met a database error: %s", who, str(error).partition("\n")[0])
    connection.close()
