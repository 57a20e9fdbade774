"""Moves a large catalog's finished arrays to temporary files, so that a refresh holds only what it is working on."""

import tempfile
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Made = TypeVar("Made")

LARGE = 40_000_000  # bytes


def spilled(array: NDArray[Any]) -> NDArray[Any]:
    """The same values, not to be changed."""
    return array if array.nbytes < LARGE else joined([array], array.dtype).reshape(array.shape)


def spill_parts(made: Made) -> Made:
    """For a sparse matrix, or anything else that is made of arrays."""
    vars(made).update({name: spilled(part) for name, part in vars(made).items() if isinstance(part, np.ndarray)})
    return made


def joined(parts: Iterable[NDArray[Any]], kind: DTypeLike) -> NDArray[Any]:
    """The parts end to end, without ever holding many."""
    with tempfile.SpooledTemporaryFile(LARGE) as file:
        for part in parts:
            if part.nbytes > LARGE:
                file.rollover()
            file.write(np.ascontiguousarray(part, kind).data)
        large = file.tell() > LARGE
        file.seek(0)
        # Writable, as scipy sorts a matrix's entries in place.
        return np.asarray(np.memmap(file, kind, "r+")) if large else np.frombuffer(file.read(), kind)
