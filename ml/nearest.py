"""Each product's nearest complements by dot product, found once, at refresh."""

import numpy as np
from annoy import AnnoyIndex

from ml.arrays import Floats, Rows
from ml.rules import RuleSet
from ml.table import Table

SCORES_A_BATCH = 8_000_000
STRIPE = 16
Found = list[tuple[Rows, Rows, Floats]]  # anchors, their neighbours and the scores, in parts

_NONE: Found = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))]

# Exact search multiplies whole matrices, so Annoy is faster only if it looks at a small part of a large catalog.
LARGE_CATALOG = 200_000
LARGEST_SEARCH = 8000  # search_k
MOST_SECONDS = 300  # for `listed_if_quick`
ANNOY_SECONDS = 6e-4  # a product
TREES = 16
SAMPLE = 300
WANTED_SHARE = 0.985  # of the sample's exact neighbours, so that 98% of all are found


def listed_if_quick(vectors: Floats, rules: RuleSet, count: int) -> Table:
    """`nearest` by cosine over the whole catalog, or an empty table, so that the time never grows as its square."""
    if len(vectors) < LARGE_CATALOG:
        return nearest(vectors, vectors, rules, count)
    known = np.flatnonzero(vectors.any(axis=1))
    affordable = len(vectors) * ANNOY_SECONDS <= MOST_SECONDS
    found = approximate(vectors, rules, known, known, count * 5 // 4, LARGEST_SEARCH) if affordable else None
    return as_table(found, rules) if found else Table.empty(len(vectors))


def nearest(left: Floats, right: Floats, rules: RuleSet, count: int) -> Table:
    """For each product, the `count` complementary ones with the highest left[product] · right[other].

    A quarter as many again are kept of those not for sale, so that they return when stock does.
    Products with a zero vector take no part.
    """
    anchors = np.flatnonzero(left.any(axis=1))
    known, for_sale = right.any(axis=1), rules.catalog.for_sale
    found = _NONE.copy()
    for among, wanted in ((known & for_sale, count), (known & ~for_sale, max(count // 4, 1))):
        if among.any():
            found += _exact(left, right, rules, anchors, np.flatnonzero(among), wanted)
    return as_table(found, rules)


def as_table(found: Found, rules: RuleSet) -> Table:
    rows, columns, values = (np.concatenate(parts) for parts in zip(*found, strict=True))
    keep = np.isfinite(values) & (rules.family[rows] != rules.family[columns])
    return Table.of_entries(rows[keep], columns[keep], values[keep], len(rules.catalog))


def seconds_to_list(products: int, width: int) -> float:
    """About how long `listed_if_quick` takes on two cores, for a model that must leave time for it."""
    if products >= LARGE_CATALOG:
        return products * ANNOY_SECONDS * (products * ANNOY_SECONDS <= MOST_SECONDS)
    return products**2 * (1.2e-9 + 2.2e-11 * width) + products * 3e-5


def approximate(vectors: Floats, rules: RuleSet, anchors: Rows, others: Rows, count: int, limit: int) -> Found | None:
    """Cosine neighbours by Annoy, or None if finding 98% of them takes a search_k above `limit`."""
    index = AnnoyIndex(vectors.shape[1], "angular")
    index.set_seed(0)
    for place, product in enumerate(others):
        index.add_item(place, vectors[product].tolist())
    index.build(TREES, n_jobs=1)

    def search(anchor: int, search_k: int) -> tuple[Rows, Rows, Floats]:
        # Annoy cannot filter, so what it is asked for grows with the search, and the rules are applied after.
        near = others[index.get_nns_by_vector(vectors[anchor].tolist(), max(search_k // TREES, 2 * count), search_k)]
        near = near[rules.clash(anchor, near) == 0][:count]
        return np.full(len(near), anchor), near, vectors[near] @ vectors[anchor]

    sample = anchors[:: len(anchors) // SAMPLE + 1]
    exact = as_table(_exact(vectors, vectors, rules, sample, others, count), rules)
    search_k = 2 * TREES * count
    while search_k <= limit:
        if share_found(as_table([search(anchor, search_k) for anchor in sample], rules), exact) >= WANTED_SHARE:
            return [search(anchor, search_k) for anchor in anchors]
        search_k *= 2
    return None


def share_found(found: Table, exact: Table) -> float:
    """How many of the exact neighbours were found. Of products with equal scores, any will do."""
    hits = 0
    for row in np.flatnonzero(np.diff(exact.starts)).tolist():
        wanted = exact.row(row)[1]
        hits += min(int((found.row(row)[1] >= wanted[-1] - 1e-5).sum()), len(wanted))
    return hits / len(exact.values) if len(exact.values) else 1.0


def _exact(left: Floats, right: Floats, rules: RuleSet, anchors: Rows, others: Rows, count: int) -> Found:
    anchors = anchors[np.argsort(rules.kind[anchors], kind="stable")]
    padding = -len(others) % STRIPE
    others = np.pad(others, (0, padding)).astype(np.int32)
    vectors = np.ascontiguousarray(right[others].T, np.float32)
    other_kinds = rules.kind[others]
    step = max(SCORES_A_BATCH // len(others), 32)
    found: Found = []
    for start in range(0, len(anchors), step):
        batch = anchors[start : start + step]
        scores = left[batch].astype(np.float32) @ vectors
        scores[:, len(others) - padding :] = -np.inf
        kinds, firsts, lengths = np.unique(rules.kind[batch], return_index=True, return_counts=True)
        for kind, first, length in zip(kinds.tolist(), firsts, lengths, strict=True):
            penalty = np.where(rules.kind_blocks(kind), np.float32(-np.inf), np.float32(0))
            scores[first : first + length] += penalty[other_kinds]
        top = top_columns(scores, count)
        found.append(
            (
                batch.astype(np.int32).repeat(top.shape[1]),
                others[top].ravel(),
                np.take_along_axis(scores, top, 1).ravel(),
            )
        )
    return found


def top_columns(scores: Floats, count: int) -> Rows:
    """The columns of each row's `count` highest scores, in no order."""
    height, width = scores.shape
    if width <= count:
        return np.tile(np.arange(width), (height, 1))
    stripes = width // STRIPE
    if width % STRIPE or stripes < 4 * count:
        return np.argpartition(scores, -count, axis=1)[:, -count:]
    # The best scores lie in the stripes with the best maxima, and a maximum is far cheaper than a partition.
    best = top_columns(scores.reshape(height, STRIPE, stripes).max(axis=1), count)
    columns = (best[:, :, None] + np.arange(STRIPE) * stripes).reshape(height, -1)
    return np.take_along_axis(columns, top_columns(np.take_along_axis(scores, columns, 1), count), 1)
