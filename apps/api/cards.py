"""A list's items as JSON. What seldom changes of each product is encoded ahead, all at once."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import orjson
import polars as pl
from django.conf import settings

from apps.catalog.shelf import Shelf, until_changed
from ml.arrays import Floats, Rows
from ml.listing import Item

_ITEM = b'%b,"price":%b,"score":%b,"reason":%b},'
_reason = lru_cache(maxsize=4096)(orjson.dumps)


class Encoded(NamedTuple):
    text: bytes  # each product's object without its closing brace, end to end
    spans: Rows


@until_changed("sku", "title", "url", "image", "picture")
def encoded(shelf: Shelf) -> Encoded:
    stored = pl.when(pl.col("picture") != "").then(settings.MEDIA_URL + pl.col("picture"))
    image = pl.when(pl.col("image").str.contains("^https?://")).then("image").otherwise(stored)
    card = pl.struct("sku", "title", url=pl.col("url").replace("", None), image=image)
    cards = shelf.products.select(card.struct.json_encode().str.strip_suffix("}")).to_series()
    ends = np.cumsum((lengths := cards.str.len_bytes().to_numpy()), dtype=np.int64)
    return Encoded(cards.str.join().cast(pl.Binary).item(), np.column_stack([ends - lengths, ends]))


@until_changed("price")
def _prices(shelf: Shelf) -> Floats:
    return shelf.products["price"].fill_null(np.nan).to_numpy()


def cards_json(shelf: Shelf, items: Sequence[Item], site: str) -> bytes:
    if not items:
        return b"[]"
    (text, spans), (named, scores, reasons, _) = encoded(shelf), zip(*items, strict=True)
    rows = np.array(named)
    cards = [text[start:end] for start, end in spans.take(rows, 0).tolist()]
    parts = zip(cards, _each(_prices(shelf).take(rows).tolist()), _each(scores), map(_reason, reasons), strict=True)
    body = (_ITEM * len(items)) % (*chain.from_iterable(parts),)
    # Within a shop's text a quotation mark has a backslash before it, so this finds only the field.
    return b"[%b]" % body[:-1].replace(b'"image":"/', b'"image":%b/' % orjson.dumps(site)[:-1])


def _each(numbers: Sequence[float]) -> list[bytes]:
    """NaN becomes null."""
    return orjson.dumps(numbers)[1:-1].split(b",")
