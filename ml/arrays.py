"""Names for the arrays that pass between modules, and the index arithmetic they share."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.integer[Any]]  # positions in the catalog
Codes = NDArray[np.integer[Any]]  # small integers that stand for names; -1 is "none"
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Arrays = Mapping[str, NDArray[Any]]

NO_ROWS: Rows = np.empty(0, np.intp)


def as_rows(values: Iterable[int]) -> Rows:
    return np.fromiter(values, np.intp)


def falling(scores: Floats) -> Rows:
    """All positions, highest score first, and the earlier first among equals."""
    return (-scores).argsort(kind="stable")


def best(scores: Floats, count: int) -> Rows:
    """Positions of the `count` highest scores, highest first, and the earlier first among equals."""
    if len(scores) <= 2 * count:
        return falling(scores)[:count]
    top = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return top[falling(scores[top])[:count]]


def place_in_run(keys: Codes) -> Rows:
    """For grouped keys, each one's place in its group: a a a b b gives 0 1 2 0 1."""
    position = np.arange(len(keys))
    starts = np.ones(len(keys), bool)
    starts[1:] = keys[1:] != keys[:-1]
    return position - np.maximum.accumulate(np.where(starts, position, 0))


def grouped(keys: Codes) -> list[Rows]:
    """The positions of each distinct key."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


def by_anchor(score: Callable[[int, Rows], Floats], anchors: Rows, others: Rows) -> Floats:
    """Scores pairs with one call for each distinct anchor."""
    scores = np.empty(len(anchors), np.float32)
    for pairs in grouped(anchors):
        scores[pairs] = score(int(anchors[pairs[0]]), others[pairs])
    return scores


def nest(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def unnest(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}."
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}
