"""Fits the sources of categories that go together, from links, from shoppers, and failing both from the tree."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ml.arrays import Codes, Floats, best, place_in_run
from ml.snapshot import Snapshot, derived
from ml.source import Training, Unsupported
from ml.sources import matrices as m
from ml.sources.category_names import lines_of_goods
from ml.sources.cooccurrence import NO_EVIDENCE
from ml.sources.matrices import Matrix
from ml.sources.neighbours import Neighbours
from ml.sources.seeds import Seeds
from ml.sources.series import leading_words
from ml.sources.shelves import BestSellers, Shelves
from ml.table import Table
from ml.tree import Relation

KEPT = 96
PRIOR_WEIGHT = 4.0  # the guess from the tree counts as much as this much evidence


def shelf_of(snapshot: Snapshot) -> Codes:
    return snapshot.catalog.category % (len(snapshot.rules.tree) + 1)


def between(strength: Matrix, codes: Codes, width: int) -> Matrix:
    """Strength between products, summed to strength between their codes."""
    member = m.matrix(np.arange(len(codes)), codes, None, (len(codes), width))
    return (member.T @ (strength @ member)).tocsr()


@derived
def stocked(snapshot: Snapshot) -> Shelves:
    """The shelves in the order of their best sellers, each fitting only itself."""
    catalog, sales = snapshot.catalog, m.popularity(snapshot)
    shuffled = np.random.default_rng(0).random(snapshot.size)
    order = np.lexsort((shuffled, -catalog.stock_share, -sales, ~catalog.for_sale, snapshot.rules.kind))
    place = np.empty(snapshot.size)
    place[order] = place_in_run(snapshot.rules.kind[order])
    share = sales / (np.bincount(snapshot.rules.kind, sales)[snapshot.rules.kind] + 1)
    standing = (share + 0.3 / (place + 2)).astype(np.float32)
    shelf, width = shelf_of(snapshot), len(snapshot.rules.tree) + 1
    products = Table.of_entries(shelf, np.arange(snapshot.size), standing, width)
    same = Table.of_matrix(sparse.identity(width))
    return Shelves(shelf.astype(np.int32), (share + 0.05).astype(np.float32), standing, same, products, Seeds.ANCHORS)


def _guess(snapshot: Snapshot, node: int, sizes: Codes, lines: Codes) -> Floats:
    """How likely each category is beside `node`, by the tree, the librarians' hints and the names alone."""
    tree = snapshot.rules.tree
    relations = tree.relations(node if node < len(tree) else -1)
    guess = sizes**0.25 * np.where(relations == Relation.GOES_WITH, 6, 1) * np.where(tree.root == tree.root[node], 3, 1)
    if lines[node] >= 0:
        guess *= np.where(lines == lines[node], 20, np.where(lines >= 0, 0.02, 1))
    else:
        guess *= np.where(lines >= 0, 0.4, 1)
    # A forbidden category keeps a small place, so that it can return as soon as its rule is removed.
    guess *= np.where(relations > Relation.GOES_WITH, 0.05, 1)
    return guess / max(guess.sum(), 1e-9)


def category_fit(snapshot: Snapshot, training: Training) -> Shelves:
    return shelves_beside(snapshot)


@derived
def shelves_beside(snapshot: Snapshot) -> Shelves:
    """The chance of each category beside the anchor's."""
    shelf, width = shelf_of(snapshot), len(snapshot.rules.tree) + 1
    sizes, lines = np.bincount(shelf, snapshot.catalog.for_sale, width), lines_of_goods(snapshot)
    seen = between(m.evidence(snapshot), shelf, width)
    seen = m.off_diagonal(seen) if width > 1 else seen
    found: list[tuple[Codes, Codes, Floats]] = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))]
    for node in np.unique(shelf).tolist():
        fit = PRIOR_WEIGHT * _guess(snapshot, node, sizes, lines)
        entries = slice(seen.indptr[node], seen.indptr[node + 1])
        fit[seen.indices[entries]] += seen.data[entries]
        top = best(fit, KEPT)
        top = top[fit[top] > 0]
        found.append((np.full(len(top), node), top, fit[top] / fit.sum()))
    rows, columns, values = (np.concatenate(parts) for parts in zip(*found, strict=True))
    return replace(stocked(snapshot), fits=Table.of_entries(rows, columns, values, width))


def viewed_categories(snapshot: Snapshot, training: Training) -> Shelves:
    if snapshot.events.purchase.all():
        raise Unsupported("It needs shoppers' views.")
    return replace(stocked(snapshot), seeds=Seeds.VIEWED)


def bought_categories(snapshot: Snapshot, training: Training) -> Shelves:
    if not snapshot.events.purchase.any():
        raise Unsupported("It needs orders.")
    return replace(stocked(snapshot), seeds=Seeds.BOUGHT)


def best_sellers(snapshot: Snapshot, training: Training) -> BestSellers:
    sales = m.popularity(snapshot)
    if not sales.any():
        raise Unsupported("It needs orders, views, collections or add-on lists.")
    return BestSellers(sales, np.argsort(-sales, kind="stable").astype(np.int32))


def trending(snapshot: Snapshot, training: Training) -> BestSellers:
    if not len(snapshot.events):
        raise Unsupported("It needs orders or views.")
    tried = (m.tried(snapshot, 2) + 0.2 * m.tried(snapshot, 14)).astype(np.float32)
    return BestSellers(tried, np.argsort(-tried, kind="stable").astype(np.int32))


def _with_group(snapshot: Snapshot, group: Codes, count: int) -> Neighbours:
    members = m.matrix(group, np.arange(snapshot.size), None, (group.max() + 1, snapshot.size))
    made = m.strongest(members, m.evidence(snapshot), count)
    if made.nnz == 0:
        raise Unsupported(NO_EVIDENCE)
    return Neighbours(Table.of_matrix(m.shares(made, 2)), via=group)


def with_category(snapshot: Snapshot, training: Training) -> Neighbours:
    """The products that go with the anchor's whole category, which is known long before the anchor is."""
    return _with_group(snapshot, shelf_of(snapshot), 400)


def with_series(snapshot: Snapshot, training: Training) -> Neighbours:
    return _with_group(snapshot, leading_words(snapshot.content) + 1, 200)
