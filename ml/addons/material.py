"""What the add-on twin learns from: add-on lists, else collections, else pairs bought together."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from ml.snapshot import HOUR, Links, Snapshot
from ml.source import Unsupported
from ml.sources import matrices as m
from ml.twins.pairs import Acquaintance, Material, Pairs, collection_pairs

ENOUGH_PAIRS = 1000  # with fewer, the next kind of pair is added
LEAST_SHOPPERS, LEAST_LIFT = 3, 5.0
LARGEST_ORDER = 40
COMPANIONS = 100
MOST_LOOK_ALIKES = 20_000


def gather(snapshot: Snapshot, random: np.random.Generator) -> Material:
    found: list[tuple[Pairs, str]] = []
    for pairs, name in _kinds_of_pairs(snapshot, random):
        if len(pairs):
            found.append((pairs, f"{len(pairs):,} {name}"))
        if sum(len(pairs) for pairs, _ in found) >= ENOUGH_PAIRS:
            break
    if not found:
        raise Unsupported(
            "It learns from add-on lists, collections or products often bought together; the shop has none."
        )
    every, names = zip(*found, strict=True)
    return Material(sum(every[1:], every[0]), rivals(snapshot, random), " and ".join(names))


def _kinds_of_pairs(snapshot: Snapshot, random: np.random.Generator) -> Iterator[tuple[Pairs, str]]:
    links = snapshot.addons.select(snapshot.addons.positive)
    yield Pairs(links.anchor, links.other, links.other), "add-on links"
    yield collection_pairs(snapshot.collections, random), "pairs from collections"
    yield bought_together(snapshot), "pairs often bought together"


def bought_together(snapshot: Snapshot) -> Pairs:
    """Complementary products that share orders far more often than chance would have it."""
    small = m.sums(m.orders(snapshot), 1) <= LARGEST_ORDER
    orders = m.orders(snapshot)[small]
    together = sparse.triu(m.together_by_shopper(orders, m.buyers(snapshot)[small], COMPANIONS), 1, "coo")
    a, b, counts = together.row, together.col, together.data
    sold = np.bincount(m.last_purchases(snapshot).product, minlength=snapshot.size)
    often = (counts >= LEAST_SHOPPERS) & (counts * orders.shape[0] >= LEAST_LIFT * sold[a] * sold[b])
    pairs = Pairs(a[often], b[often], b[often])
    return pairs.select(snapshot.rules.complementary(pairs.anchor, pairs.other))


def rivals(snapshot: Snapshot, random: np.random.Generator) -> Links:
    """Pairs that the shop marked false, and look-alikes: products of one category, viewed one after the other."""
    views, category = m.views(snapshot), snapshot.catalog.category
    a, b = views.product[:-1], views.product[1:]
    alike = (np.diff(views.shopper) == 0) & (np.diff(views.time) <= HOUR) & (category[a] == category[b])
    some = random.permutation(np.flatnonzero(alike & (category[a] >= 0)))[:MOST_LOOK_ALIKES]
    some = some[Acquaintance.of(snapshot).strangers(a[some], b[some])]
    false = snapshot.addons.select(~snapshot.addons.positive)
    anchors, others = np.concatenate([false.anchor, a[some]]), np.concatenate([false.other, b[some]])
    return Links(anchors, others, np.zeros(len(anchors), bool))
