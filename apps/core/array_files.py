"""Arrays in files that are named by their checksums, so that one which several share is stored once."""

import hashlib
import json
import os
import secrets
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Literal

import numpy as np
from django.conf import settings

from apps.core import mirror

CHECKED = "checked.json"  # how each file stood when its checksum last held, which spares other processes the reading


class Damaged(Exception):
    pass


def file_name(checksum: str) -> str:
    return f"{checksum}.npy"


def write_array(folder: Path, array: np.ndarray) -> str:
    draft = folder / secrets.token_hex(8)
    try:
        with draft.open("wb") as file:
            # Given the file itself, numpy writes past Python, and does not say that a disk is full.
            np.save(SimpleNamespace(write=file.write), array, allow_pickle=False)
            file.flush()
            os.fsync(file.fileno())
        checksum = _checksum(draft)
        draft.rename(folder / file_name(checksum))
    finally:
        draft.unlink(missing_ok=True)
    return checksum


def map_arrays(folder: Path, checksums: Collection[str], mode: Literal["r", "c"] = "r") -> dict[str, np.ndarray]:
    """By checksum. A file is read through only if it has changed since any process here last did that."""
    paths = {checksum: folder / file_name(checksum) for checksum in checksums}
    mirror.bring(folder, [path.name for path in paths.values()])
    checked = _checked(folder)
    if doubtful := [path for path in paths.values() if checked.get(path.name) != standing(path)]:
        _keep_checked(folder, checked | {path.name: _check(path) for path in doubtful})
    return {checksum: np.asarray(np.load(path, mode, allow_pickle=False)) for checksum, path in paths.items()}


def check_again(folder: Path) -> None:
    """Find damage that left no trace in a file's size or times. The next to map that file then meets it."""
    if checked := _checked(folder):
        sound = {name for name in checked if (folder / name).exists() and _is_sound(folder / name)}
        if len(sound) < len(checked):
            _keep_checked(folder, {name: checked[name] for name in sound})


def _check(path: Path) -> list[int]:
    before = standing(path)
    if _is_sound(path):
        return before
    if settings.BUCKET:  # The original may be well.
        path.unlink(missing_ok=True)
        mirror.bring(path.parent, [path.name])
        if _is_sound(path):
            return standing(path)
    raise Damaged(f"Its file {path.name} is damaged.")


def standing(path: Path) -> list[int]:
    """Which file it is, its size, and when it was last written to and last changed in any way."""
    stat = path.stat()
    return [stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]


def _checked(folder: Path) -> dict[str, list[int]]:
    try:
        return json.loads((folder / CHECKED).read_text())
    except (FileNotFoundError, ValueError):
        return {}


def _keep_checked(folder: Path, checked: dict[str, list[int]]) -> None:
    with suppress(OSError):  # A full disk must not stop a release from serving.
        (draft := folder / secrets.token_hex(8)).write_text(json.dumps(checked))
        draft.rename(folder / CHECKED)


def _is_sound(path: Path) -> bool:
    return _checksum(path) == path.stem


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
