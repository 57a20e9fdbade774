"""Which of many collections the rules leave whole: `RuleSet.collect`'s verdict, without a call for each."""

from itertools import combinations

import numpy as np

from ml.arrays import NO_ROWS, Mask, Rows, grouped
from ml.rules import Constraints, RuleSet


def intact(rules: RuleSet, anchors: Rows, members: Rows) -> Mask:
    """`members` has a row for each anchor, padded with -1."""
    present = members >= 0
    owner = np.nonzero(present)[0]
    fine = _allowed(rules, anchors[owner], members[present]) & _fitting(rules, anchors[owner], members[present])
    whole = np.bincount(owner[~fine], minlength=len(anchors)) == 0

    everyone = np.column_stack([anchors, members])
    first, second = (everyone[:, list(side)] for side in zip(*combinations(range(everyone.shape[1]), 2), strict=True))
    paired = (first >= 0) & (second >= 0)
    whole[np.nonzero(paired)[0][~rules.complementary(first[paired], second[paired])]] = False

    roots = rules.tree.root[rules.catalog.category[anchors]]
    for root, constraints in rules.constraints.items():
        whole[(roots == root) & (present.sum(axis=1) > constraints.size)] = False
    return whole


def _allowed(rules: RuleSet, anchors: Rows, products: Rows) -> Mask:
    allowed = rules.check(NO_ROWS, products) == 0
    size = len(rules.catalog)
    hidden = [anchor * size + rules.hidden_here[anchor] for anchor in rules.hidden_here.keys() & set(anchors.tolist())]
    allowed &= ~np.isin(anchors.astype(np.int64) * size + products, np.concatenate([NO_ROWS, *hidden]))
    for selection in rules.hidden_by_price:
        allowed &= ~selection.holds(rules.catalog, anchors, products)
    return allowed


def _fitting(rules: RuleSet, anchors: Rows, products: Rows) -> Mask:
    """Anchors with one root, colour and brand are under the same constraints, so one speaks for them all."""
    catalog, fitting = rules.catalog, np.ones(len(products), bool)
    roots = rules.tree.root[catalog.category[anchors]]
    for root, constraints in rules.constraints.items():
        bound = np.flatnonzero(roots == root)
        if len(bound) == 0 or constraints == Constraints(size=constraints.size):
            continue
        colors, brands = catalog.colors[anchors[bound]].astype(np.int64), catalog.brand[anchors[bound]] + 1
        keys = (colors * constraints.same_color << 32) + brands * constraints.same_brand
        for alike in map(bound.take, grouped(keys)):
            fitting[alike] = rules.fits_collection(int(anchors[alike[0]]), products[alike])
    return fitting
