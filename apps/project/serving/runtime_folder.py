"""A temporary folder for the web processes' metrics and heartbeats.

It is in memory where possible, because a process that writes to a mapped file on a full disk is killed.
"""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

FOLDER_VARIABLE = "GOESWITH_RUNTIME_FOLDER"  # tells the web service where the folder is
PREFIX = "goeswith-web-"


@contextmanager
def runtime_folder() -> Iterator[Path]:
    """Make a folder that is locked while in use. First remove any that are unlocked, as their owners were killed."""
    parent = Path("/dev/shm" if Path("/dev/shm").is_dir() else tempfile.gettempdir())
    for other in parent.glob(f"{PREFIX}*"):
        with suppress(OSError), _locked(other):
            if other.lstat().st_uid == os.geteuid():
                shutil.rmtree(other)
    # It gets its final name only once it is locked, so that a server that starts meanwhile leaves it alone.
    draft = Path(tempfile.mkdtemp(prefix=f".{PREFIX}", dir=parent))
    with _locked(draft):
        folder = draft.rename(parent / draft.name.removeprefix("."))
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
