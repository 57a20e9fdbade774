"""Walks over a storage's folders, on disk or in the bucket."""

from collections.abc import Iterator

from django.core.files.storage import Storage


def inside(storage: Storage, folder: str) -> tuple[list[str], list[str]]:
    """Its folders and its files."""
    try:
        return storage.listdir(folder)
    except FileNotFoundError:
        return [], []


def files_under(storage: Storage, folder: str) -> Iterator[str]:
    folders, files = inside(storage, folder)
    yield from (f"{folder}/{name}" for name in files)
    for name in folders:
        yield from files_under(storage, f"{folder}/{name}")


def remove(storage: Storage, folder: str) -> None:
    folders, files = inside(storage, folder)
    for name in folders:
        remove(storage, f"{folder}/{name}")
    for name in files:
        storage.delete(f"{folder}/{name}")
    storage.delete(folder)
