"""Fits the plain features."""

import numpy as np
from scipy import sparse

from ml import colors
from ml.arrays import Codes, Floats
from ml.blend.traits import Traits
from ml.snapshot import Events, Links, Snapshot
from ml.sources import matrices as m
from ml.sources.categories import between
from ml.sources.category_names import lines_of_goods
from ml.sources.series import is_name, leading_words
from ml.table import Table

PARTNERS = 400  # kept for each group
DOUBT = 4  # labels that say nothing, added to each pair of groups
NEUTRAL = colors.bits(["black", "white", "gray", "beige"])


def _ancestors(snapshot: Snapshot, depth: int) -> Codes:
    """Each product's category so many levels down, not counting the levels at the top that all products share."""
    lines, category = snapshot.rules.tree.lines, snapshot.catalog.category
    used = [lines[node] for node in np.unique(category[category >= 0])]
    common = sum(len(set(level)) == 1 for level in zip(*used, strict=False))
    return np.array([line[: common + depth][-1] for line in lines] + [-1])[category]


def _log_price(snapshot: Snapshot) -> Floats:
    price = snapshot.catalog.price
    return np.log(np.where(price > 0, price, np.nan)).astype(np.float32)


def _price_bands(snapshot: Snapshot) -> Codes:
    """Cheap, middling or dear for its category."""
    log_price, shelf = _log_price(snapshot), snapshot.catalog.category + 1
    known = ~np.isnan(log_price)
    usual = np.bincount(shelf, np.nan_to_num(log_price)) / np.maximum(np.bincount(shelf, known), 1)
    return np.where(known, np.digitize(log_price - usual[shelf], [-0.5, -0.15, 0.15, 0.5]), -1)


def _own(snapshot: Snapshot) -> Floats:
    def count(events: Events, half_life_days: float) -> Floats:
        return np.bincount(events.product, m.recency(events, half_life_days), snapshot.size).astype(np.float32)

    catalog, bought, seen = snapshot.catalog, m.last_purchases(snapshot), m.views(snapshot)
    named = m.sums(m.collections(snapshot), 0) + m.sums(m.addons(snapshot) + m.addons(snapshot).T, 0)
    neutral = (catalog.colors != 0) & (catalog.colors & ~NEUTRAL == 0)
    size = np.bincount(catalog.category + 1)[catalog.category + 1]
    columns = [
        named,
        m.sums(m.linked(snapshot), 1),
        count(bought, 365),
        count(bought, 21),
        count(bought, 3),
        count(seen, 60),
        count(seen, 1),
    ]
    return np.stack([*columns, m.tried(snapshot, 60), m.tried(snapshot, 7), neutral, size], axis=1).astype(np.float32)


def _verdicts(labels: Links, keys: Codes, width: int) -> Table:
    surprise = np.tile(labels.positive - (labels.positive.mean() if len(labels) else 0), 2).repeat(keys.shape[1])
    first, second = keys[np.append(labels.anchor, labels.other)], keys[np.append(labels.other, labels.anchor)]
    pairs, which = np.unique(first.ravel().astype(np.int64) * width + second.ravel(), return_inverse=True)
    usual = np.bincount(which, surprise) / (np.bincount(which) + DOUBT)
    return Table.of_entries(pairs // width, pairs % width, usual, width)


def fit_traits(snapshot: Snapshot) -> Traits:
    catalog, everything = snapshot.catalog, m.evidence(snapshot)
    groupings = [
        (catalog.category, m.linked(snapshot)),
        (np.append(snapshot.rules.tree.parent, -1)[catalog.category], everything),
        (catalog.brand, everything),
        (leading_words(snapshot.content), everything),
        (np.where(catalog.colors > 0, catalog.colors, -1), everything),
        (_ancestors(snapshot, 2), everything),
        (_ancestors(snapshot, 1), everything),
        (_price_bands(snapshot), everything),
        (catalog.category, m.shopped(snapshot)),
    ]
    keys, rarities, margins, blocks, width = [], [], [], [], 0
    for codes, strength in groupings:
        names, numbers, sizes = np.unique(codes, return_inverse=True, return_counts=True)
        seen = between(strength, numbers, len(names))
        keys.append(numbers + width)
        width += len(names)
        rarities.append(np.where(names >= 0, np.log(snapshot.size / sizes), 0))
        margins.append(m.sums(seen, 1) / np.sqrt(seen.sum() + 1e-9))
        blocks.append(m.trimmed(seen, PARTNERS))
    all_keys = np.stack(keys, axis=1).astype(np.int32)
    return Traits(
        own=_own(snapshot),
        keys=all_keys,
        verdicts=_verdicts(snapshot.labels, all_keys, width),
        rarity=np.concatenate(rarities).astype(np.float32),
        seen=Table.of_matrix(sparse.block_diag(blocks, "csr")),
        margin=np.concatenate(margins).astype(np.float32),
        colors=catalog.colors.astype(np.int32),
        audience=(catalog.gender * 3 + (catalog.age_group == 2)).astype(np.int8),
        named=is_name(snapshot.content),
        line=lines_of_goods(snapshot)[catalog.category].astype(np.int32),
        log_price=_log_price(snapshot),
    )
