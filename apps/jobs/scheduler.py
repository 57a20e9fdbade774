"""Runs the chores in threads of `serve`, where no job can keep them waiting."""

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
    background = threading.Thread()
    while not stop.is_set():
        try:
            leads = try_to_hold(Lock.CHORES)
            if connection.connection is not introduced_on:
                introduce()
                introduced_on = connection.connection
        except Error as error:
            _lose_database("The scheduler", error)
        else:
            idle = not background.is_alive()  # Asked first, as that thread changes `due`.
            ready = [chore for chore, at in due.items() if at <= time.monotonic() and (leads or chore.everywhere)]
            if idle and (others := [chore for chore in ready if not chore.urgent]):
                background = threading.Thread(target=_run_and_disconnect, args=[others, due], daemon=True)
                background.start()
            _run([chore for chore in ready if chore.urgent], due)
        stop.wait(1)
    connection.close()


def _run_and_disconnect(chores: list[Chore], due: dict[Chore, float]) -> None:
    _run(chores, due)
    connection.close()


def _run(chores: list[Chore], due: dict[Chore, float]) -> None:
    """After a database error the remaining chores stay due, because this machine may have lost the lock."""
    for chore in chores:
        due[chore] = time.monotonic() + chore.every.total_seconds()
        try:
            chore.routine()
        except Error as error:
            _lose_database(f"The chore {chore.routine.__name__}", error)
            return
        except StorageFailed as error:
            log.warning("The chore %s is put off. %s", chore.routine.__name__, error)
        except Exception:
            log.exception("The chore %s failed.", chore.routine.__name__)


def _lose_database(who: str, error: Error) -> None:
    log.warning("%s met a database error: %s", who, str(error).partition("\n")[0])
    connection.close()
