"""The part of a query that a source starts from."""

from collections.abc import Callable
from enum import IntEnum
from functools import wraps

import numpy as np

from ml.arrays import Floats, Rows, as_rows
from ml.session.model import VIEWS
from ml.snapshot import Made, Owner
from ml.source import Query

PURCHASES = 200
_FADING = (0.85 ** np.arange(VIEWS)[::-1]).astype(np.float32)
_EVEN = np.ones(PURCHASES, np.float32)


class Seeds(IntEnum):
    ANCHORS = 0
    VIEWED = 1
    BOUGHT = 2
    VISIT = 3  # the views and the anchors, each once and all alike

    def of(self, query: Query) -> tuple[Rows, Floats]:
        """The products and their weights. Among VIEWED, the older a view, the less it weighs."""
        kept = vars(query)
        return (kept.get("seeds") or kept.setdefault("seeds", _all_seeds(query)))[self]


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


def _all_seeds(query: Query) -> list[tuple[Rows, Floats]]:
    anchors, bought = (rows[-PURCHASES:].astype(np.int64) for rows in (query.anchors, query.bought))
    viewed = query.viewed[-VIEWS:].astype(np.int64)
    visit = as_rows(dict.fromkeys([*viewed.tolist(), *anchors.tolist()]))[-PURCHASES:]
    return [
        (anchors, _EVEN[: len(anchors)]),
        (viewed, _FADING[VIEWS - len(viewed) :]),
        (bought, _EVEN[: len(bought)]),
        (visit, _EVEN[: len(visit)]),
    ]
