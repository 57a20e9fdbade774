"""The shop's data as sparse matrices, made once a snapshot and shared by the sources."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn
from threadpoolctl import threadpool_info, threadpool_limits

from ml.arrays import Codes, Floats, Rows, place_in_run
from ml.snapshot import DAY, HOUR, Events, Made, Snapshot, derived
from ml.sources.series import leading_words
from ml.spilling import spill_parts

Matrix = Any  # a scipy CSR matrix of float32

LONGEST_VISIT = 60  # views; a longer run is cut into several visits
LARGEST_SERIES = 100  # products; a more common first word is only a word
BLOCK = 500  # products whose pairs are held in memory at once
NEAR = 8  # views this far apart still count as following each other


def shared(make: Callable[[Snapshot], Made]) -> Callable[[Snapshot], Made]:
    """`derived`, for what is as large as the events."""
    return derived(wraps(make)(lambda snapshot: spill_parts(make(snapshot))))


def matrix(rows: Rows, columns: Rows, values: Floats | None, shape: tuple[int, int]) -> Matrix:
    """Values under one position are summed. Without values, an entry is 1 however often it is given."""
    data = np.ones(len(rows), np.float32) if values is None else values.astype(np.float32)
    made = sparse.csr_matrix((data, (rows, columns)), shape=shape)
    if values is None:
        made.data[:] = 1
    return made


def groups(codes: Codes, products: Rows, size: int) -> Matrix:
    """Groups × products."""
    names, rows = np.unique(codes, return_inverse=True)
    return matrix(rows, products, None, (len(names), size))


def sums(made: Matrix, axis: int) -> Floats:
    return np.asarray(made.sum(axis=axis), np.float32).ravel()


def scaled(made: Matrix, rows: Floats | None = None, columns: Floats | None = None) -> Matrix:
    made = made.copy()
    if rows is not None:
        made.data *= rows.astype(np.float32).repeat(np.diff(made.indptr))
    if columns is not None:
        made.data *= columns.astype(np.float32)[made.indices]
    return made


def shares(made: Matrix, smoothing: float = 1e-9) -> Matrix:
    """Each row divided by its sum."""
    return scaled(made, rows=1 / (sums(made, 1) + smoothing))


def strongest(left: Matrix, right: Matrix, count: int) -> Matrix:
    """The `count` largest entries a row of left @ right, without ever holding the rest."""
    if not left.nnz or not right.nnz:
        return sparse.csr_matrix((left.shape[0], right.shape[1]), dtype=np.float32)
    if count >= right.shape[1]:  # The library's own path for this case can crash the process.
        return sparse.csr_matrix(left @ right)
    threads = max((pool["num_threads"] for pool in threadpool_info()), default=1)
    return sp_matmul_topn(left.tocsr(), right.tocsr(), top_n=count, n_threads=threads)


def trimmed(made: Matrix, count: int) -> Matrix:
    return strongest(made, sparse.identity(made.shape[1], np.float32, "csr"), count)


def off_diagonal(made: Matrix) -> Matrix:
    made = made.tocsr(copy=True)
    made.data[made.indices == np.arange(made.shape[0]).repeat(np.diff(made.indptr))] = 0
    made.eliminate_zeros()
    return made


def together(grouped: Matrix, count: int, weights: Floats | None = None) -> Matrix:
    """Products × products: the groups that hold both, each counted with its weight."""
    return off_diagonal(strongest(grouped.T.tocsr(), scaled(grouped, rows=weights), count + 1))


def by_blocks(make: Callable[[slice], Matrix], height: int) -> Matrix:
    """Builds a matrix a few rows at a time, which bounds the memory that `make` needs."""
    return sparse.vstack([make(slice(start, start + BLOCK)) for start in range(0, height or 1, BLOCK)], "csr")


def together_by_shopper(orders: Matrix, buyers: Codes, count: int, weights: Floats | None = None) -> Matrix:
    """Like `together`, but all of one shopper's orders that hold a pair count as one. `buyers` has each order's."""
    by_product, width = scaled(orders, rows=weights).T.tocsr(), int(buyers.max(initial=0)) + 1

    def count_pairs(block: slice) -> Matrix:
        lines = by_product[block].tocoo()
        # `placed` and `pairs` have a row for each product and each shopper who bought it.
        keys, rows = np.unique(lines.row.astype(np.int64) * width + buyers[lines.col], return_inverse=True)
        placed = matrix(rows, lines.col, lines.data, (len(keys), orders.shape[0]))
        pairs, heaviest = placed @ orders, np.zeros(len(keys), np.float32)
        np.maximum.at(heaviest, rows, lines.data)
        pairs.data = np.minimum(pairs.data, heaviest.repeat(np.diff(pairs.indptr)))
        products = matrix(keys // width, np.arange(len(keys)), None, (lines.shape[0], len(keys)))
        return strongest(products, pairs, count + 1)

    return off_diagonal(by_blocks(count_pairs, orders.shape[1]))


def main_axes(made: Matrix, count: int, rounds: int) -> tuple[Floats, Floats, Floats]:
    """A truncated SVD. On one thread, since OpenBLAS's threaded LU can hang in a process that has forked."""
    from sklearn.utils.extmath import randomized_svd

    with threadpool_limits(1, "blas"):
        return randomized_svd(made, count, n_iter=rounds, random_state=0)


def recency(events: Events, half_life_days: float, now: int = 0) -> Floats:
    """Each event's weight. Ages count back from `now`, or from the newest event if that is later."""
    return np.exp2((events.time - events.time.max(initial=now)) / (half_life_days * DAY)).astype(np.float32)


@shared
def collections(snapshot: Snapshot) -> Matrix:
    return groups(snapshot.collections.collection, snapshot.collections.product, snapshot.size)


@shared
def addons(snapshot: Snapshot) -> Matrix:
    links = snapshot.addons.select(snapshot.addons.positive)
    return off_diagonal(matrix(links.anchor, links.other, None, (snapshot.size, snapshot.size)))


@shared
def purchases(snapshot: Snapshot) -> Events:
    return snapshot.events.select(snapshot.events.purchase)


@shared
def last_purchases(snapshot: Snapshot) -> Events:
    """Each shopper's last purchase of each product. Popularity counts these, so that it counts buyers."""
    lines = purchases(snapshot)
    pairs = lines.shopper.astype(np.int64) * snapshot.size + lines.product
    return lines.select(np.sort(len(lines) - 1 - np.unique(pairs[::-1], return_index=True)[1]))


@shared
def views(snapshot: Snapshot) -> Events:
    return snapshot.events.select(~snapshot.events.purchase)


@shared
def _first_meetings(snapshot: Snapshot) -> Events:
    events = snapshot.events
    pairs = (events.shopper.astype(np.int64) * snapshot.size + events.product) * 2 + events.purchase
    return events.select(np.unique(pairs, return_index=True)[1])


def tried(snapshot: Snapshot, half_life_days: float) -> Floats:
    """How many shoppers bought, or at a tenth viewed, each product for the first time."""
    return counted(_first_meetings(snapshot), half_life_days, snapshot.size)


def counted(events: Events, half_life_days: float, size: int, now: int = 0) -> Floats:
    weights = recency(events, half_life_days, now) * np.where(events.purchase, 1, 0.1)
    return np.bincount(events.product, weights, size).astype(np.float32)


@shared
def orders(snapshot: Snapshot) -> Matrix:
    return groups(purchases(snapshot).order, purchases(snapshot).product, snapshot.size)


@derived
def buyers(snapshot: Snapshot) -> Codes:
    """The shopper of each row of `orders`."""
    lines = purchases(snapshot)
    return lines.shopper[np.unique(lines.order, return_index=True)[1]]


def visit_numbers(events: Events) -> Codes:
    """A visit ends after an hour without an event."""
    starts = np.ones(len(events), bool)
    starts[1:] = (np.diff(events.shopper) != 0) | (np.diff(events.time) > HOUR)
    return np.cumsum(place_in_run(np.cumsum(starts)) % LONGEST_VISIT == 0) - 1


@shared
def visits(snapshot: Snapshot) -> Matrix:
    return groups(visit_numbers(views(snapshot)), views(snapshot).product, snapshot.size)


@shared
def shoppers(snapshot: Snapshot) -> Matrix:
    return groups(snapshot.events.shopper, snapshot.events.product, snapshot.size)


@shared
def followed(snapshot: Snapshot) -> Matrix:
    """Products × products: how often the second was viewed after the first, the sooner the heavier."""
    seen, shape = views(snapshot), (snapshot.size, snapshot.size)
    visit, total = visit_numbers(seen), sparse.csr_matrix(shape, dtype=np.float32)
    for gap in range(1, NEAR + 1):
        same = np.flatnonzero(visit[gap:] == visit[:-gap])
        total += matrix(seen.product[same], seen.product[same + gap], np.full(len(same), 1 / gap), shape)
    return off_diagonal(total)


def within(grouped: Matrix) -> Matrix:
    """A pair says less the larger the group that it shares."""
    return together(grouped, 200, sums(grouped, 1) ** -0.5)


@shared
def linked(snapshot: Snapshot) -> Matrix:
    """Symmetric strength of what people said goes together: collections and add-on lists.

    A link within a series counts for little. The titles tell it already, and it would drown the links that teach more.
    """
    links, series = within(collections(snapshot)).tocoo(), leading_words(snapshot.content)
    narrow = (series >= 0) & (np.bincount(series + 1)[series + 1] <= LARGEST_SERIES)
    links.data[narrow[links.row] & (series[links.row] == series[links.col])] *= np.float32(0.1)
    return links.tocsr() + (addons(snapshot) + addons(snapshot).T) * np.float32(0.7)


@shared
def shopped(snapshot: Snapshot) -> Matrix:
    """Strength of what shoppers did together. A view counts for less than a purchase."""
    ordered = together_by_shopper(orders(snapshot), buyers(snapshot), 200, sums(orders(snapshot), 1) ** -0.5)
    return ordered + (followed(snapshot) + followed(snapshot).T) * np.float32(0.15)


@shared
def evidence(snapshot: Snapshot) -> Matrix:
    return (linked(snapshot) * np.float32(2) + shopped(snapshot)).tocsr()


@shared
def walk(snapshot: Snapshot) -> Matrix:
    """One step along the evidence, damped for products that go with everything."""
    strength = evidence(snapshot)
    return trimmed(scaled(shares(strength, 0.5), columns=(sums(strength, 0) + 1) ** -0.25), 200)


@derived
def popularity(snapshot: Snapshot) -> Floats:
    """Buyers and views, the recent ones heavier, and places in collections and add-on lists."""
    named = sums(collections(snapshot), 0) + sums(addons(snapshot), 0)
    now = snapshot.events.time.max(initial=0)
    met = sum(counted(events, 30, snapshot.size, now) for events in (last_purchases(snapshot), views(snapshot)))
    return (met + 0.5 * named).astype(np.float32)
