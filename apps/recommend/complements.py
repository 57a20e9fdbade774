"""Complements for a product or a cart, by SKU."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from apps.activity.history import NO_HISTORY, History
from apps.core.errors import Refused
from apps.recommend.engine import Engine
from ml.arrays import Floats, Rows, as_rows
from ml.listing import Item
from ml.source import Query, Unsupported
from ml.strategies import BLEND, STRATEGIES


def query_for(
    engine: Engine,
    skus: Sequence[str],
    *,
    viewed: Sequence[str] = (),
    bought: Sequence[str] = (),
    stored: History = NO_HISTORY,
) -> Query:
    """An unknown anchor is refused, and unknown SKUs in a history are dropped. The stored history comes first.

    A SKU that `bought` names twice was bought again. One that is also stored was not, as that may be the same order.
    """
    shelf = engine.shelf

    def history(ids: Sequence[int], named: Sequence[str]) -> Rows:
        if len(ids) == 0:
            return shelf.known(named)
        rows = shelf.rows(ids)
        return np.concatenate([rows[rows < len(shelf)], shelf.known(named)])

    anchors = as_rows(dict.fromkeys(shelf.find(sku) for sku in skus))
    if not (viewed or bought or any(stored)):
        return Query(anchors)
    rebought = history(stored.rebought_ids, [sku for sku, times in Counter(bought).items() if times > 1])
    return Query(anchors, history(stored.viewed_ids, viewed), history(stored.bought_ids, bought), rebought)


def require_strategy(engine: Engine, strategy: str) -> None:
    """Refuses a strategy that the live release cannot answer, and says what is missing."""
    if strategy not in STRATEGIES:
        raise Refused(f"There is no strategy “{strategy}”. Choose from {', '.join(STRATEGIES)}.")
    if strategy == BLEND:
        return
    if not engine.answers.recommender:
        raise Refused(f"{strategy} cannot answer before the first refresh.")
    try:
        engine.answers.recommender.source(strategy)
    except Unsupported as missing:
        raise Refused(f"{strategy} cannot answer for this shop. {missing}") from missing


def complements(engine: Engine, query: Query, *, limit: int, strategy: str = BLEND) -> list[Item]:
    require_strategy(engine, strategy)
    return engine.answers.complements(query, limit, strategy)


def pair_scores(engine: Engine, anchors: Rows, others: Rows, *, strategy: str = BLEND) -> Floats:
    """The model's view alone, before the rules."""
    require_strategy(engine, strategy)
    answers = engine.answers
    if not answers.recommender:
        raise Refused("Pairs cannot be scored before the first refresh.")
    known = np.arange(len(engine.shelf))
    for newer in np.unique(np.append(anchors, others)).tolist():
        if newer >= len(answers.recommender):
            known[newer] = answers.speakers(newer)[-1]
    return answers.recommender.score_pairs(known[anchors], known[others], strategy)
