"""Finds a web process that hangs and kills it, after which granian starts another.

Each web process has a heartbeat thread that touches a file, and the supervisor watches those files. The thread needs
only the GIL, so it goes on while the process waits for a database, a disk or a client, or loads a release.
"""

import faulthandler
import logging
import os
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

from apps.core.errors import Refused

log = logging.getLogger(__name__)

BEAT_SECONDS = 0.5
BUSY = 0.25  # the share of a core above which a process is computing rather than waiting
SHORTEST_TIMEOUT = 3


def timeout_seconds() -> int:
    given = os.environ.get("GOESWITH_WEB_TIMEOUT") or "30"
    if not given.isdecimal() or int(given) < SHORTEST_TIMEOUT:
        raise Refused(f"GOESWITH_WEB_TIMEOUT must be a whole number of seconds, at least {SHORTEST_TIMEOUT}.")
    return int(given)


def start_heartbeat(folder: Path, storefront_lock: threading.Lock) -> None:
    """The beats also stop while the process is busy and never frees the lock, which means an endless loop in Python."""
    faulthandler.register(signal.SIGUSR1)
    file = os.open(folder / f"{os.getpid()}.heartbeat", os.O_WRONLY | os.O_CREAT, 0o600)

    def beat() -> None:
        while True:
            used = time.process_time()
            if storefront_lock.acquire(timeout=BEAT_SECONDS):
                storefront_lock.release()
                os.utime(file)
                time.sleep(BEAT_SECONDS)
            elif time.process_time() - used < BUSY * BEAT_SECONDS:
                os.utime(file)

    threading.Thread(target=beat, daemon=True).start()


class Watchdog:
    """Counts checks rather than time, so that a machine that was paused or suspended has missed one beat at most."""

    def __init__(self, folder: Path, most_missed: int) -> None:
        self.folder, self.most_missed = folder, most_missed
        self._seen: dict[int, tuple[int, int]] = {}  # by process: its last beat, and the checks since then

    def check(self, group: int) -> None:
        """Call this once a second. It signals only members of the given process group."""
        before, self._seen = self._seen, {}
        for file in self.folder.glob("*.heartbeat"):
            pid = int(file.stem)
            with suppress(FileNotFoundError, ProcessLookupError):
                if not _is_member(pid, group):
                    file.unlink()
                    continue
                beat, (last, missed) = file.stat().st_mtime_ns, before.get(pid, (None, 0))
                missed = missed + 1 if beat == last else 0
                self._seen[pid] = beat, missed
                if missed == self.most_missed:
                    _kill(pid)


def _is_member(pid: int, group: int) -> bool:
    try:
        return os.getpgid(pid) == group
    except (ProcessLookupError, PermissionError):
        return False


def _kill(pid: int) -> None:
    log.error("Web process %d has stopped answering, and is being replaced.", pid)
    os.kill(pid, signal.SIGUSR1)  # It then prints where each of its threads is.
    time.sleep(0.1)
    os.kill(pid, signal.SIGKILL)
