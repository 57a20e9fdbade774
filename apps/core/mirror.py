"""Files that never change, and are mapped from the data folder. A bucket holds each under the same path.

Without a bucket the data folder has the only copy, and nothing here moves a byte.
"""

import fcntl
import os
import shutil
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import storages

from apps.core import walking
from apps.core.whole_files import WholeFiles

AT_ONCE = 4


def originals() -> Any:
    """The bucket, or else the data folder."""
    return storages["shared"] if settings.BUCKET else WholeFiles(settings.HOME, allow_overwrite=True)


def send(folder: Path, names: Iterable[str], *, source: Path | None = None) -> None:
    """Store these files of the folder, which may still lie in another, `source`."""

    def one(name: str) -> None:
        with ((source or folder) / name).open("rb") as file:
            originals().save(_key(folder / name), File(file))

    if settings.BUCKET:
        each(one, names)


def bring(folder: Path, names: Collection[str]) -> None:
    """Fetch those that are not here. Of several processes one fetches, and a file has its name only once whole."""

    def one(name: str) -> None:
        if not (folder / name).exists():
            draft = folder / f"{name}.coming"
            try:
                with draft.open("wb") as file:
                    originals().download(_key(folder / name), file)
                    file.flush()
                    os.fsync(file.fileno())
                draft.rename(folder / name)
            finally:
                draft.unlink(missing_ok=True)

    if not is_here(folder, names):
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            each(one, names)


def is_here(folder: Path, names: Iterable[str]) -> bool:
    """Whether there is nothing to fetch."""
    return not settings.BUCKET or all((folder / name).exists() for name in names)


def stored(folder: Path) -> list[str]:
    return walking.inside(originals(), _key(folder))[1]


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if settings.BUCKET:
        walking.remove(originals(), _key(folder))


def stored_folders(parent: Path) -> list[Path]:
    return [parent / name for name in walking.inside(originals(), _key(parent))[0]]


def _key(path: Path) -> str:
    return path.relative_to(settings.HOME).as_posix()


def each(work: Callable[[str], None], names: Iterable[str]) -> None:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(work, names))
