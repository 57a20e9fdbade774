"""How the few loops of serving that numpy can do only in dozens of calls are compiled, by numba.

None lets go of the interpreter's lock, so one scratch space serves every thread; each leaves it zero again.
numba keeps compiled code until its own file changes, so a kernel calls none in another file.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, types

from ml.arrays import Floats

_scratch = np.zeros(0, np.float32)


def scratch(size: int) -> Floats:
    global _scratch
    if len(_scratch) < size:
        _scratch = np.zeros(size, np.float32)
    return _scratch


def read(kind: Any, dimensions: int = 1) -> Any:
    return types.Array(kind, dimensions, "C", readonly=True)


def compiled(*arguments: Any, dense: bool = False) -> Callable[[Callable[..., Any]], Any]:
    """With its types fixed, a kernel is compiled once, at installation's first use, and never during a request.

    A `dense` one may use vector instructions: its indices go unchecked, and its sums are taken in any order.
    """
    loose = {"reassoc", "contract", "nsz"} if dense else False
    return njit([arguments], cache=True, boundscheck=not dense, fastmath=loose, error_model="numpy")


ROWS, KEYS, VALUES, FLAGS = read(types.int64), read(types.int32), read(types.float32), read(types.boolean)
TABLE = (ROWS, KEYS, VALUES)
SPACE, GRID, NUMBER = types.float32[::1], types.float32[:, ::1], types.int64
