"""A release in storage: an immutable folder of arrays, with a manifest of its format and checksums."""

import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from django.conf import settings

from apps.core import mirror
from apps.core.array_files import Damaged, file_name, map_arrays, write_array
from apps.core.errors import Refused, is_disk_full
from ml.arrays import Arrays, nest, unnest
from ml.digest import Digest
from ml.recommender import Recommender

FORMAT = 1
MANIFEST = "manifest.json"


class Unreadable(Refused):
    pass


def is_damage(error: Exception) -> bool:
    """As against a fault that will pass."""
    return isinstance(error, Unreadable) and not is_disk_full(error)


@dataclass(frozen=True)
class Contents:
    skus: pl.Series  # by row
    recommender: Recommender
    digest: Digest


def releases_folder() -> Path:
    return settings.HOME / "releases"


def write(contents: Contents, probe: Callable[[Contents], None]) -> str:
    """Store a release and return its folder's name. It gets that name only once it has read back and passed `probe`."""
    folder = releases_folder() / secrets.token_hex(8)
    draft = folder.with_suffix(".draft")
    draft.mkdir(parents=True)
    try:
        arrays, recommender = contents.recommender.save()
        skus = np.frombuffer(json.dumps(list(contents.skus)).encode(), np.uint8)
        arrays = {**arrays, **nest("digest", contents.digest.save()), "skus": skus}
        files = {key: write_array(draft, array) for key, array in arrays.items()}
        with (draft / MANIFEST).open("w") as manifest:
            json.dump({"format": FORMAT, "recommender": recommender, "arrays": files}, manifest)
            manifest.flush()
            os.fsync(manifest.fileno())
        probe(read(draft.name))
        mirror.send(folder, set(map(file_name, files.values())), source=draft)
        mirror.send(folder, [MANIFEST], source=draft)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder.name


def read(name: str) -> Contents:
    """Check a release and map it into memory, first fetching it if it is only in the bucket."""
    manifest, arrays = read_arrays(name)
    try:
        recommender = Recommender.load(arrays, manifest["recommender"])
        digest = Digest.load(unnest("digest", arrays))
    except (KeyError, TypeError, ValueError) as error:
        raise Unreadable("Its models are not those of this version.") from error
    return Contents(_skus(arrays), recommender, digest)


def read_arrays(name: str, *keys: str) -> tuple[dict[str, Any], Arrays]:
    """A release's manifest and arrays, checked. With `keys`, only those arrays."""
    with _reading():
        manifest = _manifest(name)
        files = {key: manifest["arrays"][key] for key in keys or manifest["arrays"]}
        mapped = map_arrays(releases_folder() / name, set(files.values()))
    return manifest, {key: mapped[checksum] for key, checksum in files.items()}


def inspect(name: str) -> pl.Series:
    """The release's SKUs, if it is there for every machine to read. It fetches nothing else of it."""
    if settings.BUCKET:
        with _reading():
            if absent := {MANIFEST, *_files(name)}.difference(mirror.stored(releases_folder() / name)):
                raise Unreadable(f"Its file {min(absent)} is not in the bucket.")
    return read(name).skus if is_here(name) else _skus(read_arrays(name, "skus")[1])


def is_here(name: str) -> bool:
    """Whether `read` has nothing to fetch."""
    folder = releases_folder() / name
    with _reading():
        return mirror.is_here(folder, [MANIFEST]) and mirror.is_here(folder, _files(name))


def _files(name: str) -> set[str]:
    return set(map(file_name, _manifest(name)["arrays"].values()))


def _manifest(name: str) -> dict[str, Any]:
    mirror.bring(releases_folder() / name, [MANIFEST])
    manifest = json.loads((releases_folder() / name / MANIFEST).read_text())
    if manifest["format"] != FORMAT:
        raise Unreadable(f"It has format {manifest['format']}, and this version reads format {FORMAT}.")
    return manifest


def _skus(arrays: Arrays) -> pl.Series:
    return pl.Series([arrays["skus"].tobytes().decode()]).str.json_decode(pl.List(pl.String))[0]


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except Damaged as error:
        raise Unreadable(str(error)) from error
    except (OSError, ValueError, KeyError) as error:
        raise Unreadable(f"Its files cannot be read: {error}") from error
