"""A release on disk: an immutable folder of arrays, with a manifest of its format and checksums."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from django.conf import settings

from apps.core.errors import Refused
from ml.arrays import Arrays, nest, unnest
from ml.digest import Digest
from ml.recommender import Recommender

FORMAT = 1


class Unreadable(Refused):
    pass


@dataclass(frozen=True)
class Contents:
    skus: list[str]  # by row
    recommender: Recommender
    digest: Digest


def releases_folder() -> Path:
    return settings.HOME / "releases"


def write(contents: Contents, probe: Callable[[Contents], None]) -> str:
    """Store a release and return its folder's name. It gets that name only once it has read back and passed `probe`."""
    name = secrets.token_hex(8)
    draft = releases_folder() / f"{name}.draft"
    draft.mkdir(parents=True)
    try:
        arrays, recommender = contents.recommender.save()
        skus = np.frombuffer(json.dumps(contents.skus).encode(), np.uint8)
        files = _write_arrays(draft, {**arrays, **nest("digest", contents.digest.save()), "skus": skus})
        with (draft / "manifest.json").open("w") as manifest:
            json.dump({"format": FORMAT, "recommender": recommender, "arrays": files}, manifest)
            manifest.flush()
            os.fsync(manifest.fileno())
        probe(read(draft.name))
        draft.rename(draft.with_name(name))
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return name


def read(name: str) -> Contents:
    """Check a release and map it into memory."""
    manifest, arrays = read_arrays(name)
    try:
        recommender = Recommender.load(arrays, manifest["recommender"])
    except (KeyError, TypeError, ValueError) as error:
        raise Unreadable("Its models are not those of this version.") from error
    return Contents(json.loads(arrays["skus"].tobytes()), recommender, Digest.load(unnest("digest", arrays)))


def read_arrays(name: str, *keys: str) -> tuple[dict[str, Any], Arrays]:
    """A release's manifest and arrays, checked. With `keys`, only those arrays."""
    folder = releases_folder() / name
    try:
        manifest = json.loads((folder / "manifest.json").read_text())
        if manifest["format"] != FORMAT:
            raise Unreadable(f"It has format {manifest['format']}, and this version reads format {FORMAT}.")
        files = {key: manifest["arrays"][key] for key in keys or manifest["arrays"]}
        mapped = {checksum: _map(folder / f"{checksum}.npy") for checksum in set(files.values())}
    except (OSError, ValueError, KeyError) as error:
        raise Unreadable(f"Its files cannot be read: {error}") from error
    return manifest, {key: mapped[checksum] for key, checksum in files.items()}


def _write_arrays(folder: Path, arrays: Arrays) -> dict[str, str]:
    """A file is named by its checksum, so an array that sources share is stored once."""
    files = {}
    for key, array in arrays.items():
        with (folder / "next").open("wb") as file:
            # Given the file itself, numpy writes past Python, and does not say that a disk is full.
            np.save(SimpleNamespace(write=file.write), array, allow_pickle=False)
            file.flush()
            os.fsync(file.fileno())
        files[key] = _checksum(folder / "next")
        (folder / "next").rename(folder / f"{files[key]}.npy")
    return files


def _map(path: Path) -> np.ndarray:
    if _checksum(path) != path.stem:
        raise Unreadable(f"Its file {path.name} is damaged.")
    return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
