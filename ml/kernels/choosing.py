"""Choosing the heaviest of the entries that a sieve lets through."""

import numpy as np
from numba import types

from ml.arrays import Floats, Mask, Rows
from ml.compiling import FLAGS, KEYS, NUMBER, ROWS, SPACE, VALUES, compiled

_SIEVE = (KEYS, FLAGS, ROWS, SPACE)
_FEW = 8  # keys that are sooner compared with than looked up
_MOST_LOOKED = 5000  # Beyond it, a bar takes longer to find than all keys to sift.
_STRIDE, _ONE = 8, np.uint64(1)


@compiled(VALUES, NUMBER, dense=True)
def _bar(values: Floats, count: int) -> float:
    """A value that about `count` of them pass, going by every eighth."""
    kept = count // _STRIDE + 1
    top = np.full(kept, -np.inf, np.float32)
    for at in range(0, len(values), _STRIDE):
        if values[at] > top[kept - 1]:
            place = kept - 1
            while place and top[place - 1] < values[at]:
                top[place] = top[place - 1]
                place -= 1
            top[place] = values[at]
    return top[kept - 1]


@compiled(VALUES, types.float32, dense=True)
def _reaching(values: Floats, bar: float) -> Rows:
    places, found = np.empty(len(values), np.int64), np.uint64(0)
    for at in range(len(values)):
        places[found] = at
        found += np.uint64(values[at] >= bar)
    return places[:found]


@compiled(ROWS, VALUES, NUMBER, dense=True)
def _ordered(places: Rows, values: Floats, count: int) -> Rows:
    """The `count` places with the highest values, highest first and the earlier among equals."""
    count = min(count, len(places))
    top, scores, held = np.empty(count, np.int64), np.empty(count, np.float32), 0
    for at in places[: len(places) if count else 0]:
        value = values[at]
        if held < count or value > scores[held - 1]:
            held = min(held + 1, count)
            place = np.uint64(held - 1)
            while place and scores[place - _ONE] < value:
                top[place], scores[place] = top[place - _ONE], scores[place - _ONE]
                place -= _ONE
            top[place], scores[place] = at, value
    return top


@compiled(KEYS, *_SIEVE)
def sift(rows: Rows, kinds: Rows, passes: Mask, unwanted: Rows, space: Floats) -> Mask:
    """Whether each row is of a kind that passes, and is not unwanted. Without kinds, all pass."""
    passed = np.ones(len(rows), np.bool_)
    for at, row in enumerate(rows[: len(rows) if len(kinds) else 0]):
        passed[at] = passes[np.uint32(kinds[np.uint32(row)])]
    if len(unwanted) <= _FEW:
        for other in unwanted:
            for at in range(len(rows)):
                passed[at] &= rows[at] != other
        return passed
    for other in unwanted:
        space[other] = 1
    for at, row in enumerate(rows):
        passed[at] &= space[row] == 0
    for other in unwanted:
        space[other] = 0
    return passed


@compiled(KEYS, VALUES, NUMBER, *_SIEVE)
def heaviest(
    keys: Rows, values: Floats, count: int, kinds: Rows, passes: Mask, unwanted: Rows, space: Floats
) -> tuple[Rows, Floats]:
    """Of the keys that pass `sift`, the `count` with the highest values. Only those near the top are sifted."""
    looked = count * 3 // 2
    while True:
        every = looked * 2 >= len(keys) or looked > _MOST_LOOKED
        places = _reaching(values, -np.inf if every else _bar(values, looked))
        passed, found = np.empty(len(places), np.int32), 0
        for at, place in enumerate(places):
            passed[at] = keys[place]
        for at, passing in enumerate(sift(passed, kinds, passes, unwanted, space)):
            places[found] = places[at]
            found += passing
        if found >= count or every:
            break
        looked *= 3
    top = _ordered(places[:found], values, count)
    weights = np.empty(len(top), np.float32)
    for at, place in enumerate(top):
        top[at], weights[at] = keys[place], values[place]
    return top, weights


@compiled(KEYS, VALUES, ROWS, ROWS, ROWS, *_SIEVE)
def heaviest_of_each(
    keys: Rows,
    values: Floats,
    lengths: Rows,
    counts: Rows,
    more: Rows,
    kinds: Rows,
    passes: Mask,
    unwanted: Rows,
    space: Floats,
) -> tuple[Rows, Mask]:
    """`heaviest` of each run of entries, and then `more`, each key once. Also which runs fell short."""
    chosen, found, start = np.empty(counts.sum() + len(more), np.int64), 0, 0
    short = np.empty(len(lengths), np.bool_)
    for run in range(len(lengths)):
        stop = start + lengths[run]
        top = heaviest(keys[start:stop], values[start:stop], counts[run], kinds, passes, unwanted, space)[0]
        short[run] = len(top) < counts[run] and stop > start
        for key in top:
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
    return chosen[:distinct], short
