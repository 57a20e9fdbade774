"""Reading sparse tables. Indices are made unsigned where numba would otherwise test each for being negative."""

from typing import Any

import numpy as np
from numba import types
from numba.typed import List

from ml.arrays import Floats, Rows
from ml.compiling import GRID, KEYS, LINE, NUMBER, ROWS, SPACE, TABLE, VALUES, compiled, fetch
from ml.kernels.choosing import heaviest

_FETCHED = 96  # of a row's entries; the processor foresees the rest


@compiled(*TABLE, ROWS, NUMBER)
def _fetch_rows(starts: Rows, columns: Rows, values: Floats, rows: Rows, depth: int) -> None:
    """So that the waits for scattered rows overlap."""
    for row in rows:
        fetch(starts, row)
    for row in rows:
        # No bounds check can end this loop, so its length is capped whatever a damaged file holds in `starts`.
        start = starts[row]
        for offset in range(0, min(max(starts[row + 1] - start, 0), depth, _FETCHED), LINE // 4):
            fetch(columns, start + offset)
            fetch(values, start + offset)


@compiled(*TABLE, ROWS, VALUES, NUMBER, types.boolean, SPACE)
def combine_rows(
    starts: Rows, columns: Rows, values: Floats, rows: Rows, weights: Floats, depth: int, largest: bool, space: Floats
) -> tuple[Rows, Floats]:
    """The distinct columns among each row's first `depth` entries, with their weighted sums or their largest."""
    _fetch_rows(starts, columns, values, rows, depth)
    room = 0
    for row in rows:
        room += min(starts[row + 1] - starts[row], depth)
    keys, sums, read = np.empty(room, np.int32), np.empty(room, np.float32), np.uint64(0)
    if len(rows) == 1:  # Nothing can repeat.
        its_columns, its_values = columns[starts[rows[0]] :], values[starts[rows[0]] :]
        for place in range(room):
            keys[place], sums[place] = its_columns[place], its_values[place] * weights[0]
        return keys, sums
    for seed, row in enumerate(rows):
        weight = weights[seed]
        for at in range(np.uint64(starts[row]), np.uint64(min(starts[row + 1], starts[row] + depth))):
            column, value = np.uint32(columns[at]), values[at] * weight
            space[column] = max(space[column], value) if largest else space[column] + value
            keys[read] = column
            read += np.uint64(1)
    found = np.uint64(0)
    for key in keys:  # Without a branch, as the processor cannot guess which keys repeat.
        total, space[np.uint32(key)] = space[np.uint32(key)], 0
        keys[found], sums[found] = key, total
        found += np.uint64(total != 0)
    return keys[:found], sums[:found]


_NO_KEYS, _NO_FLAGS, _NO_ROWS = np.empty(0, np.int32), np.empty(0, bool), np.empty(0, np.int64)
_STEP = types.Tuple((*TABLE, NUMBER))
_WALK = types.Tuple((NUMBER, KEYS, types.boolean, _STEP, NUMBER, _STEP))
_WALKS = types.ListType(_WALK)


@compiled()
def no_walks() -> Any:
    """A list that stays on the compiled side, so that a call need not hand over every array of every table."""
    return List.empty_list(_WALK)


@compiled(_WALKS, NUMBER, KEYS, types.boolean, _STEP, NUMBER, _STEP)
def add_walk(walks: Any, seeds: int, via: Rows, largest: bool, first: Any, kept: int, second: Any) -> None:
    walks.append((seeds, via, largest, first, kept, second))


@compiled(_WALKS, ROWS, VALUES, ROWS, SPACE)
def walk(walks: Any, seeds: Rows, weights: Floats, bounds: Rows, space: Floats) -> tuple[Rows, Floats, Rows]:
    """Where each of `ml.walks.Walk` ends, end to end, and how many entries that is for each."""
    found, lengths = [], np.empty(len(walks), np.int64)
    for number in range(len(walks)):
        part, via, largest, (starts, columns, values, entries), kept, then = walks[number]
        rows = seeds[bounds[part] : bounds[part + 1]].copy()
        for at in range(len(rows) if len(via) else 0):
            rows[at] = via[rows[at]]
        own = weights[bounds[part] : bounds[part + 1]]
        keys, sums = combine_rows(starts, columns, values, rows, own, entries // max(len(rows), 1), largest, space)
        if kept:
            rows, own = heaviest(keys, sums, kept, _NO_KEYS, _NO_FLAGS, _NO_ROWS, space)
            keys, sums = combine_rows(then[0], then[1], then[2], rows, own, then[3], False, space)
        found.append((keys, sums))
        lengths[number] = len(keys)
    every_key, every_sum, start = np.empty(lengths.sum(), np.int32), np.empty(lengths.sum(), np.float32), 0
    for keys, sums in found:
        these_keys, these_sums = every_key[start:], every_sum[start:]
        for at in range(len(keys)):
            these_keys[at], these_sums[at] = keys[at], sums[at]
        start += len(keys)
    return every_key, every_sum, lengths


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
    _fetch_rows(starts, columns, values, rows, _FETCHED)
    found = np.empty(len(rows), np.float32)
    for place, row in enumerate(rows):
        total = np.float32(0)
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            total += values[at] * space[np.uint32(columns[at])]
        found[place] = total
    for key in keys:
        space[key] = 0
    return found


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
        for at in range(np.uint64(start), np.uint64(start + lengths[run] if column >= 0 else start)):
            marked = places[np.uint32(keys[at])]
            if marked:
                out[marked - 1, column] = values[at]
        start += lengths[run]
    for place, key in enumerate(wanted):
        if places[key] != place + 1:  # It is wanted more than once.
            for other in columns:
                if other >= 0:
                    out[place, other] = out[places[key] - 1, other]
    for key in wanted:
        places[key] = 0
