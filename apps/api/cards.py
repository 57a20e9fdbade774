"""A list's items as JSON. What is said of each product is encoded ahead, all at once."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import orjson
import polars as pl
from django.conf import settings

from apps.catalog.shelf import Shelf, until_changed
from ml.listing import Item

_SITE = "\x01"  # stands for our own address, which may differ by call; JSON holds no such byte


@until_changed("sku", "title", "url", "image", "picture", "price")
def encoded(shelf: Shelf) -> list[bytes]:
    """Each product's object, up to where its score follows."""
    stored = pl.when(pl.col("picture") != "").then(settings.MEDIA_URL + pl.col("picture"))
    image = pl.when(pl.col("image").str.contains("(?i)^https?://")).then("image").otherwise(stored)
    card = pl.struct("sku", "title", pl.col("url").replace("", None), image.alias("image"), "price")
    opening = card.struct.json_encode().str.strip_suffix("}") + ',"score":'
    # Within a shop's text a quotation mark has a backslash before it, so this finds only the field.
    opening = opening.str.replace('"image":"/', f'"image":"{_SITE}/', literal=True)
    return shelf.products.select(opening.cast(pl.Binary)).to_series().to_list()


@lru_cache(maxsize=4096)
def _closing(reason: str) -> bytes:
    return b',"reason":%b},' % orjson.dumps(reason)


def cards_json(shelf: Shelf, items: Sequence[Item], site: str) -> bytes:
    if not items:
        return b"[]"
    rows, scores, reasons, _ = zip(*items, strict=True)
    parts = map(encoded(shelf).__getitem__, rows), orjson.dumps(scores)[1:-1].split(b","), map(_closing, reasons)
    body = b"".join(chain.from_iterable(zip(*parts, strict=True)))
    return b"[%b]" % body[:-1].replace(_SITE.encode(), orjson.dumps(site)[1:-1])
