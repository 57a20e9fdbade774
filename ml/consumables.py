"""Finds the products that shoppers in general buy again and again, such as tea but not a kettle."""

import numpy as np

from ml.arrays import Mask
from ml.snapshot import Snapshot
from ml.sources import matrices as m

LEAST_SHOPPERS = 3
LEAST_SHARE_OF_RETURNING = 1 / 3
LEAST_SHARE_OF_ALL = 1 / 20  # This bar is low because a guest can never be seen to buy again.


def find_consumables(snapshot: Snapshot) -> Mask:
    """Marks each product that enough of its buyers, and of those who placed several orders, have ordered again."""
    orders, buyers = m.orders(snapshot), m.buyers(snapshot)
    placed = m.groups(buyers, np.arange(len(buyers)), len(buyers))  # shoppers × orders
    times = placed @ orders  # shoppers × products
    again, everyone = m.sums(times > 1, 0), m.sums(times > 0, 0)
    returning = m.sums(times[m.sums(placed, 1) > 1] > 0, 0)
    least = np.maximum(returning * LEAST_SHARE_OF_RETURNING, everyone * LEAST_SHARE_OF_ALL)
    return again >= np.maximum(least, LEAST_SHOPPERS)
