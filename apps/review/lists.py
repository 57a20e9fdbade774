"""An anchor's list as its product page shows it, with the decisions behind it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from apps.catalog.browsing import products_at
from apps.catalog.models import Product
from apps.core.errors import Refused
from apps.merchandising.models import Pin
from apps.recommend.complements import complements
from apps.recommend.engine import Engine
from apps.review.looks import block_words
from ml.listing import Origin
from ml.rules import Block
from ml.source import Query
from ml.strategies import BLEND, SINGLE, STRATEGIES

COMPARED = 6


@dataclass
class Entry:
    product: Product
    reason: str
    pin: Pin | None = None
    # The pins beside it, with which it can change places.
    earlier: Product | None = None
    later: Product | None = None


class Column(NamedTuple):
    strategy: str
    about: str  # what it goes by, or why it cannot answer
    products: list[Product]


def entries(engine: Engine, query: Query, pins: list[Pin], limit: int) -> list[Entry]:
    items = complements(engine, query, limit=limit)
    by_product = {pin.product_id: pin for pin in pins}
    found = [
        Entry(product, item.reason, by_product.get(product.pk) if item.origin is Origin.PIN else None)
        for item, product in zip(items, products_at(engine.shelf, [item.row for item in items]), strict=True)
    ]
    for first, second in pairwise(entry for entry in found if entry.pin):
        first.later, second.earlier = second.product, first.product
    return found


def idle_pins(engine: Engine, query: Query, pins: list[Pin]) -> list[Entry]:
    """The pins that shoppers do not see today, each with the cause."""
    anchor = int(query.anchors[0])
    blocks = engine.rules.check(query.anchors, engine.shelf.rows([pin.product_id for pin in pins]))
    return [
        Entry(pin.product, block_words(engine, Block(block), anchor, pin.product) if block else pin.period, pin)
        for pin, block in zip(pins, blocks.tolist(), strict=True)
        if block or pin.is_over or pin.is_ahead
    ]


def comparison(engine: Engine, query: Query) -> list[Column]:
    def column(strategy: str) -> Column:
        try:
            items = complements(engine, query, limit=COMPARED, strategy=strategy)
        except Refused as missing:
            return Column(strategy, str(missing), [])
        about = "What shoppers see: all that the shop’s data tells, together" if strategy == BLEND else SINGLE[strategy]
        return Column(strategy, about, products_at(engine.shelf, np.array([item.row for item in items], np.intp)))

    return [column(strategy) for strategy in STRATEGIES]
