"""What a change to the category pairs would do to today's lists, pins and collections."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl

from apps.merchandising.curation import MEMBERS
from apps.recommend.engine import Engine
from apps.rules.models import CategoryPair
from apps.rules.ruleset import with_pairs
from ml.arrays import Codes, Floats, Mask, Rows
from ml.digest import FIRST
from ml.rules import RuleSet
from ml.tree import Relation

EXAMPLES = 6


class Example(NamedTuple):
    anchor: int
    product: int
    allowed: bool  # after the change
    where: str


class Count(NamedTuple):
    lost: int
    gained: int


@dataclass(frozen=True)
class Impact:
    categories: Count  # pairs of categories with products for sale
    lists: Count | None  # that lose one of their first five, and that may gain; None before the first release
    pins: Count
    collections: Count  # approved ones
    examples: list[Example]

    @property
    def takes(self) -> bool:
        return any(count.lost for count in (self.categories, self.lists, self.pins, self.collections) if count)

    @property
    def gives(self) -> bool:
        return any(count.gained for count in (self.categories, self.lists, self.pins, self.collections) if count)


@dataclass(frozen=True)
class _Change:
    before: RuleSet
    after: RuleSet
    touched: Mask  # the products under one of the pairs; the last entry is for a padding of -1

    def flips(self, a: Rows, b: Rows) -> Codes:
        """For each pair of products -1 if it is parted, 1 if it is let together, else 0."""
        flips, near = np.zeros(a.shape, np.int8), self.touched[a] & self.touched[b]
        was, will = (rules.complementary(a[near], b[near]) for rules in (self.before, self.after))
        flips[near] = will.astype(np.int8) - was
        return flips

    def may_lose(self, anchors: Rows, lists: Rows) -> Rows:
        """A quick first pass, by category alone."""
        category = self.after.catalog.category
        nodes, places = np.unique(category[anchors], return_inverse=True)
        parted = np.zeros((len(nodes), len(self.after.tree) + 1), bool)
        for place, node in enumerate(nodes.tolist()):
            was, will = (rules.tree.relations(node) > Relation.GOES_WITH for rules in (self.before, self.after))
            parted[place] = will & ~was
        open_to_it = np.take(parted.any(axis=1), places)
        anchors, places = anchors[open_to_it], places[open_to_it]
        return anchors[parted[places[:, None], category[lists[anchors]]].any(axis=1)]


def impact(engine: Engine, drafts: list[CategoryPair]) -> Impact:
    """`drafts` are the pairs as they would be stored."""
    after = with_pairs(engine.rules, engine.shelf, drafts)
    under = np.zeros(len(after.tree) + 1, bool)
    for node in engine.shelf.nodes(list({end for pair in drafts for end in (pair.a_id, pair.b_id)})).tolist():
        under[after.tree.branches[node]] = True
    change = _Change(engine.rules, after, np.append(under[after.catalog.category], False))
    sales = np.zeros(len(engine.shelf))
    if engine.digest:
        sales[: len(engine.digest.sales)] = engine.digest.sales

    pins, pinned = _pins(engine, change)
    collections, collected = _collections(engine, change)
    categories, may_gain, typical = _categories(change, sales)
    lose, listed = _lists(engine.digest.lists, change, sales) if engine.digest else (0, [])
    unlisted = [one for one in typical if one.allowed or not listed]
    examples = {frozenset(one[:2]): one for one in reversed([*pinned[:2], *collected[:2], *listed, *unlisted])}
    lists = Count(lose, may_gain) if engine.digest else None
    return Impact(categories, lists, pins, collections, list(reversed(examples.values()))[:EXAMPLES])


def _examples(anchors: Rows, products: Rows, flips: Codes, where: str) -> list[Example]:
    some = np.flatnonzero(flips)[:EXAMPLES].tolist()
    return [Example(int(anchors[at]), int(products[at]), bool(flips[at] > 0), where) for at in some]


def _pins(engine: Engine, change: _Change) -> tuple[Count, list[Example]]:
    pins = [(anchor, row) for anchor, rows in engine.curation.pins.items() if change.touched[anchor] for row in rows]
    anchors, products = np.array(pins, np.intp).reshape(-1, 2).T
    flips = change.flips(anchors, products)
    return Count(int((flips < 0).sum()), int((flips > 0).sum())), _examples(anchors, products, flips, "Pinned")


def _collections(engine: Engine, change: _Change) -> tuple[Count, list[Example]]:
    shown = engine.collections.filter(pl.col("anchor").is_in(list(engine.curation.approved)))
    looks = shown.sort("anchor").select("anchor", *MEMBERS).to_numpy()
    looks = looks[change.touched[looks].sum(axis=1) > 1]
    left, right = np.array(list(combinations(range(looks.shape[1]), 2))).T
    a, b = looks[:, left], looks[:, right]
    flips = change.flips(a, b)
    count = Count(int((flips < 0).any(axis=1).sum()), int((flips > 0).any(axis=1).sum()))
    return count, _examples(a.ravel(), b.ravel(), flips.ravel(), "In an approved collection")


def _lists(lists: Rows, change: _Change, sales: Floats) -> tuple[int, list[Example]]:
    """The first five are those that today's rules leave of the release's list."""
    anchors = change.may_lose(np.flatnonzero(change.touched[: len(lists)]), lists)
    anchors = anchors[np.argsort(-sales[anchors], kind="stable")]
    listed = lists[anchors]
    beside = np.broadcast_to(anchors[:, None], listed.shape)
    shown = (listed >= 0) & change.before.catalog.for_sale[listed] & ~np.isin(listed, change.before.hidden)
    shown[shown] = change.before.complementary(beside[shown], listed[shown])
    lost = change.flips(beside, np.where(shown & (shown.cumsum(axis=1) <= FIRST), listed, -1)) < 0
    losing = np.flatnonzero(lost.any(axis=1))
    firsts = listed[losing, lost[losing].argmax(axis=1)]
    varied = np.sort(np.unique(firsts, return_index=True)[1])
    return len(losing), _examples(
        anchors[losing[varied]], firsts[varied], np.full(len(varied), -1), "In its first five"
    )


def _categories(change: _Change, sales: Floats) -> tuple[Count, int, list[Example]]:
    """The pairs of categories that flip, the products whose lists may gain, and best sellers to show for them."""
    category = change.after.catalog.category
    on_sale = np.flatnonzero(change.touched[:-1] & change.after.catalog.for_sale)
    on_sale = on_sale[np.argsort(-sales[on_sale], kind="stable")]
    nodes, firsts, sizes = np.unique(category[on_sale], return_index=True, return_counts=True)
    flips = np.zeros((len(nodes), len(nodes)), np.int8)
    for place, node in enumerate(nodes.tolist()):
        was, will = (rules.tree.relations(node)[nodes] <= Relation.GOES_WITH for rules in (change.before, change.after))
        flips[place] = will.astype(np.int8) - was
    ours, theirs = np.nonzero(np.triu(flips))
    count = Count(int((flips[ours, theirs] < 0).sum()), int((flips[ours, theirs] > 0).sum()))
    largest = np.argsort(-sizes[ours] * sizes[theirs], kind="stable")[:100]
    a, b = on_sale[firsts[ours[largest]]], on_sale[firsts[theirs[largest]]]
    return count, int(sizes[(flips > 0).any(axis=1)].sum()), _examples(a, b, change.flips(a, b), "")
