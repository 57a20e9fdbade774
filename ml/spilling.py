"""Moves a large catalog's finished arrays to temporary files, so that a refresh holds only what it is working on."""

import tempfile
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

LARGE = 40_000_000  # bytes


def spilled(array: NDArray[Any]) -> NDArray[Any]:
    """The same values, read-only if they are many."""
    return array if array.nbytes < LARGE else joined([array], array.dtype).reshape(array.shape)


def joined(parts: Iterable[NDArray[Any]], kind: DTypeLike) -> NDArray[Any]:
    """The parts end to end, without ever holding many."""
    with tempfile.SpooledTemporaryFile(LARGE) as file:
        for part in parts:
            if part.nbytes > LARGE:
                file.rollover()
            file.write(np.ascontiguousarray(part, kind).data)
        large = file.tell() > LARGE
        file.seek(0)
        return np.asarray(np.memmap(file, kind, "r")) if large else np.frombuffer(file.read(), kind)
