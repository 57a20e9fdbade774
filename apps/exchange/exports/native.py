"""GoesWith's own files, for a shop that builds its own link."""

import io
from collections.abc import Iterable

import numpy as np
import polars as pl

from apps.exchange.exports.plan import complements_of, for_each
from apps.exchange.exports.target import Files
from apps.exchange.report import Progress, unwatched
from apps.exchange.writing import guarded
from apps.recommend.collections import approved
from apps.recommend.engine import Engine

LENGTH = 20


def write(engine: Engine, listed: list[int], progress: Progress) -> tuple[Files, str]:
    """The files, and a sentence about them."""
    skus = pl.Series(map(guarded, engine.shelf.products["sku"].to_list()), dtype=pl.String)

    def file(header: list[str], anchors: list[int], lists: Iterable[list[int]]) -> tuple[bytes, int]:
        grid = np.full((len(anchors), LENGTH), -1, np.int32)
        for place, rows in enumerate(lists):
            grid[place, : len(rows)] = rows
        places, ranks = np.nonzero(grid >= 0)
        columns = skus.gather(np.array(anchors, np.int32)[places]), ranks + 1, skus.gather(grid[places, ranks])
        pl.DataFrame(dict(zip(header, columns, strict=True))).write_csv(written := io.BytesIO())
        return written.getvalue(), int((grid[:, 0] >= 0).sum())

    lists = for_each(lambda anchor: complements_of(engine, anchor, LENGTH), listed, progress)
    complements, with_lists = file(["sku", "rank", "complement_sku"], listed, lists)
    decided = [anchor for anchor in listed if anchor in engine.curation.approved]
    members = for_each(lambda anchor: approved(engine, anchor).tolist(), decided, unwatched)
    collections, with_collections = file(["anchor_sku", "position", "member_sku"], decided, members)
    files = {"complements.csv": complements, "approved_collections.csv": collections}
    return files, f"Products with complements: {with_lists:,}. With an approved collection: {with_collections:,}."
