"""From each category that goes with the anchor's, the products that match it best in words, looks, colour and brand."""

import numpy as np

from ml.arrays import Floats, Rows, grouped
from ml.colors import FAMILIES
from ml.nearest import top_columns
from ml.snapshot import Snapshot
from ml.source import Training, Unsupported
from ml.sources import embeddings, texts
from ml.sources.categories import shelves_beside
from ml.sources.vectors import Vectors
from ml.spilling import spilled
from ml.table import Table

CATEGORIES = 10
SEARCHED = 400  # of a category, its best sellers
PICKED = 5
BATCH = 4096


def _style(snapshot: Snapshot) -> Floats:
    catalog, content = snapshot.catalog, snapshot.content
    colors = texts.unit((catalog.colors[:, None] >> np.arange(len(FAMILIES)) & 1).astype(np.float32))
    brands = texts.unit(np.random.default_rng(0).standard_normal((catalog.brand.max() + 2, 16)))[catalog.brand]
    brands *= ((catalog.brand >= 0) & (np.ptp(catalog.brand) > 0))[:, None]
    parts = [embeddings.meanings(content)[:, :48], 0.7 * embeddings.looks(content)[:, :24], 0.5 * colors, 0.5 * brands]
    style = np.hstack(parts).astype(np.float32)
    return spilled(np.ascontiguousarray(style[:, style.any(axis=0)]))


def matching(snapshot: Snapshot, training: Training) -> Vectors:
    style, rules, shelves = _style(snapshot), snapshot.rules, shelves_beside(snapshot)
    if not style.any():
        raise Unsupported("It needs product text, colours, brands or pictures.")
    none = np.empty(0, np.int32)
    found: list[tuple[Rows, Rows, Floats]] = [(none, none, np.empty(0, np.float32))]
    for anchors in grouped(rules.kind):
        blocks, left = rules.kind_blocks(int(rules.kind[anchors[0]])), CATEGORIES
        for shelf, fit in zip(*shelves.fits.row(shelves.shelf[anchors[0]]), strict=True):
            others = shelves.products.row(shelf)[0]
            others = others[blocks[rules.kind[others]] == 0][:SEARCHED]
            for start in range(0, len(anchors) if len(others) else 0, BATCH):
                batch = anchors[start : start + BATCH]
                scores = style[batch] @ style[others].T
                top = top_columns(scores, PICKED)
                values = np.take_along_axis(scores, top, 1) + 0.1 * np.log(fit)
                found.append((batch.astype(np.int32).repeat(top.shape[1]), others[top].ravel(), values.ravel()))
            if not (left := left - bool(len(others))):
                break
    rows, columns, values = (np.concatenate(parts) for parts in zip(*found, strict=True))
    return Vectors(style, style, Table.of_entries(rows, columns, values, len(style)))
