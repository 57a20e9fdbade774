"""The part of the rule check that every candidate goes through."""

import numpy as np
from numba import types

from ml.arrays import Codes, Rows
from ml.compiling import NUMBER, ROWS, compiled, read


@compiled(read(types.uint8), ROWS, ROWS, NUMBER, ROWS, NUMBER, NUMBER)
def clashes(
    by_kind: Codes, kinds: Codes, families: Codes, product: int, others: Rows, for_family: int, for_itself: int
) -> Codes:
    """Each of the others gets its kind's code, unless it is of the product's family or is the product."""
    codes = np.empty(len(others), np.uint8)
    for place, other in enumerate(others):
        codes[place] = for_family if families[other] == families[product] else by_kind[kinds[other]]
        if other == product:
            codes[place] = for_itself
    return codes
