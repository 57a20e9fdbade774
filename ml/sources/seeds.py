"""The part of a query that a source starts from."""

from collections.abc import Callable
from enum import IntEnum
from functools import wraps
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np

from ml.arrays import Floats, Rows
from ml.snapshot import Made, Owner
from ml.source import VIEWS, Query

PURCHASES = 200
_FADING = (0.85 ** np.arange(VIEWS)[::-1]).astype(np.float32)


class Seeds(IntEnum):
    ANCHORS = 0
    VIEWED = 1
    BOUGHT = 2
    VISIT = 3  # the views and the anchors, each once and all alike
    ANYONE = 4  # just the row 0, whatever the query

    def of(self, query: Query) -> tuple[Rows, Floats]:
        """The products and their weights. Among VIEWED, the older a view, the less it weighs."""
        return _by_part(query)[0][self]


def all_seeds(query: Query) -> tuple[Rows, Floats, Rows]:
    """Every part's products and weights, end to end, and where each part starts."""
    return _by_part(query)[1]


def once_a_query(work: Callable[[Owner, Query], Made]) -> Callable[[Owner, Query], Made]:
    """Keeps each owner's answer to the newest query, as `blend` asks first for proposals and then for scores."""
    kept: tuple[Query | None, dict[int, tuple[Owner, Made]]] = None, {}

    @wraps(work)
    def remembering(owner: Owner, query: Query) -> Made:
        nonlocal kept
        asked, answers = kept
        if asked is not query:
            kept = _, answers = query, {}
        if id(owner) not in answers:
            answers[id(owner)] = owner, work(owner, query)  # The owner is held, so that no other takes its id.
        return answers[id(owner)][1]

    return remembering


def _by_part(query: Query) -> Any:
    kept = vars(query)
    if "seeds" not in kept:
        anchors, viewed = query.anchors[-PURCHASES:].tolist(), query.viewed[-VIEWS:].tolist()
        parts = [
            anchors,
            viewed,
            query.bought[-PURCHASES:].tolist(),
            [*dict.fromkeys(viewed + anchors)][-PURCHASES:],
            [0],
        ]
        rows, bounds = np.array([*chain(*parts)], np.int64), [*accumulate(map(len, parts), initial=0)]
        weights = np.ones(len(rows), np.float32)
        weights[bounds[1] : bounds[2]] = _FADING[VIEWS - len(viewed) :]
        apart = [(rows[start:end], weights[start:end]) for start, end in pairwise(bounds)]
        kept["seeds"] = apart, (rows, weights, np.array(bounds))
    return kept["seeds"]
