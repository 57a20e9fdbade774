"""Section 5.1: how likely each category is beside another, by suppliers' links or by orders."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ml.snapshot import Snapshot
from ml.source import Unsupported
from ml.table import Table

Evidence = Callable[[Snapshot], Table]

COMPANIONS = 1000  # of each product, the most that are counted from orders


def by_links(snapshot: Snapshot) -> Table:
    """Prob_m of section 5.1.1."""
    from ml.sources import matrices as m  # Serving imports this module, and must not load scipy.

    counts = m.collections(snapshot) @ _filed(snapshot)
    own = np.arange(counts.shape[1])
    with_itself = m.matrix(own, own, m.sums(counts, 0), (len(own), len(own)))
    return _beside(counts.T @ counts - with_itself, "collections")  # A product makes no relationship with itself.


def by_orders(snapshot: Snapshot) -> Table:
    """Prob_p of section 5.1.2. Two products that one shopper ordered together several times count once."""
    from ml.sources import matrices as m

    pairs, filed = m.together_by_shopper(m.orders(snapshot), m.buyers(snapshot), COMPANIONS), _filed(snapshot)
    return _beside(filed.T @ pairs @ filed, "orders")


def _filed(snapshot: Snapshot) -> Any:
    """A sparse matrix of products × categories."""
    from ml.sources import matrices as m

    category = snapshot.catalog.category
    products = np.flatnonzero(category >= 0)
    return m.matrix(products, category[products], None, (snapshot.size, len(snapshot.rules.tree)))


def _beside(relationships: Any, name: str) -> Table:
    """Prob(hi, hj) = N(q(hi, hj)) / N(hi), where every two products of a group make one relationship q."""
    together, involved = relationships.tocoo(), np.asarray(relationships.sum(axis=1)).ravel()
    apart = together.row != together.col
    if not apart.any():
        raise Unsupported(f"It needs {name} that hold products of different categories, and the shop has none.")
    rows, columns = together.row[apart], together.col[apart]
    return Table.of_entries(rows, columns, together.data[apart] / involved[rows], len(involved))
