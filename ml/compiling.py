"""How the few loops of serving that numpy can do only in dozens of calls are compiled, by numba.

A kernel holds the GIL while it runs. One that takes a SPACE gets it from `ml.scratch.with_scratch`.
numba keeps a kernel's code until its own file changes: after a change to one that another file calls, change that too.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic


def read(kind: Any, dimensions: int = 1) -> Any:
    return types.Array(kind, dimensions, "C", readonly=True)


def compiled(*arguments: Any, dense: bool = False) -> Callable[[Callable[..., Any]], Any]:
    """With its types fixed, a kernel is compiled once, at installation's first use, and never during a request.

    A `dense` one may use vector instructions: its indices go unchecked, and its sums are taken in any order.
    """
    loose = {"reassoc", "contract", "nsz"} if dense else False
    return njit([arguments], cache=True, boundscheck=not dense, fastmath=loose, error_model="numpy")


def _fetch(_: Any, array: Any, place: Any) -> tuple[Any, Any]:
    """In a kernel: has the processor start to load a place of the flattened array, and go on. No place can fail."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, arguments[1:])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading_data = [cgutils.int32_t(number) for number in (0, 3, 1)]
        builder.call(prefetch, [builder.bitcast(address, cgutils.voidptr_t), *for_reading_data])

    return types.void(array, types.int64), generate


fetch: Any = intrinsic(_fetch)
LINE = 64  # bytes that the processor fetches at a time

ROWS, KEYS, VALUES, FLAGS = read(types.int64), read(types.int32), read(types.float32), read(types.boolean)
TABLE = (ROWS, KEYS, VALUES)
SPACE, GRID, NUMBER = types.float32[::1], types.float32[:, ::1], types.int64
