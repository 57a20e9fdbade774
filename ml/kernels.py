"""The compiled loops over sparse tables and lists. They take time by what they read, not by the catalog's size."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from ml.arrays import Floats, Mask, Rows
from ml.compiling import FLAGS, GRID, KEYS, NUMBER, ROWS, SPACE, TABLE, VALUES, compiled


@compiled(*TABLE, ROWS, VALUES, NUMBER, types.boolean, SPACE)
def combine_rows(
    starts: Rows, columns: Rows, values: Floats, rows: Rows, weights: Floats, depth: int, largest: bool, space: Floats
) -> tuple[Rows, Floats]:
    """The distinct columns among each row's first `depth` entries, with their weighted sums or their largest."""
    room = 0
    for row in rows:
        room += min(starts[row + 1] - starts[row], depth)
    keys, sums, found = np.empty(room, np.int32), np.empty(room, np.float32), 0
    places = space.view(np.int32)
    for seed, row in enumerate(rows):
        for at in range(starts[row], min(starts[row + 1], starts[row] + depth)):
            column, value = columns[at], values[at] * weights[seed]
            place = places[column] - 1
            if place < 0:
                keys[found], sums[found] = column, value
                found += 1
                places[column] = found
            else:
                sums[place] = max(sums[place], value) if largest else sums[place] + value
    for place in range(found):
        places[keys[place]] = 0
    return keys[:found], sums[:found]


@compiled(KEYS, VALUES, ROWS, SPACE)
def look_up(keys: Rows, values: Floats, wanted: Rows, space: Floats) -> Floats:
    """For each of `wanted`, the sum of the values under that key."""
    for at, key in enumerate(keys):
        space[key] += values[at]
    found = np.empty(len(wanted), np.float32)
    for at, key in enumerate(wanted):
        found[at] = space[key]
    for key in keys:
        space[key] = 0
    return found


@compiled(*TABLE, ROWS, KEYS, VALUES, SPACE)
def row_products(
    starts: Rows, columns: Rows, values: Floats, rows: Rows, keys: Rows, weights: Floats, space: Floats
) -> Floats:
    """Each row's dot product with a sparse vector."""
    for at, key in enumerate(keys):
        space[key] += weights[at]
    found = np.zeros(len(rows), np.float32)
    for place, row in enumerate(rows):
        for at in range(starts[row], starts[row + 1]):
            found[place] += values[at] * space[columns[at]]
    for key in keys:
        space[key] = 0
    return found


@compiled(KEYS, VALUES, FLAGS, NUMBER, dense=True)
def heaviest(keys: Rows, values: Floats, passed: Mask, count: int) -> tuple[Rows, Floats]:
    """Of the keys that passed, the `count` with the highest values, highest first and the earlier among equals."""
    count = min(count, len(keys))
    top, scores, held = np.empty(count, np.int64), np.empty(count, np.float32), 0
    for at in range(len(keys) if count else 0):
        value = values[at]
        if (held < count or value > scores[held - 1]) and passed[at]:
            held = min(held + 1, count)
            place = held - 1
            while place and scores[place - 1] < value:
                top[place], scores[place] = top[place - 1], scores[place - 1]
                place -= 1
            top[place], scores[place] = keys[at], value
    return top[:held], scores[:held]


@compiled(KEYS, VALUES, FLAGS, ROWS, ROWS, ROWS, SPACE)
def heaviest_of_each(
    keys: Rows, values: Floats, passed: Mask, lengths: Rows, counts: Rows, more: Rows, space: Floats
) -> Rows:
    """`heaviest` of each run of entries, and then `more`, each key once."""
    chosen, found, start = np.empty(counts.sum() + len(more), np.int64), 0, 0
    for run in range(len(lengths)):
        stop = start + lengths[run]
        for key in heaviest(keys[start:stop], values[start:stop], passed[start:stop], counts[run])[0]:
            chosen[found] = key
            found += 1
        start = stop
    for key in more:
        chosen[found] = key
        found += 1
    distinct = 0
    for key in chosen[:found]:
        chosen[distinct] = key
        distinct += space[key] == 0
        space[key] = 1
    for key in chosen[:distinct]:
        space[key] = 0
    return chosen[:distinct]


@compiled(KEYS, VALUES, ROWS, ROWS, ROWS, GRID, SPACE)
def look_up_in_each(
    keys: Rows, values: Floats, lengths: Rows, columns: Rows, wanted: Rows, out: Floats, space: Floats
) -> None:
    """Writes each run's value under each of `wanted` to the run's column. A column below 0 is passed over."""
    places = space.view(np.int32)
    for place, key in enumerate(wanted):
        places[key] = place + 1
    start = 0
    for run, column in enumerate(columns):
        for at in range(start, start + lengths[run] if column >= 0 else start):
            if places[keys[at]]:
                out[places[keys[at]] - 1, column] = values[at]
        start += lengths[run]
    for place, key in enumerate(wanted):
        if places[key] != place + 1:  # It is wanted more than once.
            for column in columns:
                if column >= 0:
                    out[place, column] = out[places[key] - 1, column]
    for key in wanted:
        places[key] = 0


@compiled(KEYS, KEYS, FLAGS, ROWS, SPACE)
def sift(rows: Rows, kinds: Rows, passes: Mask, unwanted: Rows, space: Floats) -> Mask:
    """Whether each row is of a kind that passes, and is not unwanted."""
    passed = np.empty(len(rows), np.bool_)
    for at, row in enumerate(rows):
        passed[at] = passes[kinds[row]]
    if len(unwanted):
        for row in unwanted:
            space[row] = 1
        for at, row in enumerate(rows):
            passed[at] &= space[row] == 0
        for row in unwanted:
            space[row] = 0
    return passed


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
