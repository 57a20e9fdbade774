"""A list's items as JSON. A product's part is encoded once, as fetching its fields takes longer than ranking it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import orjson

from apps.catalog.shelf import CARD_COLUMNS, Shelf, until_changed
from ml.listing import Item

_ITEM = b'%b,"score":%b,"reason":%b},'
_reason = lru_cache(maxsize=4096)(orjson.dumps)


@until_changed(*CARD_COLUMNS)
def _encoded(shelf: Shelf) -> list[bytes]:
    """By row, a card without its closing brace, or nothing yet."""
    return [b""] * len(shelf)


def cards_json(shelf: Shelf, items: Sequence[Item], site: str) -> bytes:
    if not items:
        return b"[]"
    encoded, (rows, scores, reasons, _) = _encoded(shelf), zip(*items, strict=True)

    def encode(row: int) -> bytes:
        encoded[row] = card = orjson.dumps(shelf.card(row))[:-1]
        return card

    cards = [encoded[row] or encode(row) for row in rows]
    parts = zip(cards, orjson.dumps(scores)[1:-1].split(b","), map(_reason, reasons), strict=True)
    body = (_ITEM * len(items)) % (*chain.from_iterable(parts),)
    # Within a shop's text a quotation mark has a backslash before it, so this finds only the field.
    return b"[%b]" % body[:-1].replace(b'"image":"/', b'"image":%b/' % orjson.dumps(site)[:-1])
