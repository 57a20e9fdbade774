"""Spreading a list over categories and styles."""

import numpy as np
from numpy.typing import NDArray

from ml.arrays import Rows
from ml.compiling import NUMBER, ROWS, compiled


@compiled(ROWS, ROWS, NUMBER, NUMBER, NUMBER, NUMBER)
def spread(
    categories: NDArray[np.int64], families: NDArray[np.int64], fixed: int, limit: int, window: int, most: int
) -> tuple[Rows, bool]:
    """Positions in order, where one waits while it would make a window hold over `most` of a category or two of a
    family. The first `fixed` stand as they are. Also says whether more to choose from could have changed it.
    """
    count = min(limit, len(categories))
    order, taken, first_free = np.empty(count, np.int64), np.zeros(len(categories), np.bool_), 0
    starved = count < limit
    for place in range(count):
        while taken[first_free]:
            first_free += 1
        chosen = first_free if place < fixed else -1
        at = first_free
        while chosen < 0 and at < len(categories):
            if not taken[at]:
                alike = 0
                for earlier in order[max(place - window + 1, 0) : place]:
                    alike += (categories[earlier] == categories[at] >= 0) + most * (families[earlier] == families[at])
                if alike < most:
                    chosen = at
            at += 1
        if chosen < 0:
            chosen, starved = first_free, True
        order[place], taken[chosen] = chosen, True
    return order, starved
