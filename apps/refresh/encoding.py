"""Runs the pretrained encoders over what they have not met, for as long as it is given."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
from django.conf import settings
from django.core.files.storage import default_storage

from apps.catalog.shelf import Shelf
from apps.core import walking
from apps.refresh.vector_cache import VectorCache
from ml.arrays import Floats
from ml.catalog import Content
from ml.crew import ALONE, Crew, part
from ml.sources import texts
from ml.stages import Stage

logger = logging.getLogger(__name__)

ENOUGH = 0.9  # until this share is encoded, the vectors would favour the products that came first
SAVE_SECONDS = 20
BLOCK = 128  # a whole number of either encoder's batches
DESCRIPTION_LETTERS = 120
FEW_PICTURES = 10  # Up to this many in a folder, asking for each is quicker than listing the folder.

Encode = Callable[[Sequence[str]], Floats]


@dataclass
class Encoded:
    content: Content
    notes: list[str] = field(default_factory=list)
    unfinished: bool = False  # whether another turn is worth asking for


def encode(shelf: Shelf, content: Content, seconds: float, stage: Stage, crew: Crew = ALONE) -> Encoded:
    """`seconds` is for the texts; the pictures get twice as long."""
    encoded = Encoded(content)
    reading, looking = stage.parts([1, 2])
    worded = np.diff(texts.everything(content).indptr) > 0
    pairs = zip(content.titles, content.descriptions, worded, strict=True)
    said = [f"{title}. {text[:DESCRIPTION_LETTERS]}" if has_words else "" for title, text, has_words in pairs]
    pictures = shelf.products["picture"].to_list()
    text_vectors = _vectors("texts", settings.TEXT_ENCODER, said, seconds, reading, crew, encoded)
    picture_vectors = _vectors("pictures", settings.PICTURE_ENCODER, pictures, 2 * seconds, looking, crew, encoded)
    if text_vectors is not None or picture_vectors is not None:
        encoded.content = replace(content, text_vectors=text_vectors, picture_vectors=picture_vectors)
    return encoded


def _vectors(
    what: str, name: str, contents: list[str], seconds: float, stage: Stage, crew: Crew, encoded: Encoded
) -> Floats | None:
    wanted = len(set(contents) - {""})
    if not name or not wanted:
        return None
    cache = VectorCache(name)
    missing = cache.missing(contents)
    if what == "pictures" and (absent := _absent_pictures(missing)):
        encoded.notes.append(f"{len(absent):,} of {wanted:,} pictures are missing from storage, and were left out.")
        wanted, missing = wanted - len(absent), [one for one in missing if one not in absent]
    left = len(missing)
    if missing and seconds:
        shards = _shards(missing, crew.size)
        started = [
            crew.start(f"Encoding {what}, {number} of {len(shards)}", encode_shard, what, name, shard, seconds)
            for number, shard in enumerate(shards, 1)
        ]
        done = [made(own) for made, own in zip(started, stage.parts([1] * len(shards)), strict=True)]
        if len(shards) > 1:  # This machine may have an encoder that a helper lacks.
            done = [
                encode_shard(what, name, shard, seconds, stage.parts([1, 0])[1]) if count is None else count
                for shard, count in zip(shards, done, strict=True)
            ]
        left -= sum(filter(None, done))
        if None in done:
            encoded.notes.append(f"The encoder {name} could not be loaded, so new {what} were left out.")
        elif left:
            encoded.unfinished |= left < len(missing)  # After a turn that stored nothing, so would the next.
            encoded.notes.append(f"{left:,} of {wanted:,} {what} are still to be encoded.")
    return cache.vectors(contents) if wanted and wanted - left >= ENOUGH * wanted else None


def _absent_pictures(names: list[str]) -> set[str]:
    by_folder: dict[str, set[str]] = defaultdict(set)
    for name in names:
        by_folder[name.rpartition("/")[0]].add(name)
    absent: set[str] = set()
    for folder, inside in by_folder.items():
        if len(inside) <= FEW_PICTURES:
            absent |= {name for name in inside if not default_storage.exists(name)}
        else:
            absent |= inside - set(walking.files_under(default_storage, folder))
    return absent


def _shards(contents: list[str], most: int) -> list[list[str]]:
    """By length, so that a batch is not padded to its one long text, and in the same batches for any `most`."""
    ordered = sorted(contents, key=len)
    blocks = [ordered[start : start + BLOCK] for start in range(0, len(ordered), BLOCK)]
    return [list(chain(*blocks[first::most])) for first in range(min(most, len(blocks)))]


@part
def encode_shard(what: str, name: str, contents: list[str], seconds: float, stage: Stage) -> int | None:
    """How many it added to the cache, or None if the encoder cannot be loaded."""
    progress = stage.step(f"Encoding {what}")
    try:
        encoder = _read(name) if what == "texts" else _look(name)
    except (OSError, ValueError) as error:
        logger.info("%s could not be loaded: %s", name, error)
        return None
    return _fill(VectorCache(name), *encoder, contents, seconds, progress)


def _fill(
    cache: VectorCache, run: Encode, batch: int, contents: list[str], seconds: float, progress: Callable[[float], None]
) -> int:
    """Encode until the time is up, and return how many vectors were stored."""
    began = saved = time.monotonic()
    first, stored, vectors = 0, 0, []
    for start in range(0, len(contents), batch):
        vectors.append(run(contents[start : start + batch]))
        now, end = time.monotonic(), min(start + batch, len(contents))
        late = now - began > seconds
        if late or end == len(contents) or now - saved > SAVE_SECONDS:
            stored += cache.add(contents[first:end], np.concatenate(vectors))
            first, vectors, saved = end, [], now
        if late:
            break
        progress(max(end / len(contents), (now - began) / seconds))
    return stored


def _read(name: str) -> tuple[Encode, int]:
    from ml.encoders import TextEncoder

    return TextEncoder(name), TextEncoder.batch


def _look(name: str) -> tuple[Encode, int]:
    from PIL import Image

    from ml.encoders import PictureEncoder

    encoder = PictureEncoder(name)
    blank = Image.new("RGB", (encoder.side, encoder.side))

    def opened(stored: str) -> tuple[Image.Image, float]:
        """The picture, and a factor for its vector: a broken one says nothing, and a missing one may yet come."""
        try:
            with default_storage.open(stored) as file:
                return encoder.open(file), 1
        except (OSError, Image.DecompressionBombError) as error:
            return blank, np.nan if isinstance(error, FileNotFoundError) else 0

    def run(names: Sequence[str]) -> Floats:
        pictures, factors = zip(*map(opened, names), strict=True)
        return encoder(list(pictures)) * np.array(factors)[:, None]

    return run, encoder.batch
