"""Fits the sources that count what goes with what."""

import numpy as np

from ml.arrays import place_in_run
from ml.snapshot import Snapshot, derived
from ml.source import Training, Unsupported
from ml.sources import matrices as m
from ml.sources.matrices import Matrix
from ml.sources.neighbours import Neighbours
from ml.sources.seeds import Seeds
from ml.table import Table

KEPT = 200
LATEST = 150  # a longer history would cost its square and say less
NO_EVIDENCE = "It needs collections, add-on lists, orders or views."


def _table(made: Matrix, missing: str) -> Table:
    if made.nnz == 0:
        raise Unsupported(missing)
    return Table.of_matrix(made)


def domexp(snapshot: Snapshot, training: Training) -> Neighbours:
    """The suppliers' links as they are: in how many collections two products stand together."""
    collections = m.collections(snapshot)
    training.learned_from = f"{collections.shape[0]:,} collections"
    return Neighbours(_table(m.together(collections, KEPT), "It needs a collections file."), counts=True)


def addons(snapshot: Snapshot, training: Training) -> Neighbours:
    """1 for a product's add-on, and ½ for a product that it is the add-on of."""
    links = m.addons(snapshot)
    training.learned_from = f"{links.nnz:,} add-on links"
    return Neighbours(_table(links.maximum(links.T * 0.5), "It needs an add-ons file."), counts=True)


def bought_together(snapshot: Snapshot, training: Training) -> Neighbours:
    """Scores a pair by the number of shoppers who ordered it, and keeps its number of orders for the reason."""
    orders = m.orders(snapshot)
    training.learned_from = f"{orders.shape[0]:,} orders"
    shoppers, by_product = m.together_by_shopper(orders, m.buyers(snapshot), KEPT), orders.T.tocsr()
    table = _table(shoppers, "It needs orders of several products.")
    totals = m.by_blocks(lambda block: (by_product[block] @ orders).multiply(shoppers[block] > 0), snapshot.size)
    return Neighbours(table, counts=True, totals=Table.of_matrix(totals.multiply(totals > shoppers)))


def viewed_next(snapshot: Snapshot, training: Training) -> Neighbours:
    training.learned_from = f"{len(m.views(snapshot)):,} views"
    followed = m.followed(snapshot)
    return Neighbours(_table(m.trimmed(m.shares(followed + 0.5 * followed.T, 1), KEPT), "It needs shoppers' views."))


@derived
def _walk(snapshot: Snapshot) -> Table:
    return _table(m.walk(snapshot), NO_EVIDENCE)


def seen_together(snapshot: Snapshot, training: Training) -> Neighbours:
    return Neighbours(_walk(snapshot))


def with_viewed(snapshot: Snapshot, training: Training) -> Neighbours:
    return Neighbours(_walk(snapshot), Seeds.VIEWED)


def with_visit(snapshot: Snapshot, training: Training) -> Neighbours:
    """The power below 1 favours what goes a little with many of the visit's products over what goes much with one."""
    shares = m.shares(m.within(m.visits(snapshot)), 10)
    return Neighbours(_table(shares.power(0.7), "It needs shoppers' views."), Seeds.VISIT)


def second_hop(snapshot: Snapshot, training: Training) -> Neighbours:
    """What goes with many of the products that go with the visit's."""
    near = m.trimmed(m.shares(m.evidence(snapshot), 3), 60).power(0.6)
    return Neighbours(_table(m.off_diagonal(m.strongest(near, near, 150)), NO_EVIDENCE), Seeds.VISIT)


def colourways(snapshot: Snapshot, training: Training) -> Neighbours:
    """What goes with any colourway of the anchor, in any of its own."""
    styles = m.groups(snapshot.rules.family, np.arange(snapshot.size), snapshot.size)
    if styles.shape[0] == snapshot.size:
        raise Unsupported("It needs products that share a style.")
    between = m.strongest(m.strongest(styles, m.walk(snapshot), KEPT), styles.T, KEPT // 2)
    made = m.strongest(styles.T, m.strongest(between, styles, KEPT), KEPT) - m.walk(snapshot)
    made = made.multiply(made > 1e-6)  # Less the pair's own evidence, so that only other colours speak.
    return Neighbours(_table(made, NO_EVIDENCE))


def _cosine(snapshot: Snapshot) -> Matrix:
    """Item-to-item cosine over shoppers' latest events."""
    events = snapshot.events
    events = events.select(place_in_run(events.shopper[::-1])[::-1] < LATEST)
    shoppers = m.groups(events.shopper, events.product, snapshot.size)
    shoppers = m.scaled(shoppers, columns=np.maximum(m.sums(shoppers, 0), 1) ** -0.5)
    return m.together(shoppers, KEPT)


def cf_c(snapshot: Snapshot, training: Training) -> Neighbours:
    """The session paper's baseline: the anchor's most similar complements, then the products most similar to those."""
    training.learned_from = f"{len(snapshot.events):,} events"
    similar = _cosine(snapshot)

    def complements(made: Matrix) -> Matrix:
        entries = made.tocoo()
        keep = snapshot.rules.complementary(entries.row, entries.col)
        return m.matrix(entries.row[keep], entries.col[keep], entries.data[keep], made.shape)

    found = complements(similar)
    short = m.scaled(found, rows=np.diff(found.indptr) < KEPT // 2)
    further = complements(m.strongest(m.shares(m.trimmed(short, 20)), similar, KEPT // 2))
    found.data += 1  # so that all found directly stand before the rest, whose values are below 1
    return Neighbours(_table(found.maximum(further), "It needs shoppers who viewed or bought several products."))
