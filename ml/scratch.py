"""Zeroed scratch buffers that kernels reuse, because allocating one would cost more than the call itself."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ml.arrays import Floats

_free: list[Floats] = []
_size = 0  # The largest asked for so far. Every buffer has it, because a Sieve without kinds does not know its own.


def with_scratch(size: int, kernel: Callable[..., Any], *arguments: Any) -> Any:
    """Call the kernel with a buffer of at least `size` zeros as its last argument.

    A kernel zeroes what it wrote before it returns. One that raises has not done so, and its buffer is dropped.
    """
    global _size
    if size > _size:
        _size = size
    free = _free
    try:
        space = free.pop()
    except IndexError:
        space = None
    if space is None or len(space) < _size:
        space = np.zeros(_size, np.float32)
    result = kernel(*arguments, space)
    free.append(space)
    return result


def discard_scratch() -> None:
    """Drop every buffer, including those that are in use now."""
    global _free
    _free = []
