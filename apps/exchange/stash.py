"""Files that pass between a screen and a worker. Unlike the default storage, this one is never served to the public."""

import json
from typing import Any

from django.core.files.base import ContentFile, File
from django.core.files.storage import storages

from apps.core import walking
from apps.core.errors import Refused


def put(name: str, content: "bytes | File[Any]") -> None:
    storage = storages["exchange"]
    storage.delete(name)
    storage.save(name, ContentFile(content) if isinstance(content, bytes) else content)


def exists(name: str) -> bool:
    return storages["exchange"].exists(name)


def opened(name: str) -> "File[Any]":
    try:
        return storages["exchange"].open(name)
    except FileNotFoundError as error:
        raise Refused("That file is no longer kept.") from error


def read_json(name: str) -> dict[str, Any]:
    with opened(name) as file:
        return dict(json.load(file))


def folders_in(folder: str) -> list[str]:
    return walking.inside(storages["exchange"], folder)[0]


def remove(folder: str) -> None:
    walking.remove(storages["exchange"], folder)
