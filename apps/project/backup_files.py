"""Pictures and releases into a backup and out of it, wherever the shop keeps them."""

import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from django.core.files import File

from apps.core import mirror, walking
from apps.core.array_files import CHECKED
from apps.releases import folders
from apps.releases.models import Release

FOLDERS = ("pictures", "releases")
AHEAD = 32  # files that are opened together, as a bucket takes its time over each


def write_files(archive: zipfile.ZipFile) -> None:
    storage = mirror.originals()
    found = (name for folder in FOLDERS for name in walking.files_under(storage, folder))
    names = [name for name in found if ".draft/" not in name and not name.endswith(CHECKED)]

    def opened(name: str) -> Any:
        with suppress(FileNotFoundError):  # an old release that was pruned just now
            return storage.open(name)

    with ThreadPoolExecutor(mirror.AT_ONCE) as pool:
        for some in (names[start : start + AHEAD] for start in range(0, len(names), AHEAD)):
            for name, file in zip(some, pool.map(opened, some), strict=True):
                if file is not None:
                    with file, archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as copy:
                        shutil.copyfileobj(file, copy, 1 << 20)


def read_files(archive: zipfile.ZipFile) -> None:
    storage = mirror.originals()

    def store(name: str) -> None:
        with archive.open(name) as file:
            storage.save(name, File(file))

    mirror.each(store, [name for name in archive.namelist() if name.split("/")[0] in FOLDERS and name[-1] != "/"])


def check_releases() -> None:
    """Now, so that no screen has to read one through."""
    for name in Release.objects.values_list("folder", flat=True):
        with suppress(folders.Unreadable):
            folders.inspect(name)
