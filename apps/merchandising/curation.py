"""Reads the decisions in force on a day into the form that lists are made from."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from django.db.models import BigIntegerField, F, Func, Q, QuerySet

from apps.catalog.search import of_brand, tagged
from apps.catalog.shelf import Shelf
from apps.core.bulk import read_frame
from apps.merchandising.models import Boost, Collection, Hide, Pin
from ml.arrays import Rows
from ml.catalog import MOST_MEMBERS
from ml.curation import Curation
from ml.rules import RuleSet, Selection

MOVES: dict[str, float] = {Boost.Effect.BOOST: 1.5, Boost.Effect.BURY: -4.0}
MEMBERS, PROPOSED = ([f"{field}_{place}" for place in range(MOST_MEMBERS)] for field in ("members", "proposed"))


def in_force(day: date) -> Q:
    return ~Q(starts__gt=day) & ~Q(ends__lt=day)


class Stale(NamedTuple):
    """What was read before, and the ids of the anchors whose decisions have changed since."""

    rules: RuleSet
    curation: Curation
    collections: pl.DataFrame
    anchors: set[int]


def load_curation(
    shelf: Shelf, rules: RuleSet, day: date, stale: Stale | None = None
) -> tuple[RuleSet, Curation, pl.DataFrame]:
    """The rule set with the hides added, what orders a list, and every decision on a collection."""
    now = in_force(day)
    hides = Hide.objects.filter(now, overruled=False)
    boosts = [(boost, selection_of(boost, shelf, rules)) for boost in Boost.objects.filter(now).order_by("id")]
    hiding = [selection for boost, selection in boosts if boost.effect == Boost.Effect.HIDE]
    by_price = [one for one in hiding if one.price_above is not None or one.price_below is not None]
    hidden: list[Rows] = [np.flatnonzero(selection.products) for selection in hiding if selection not in by_price]
    hidden.append(shelf.rows(list(hides.filter(anchor=None).values_list("product", flat=True))))

    def by_anchor(pairs: QuerySet[Any], before: Mapping[int, Rows]) -> Mapping[int, Rows]:
        if stale is None:
            return _by_anchor(shelf, pairs.exclude(anchor=None))
        if not stale.anchors:
            return before
        after = dict(before)
        for anchor in shelf.rows(list(stale.anchors)).tolist():
            after.pop(anchor, None)
        after.update(_by_anchor(shelf, pairs.filter(anchor__in=stale.anchors)))
        return after

    approved = Collection.objects.filter(now, state=Collection.State.APPROVED)
    members = approved.annotate(product_id=Func("members", function="unnest", output_field=BigIntegerField()))
    old = stale.curation if stale else Curation()
    curation = Curation(
        pins=by_anchor(Pin.objects.filter(now).order_by("position", "id"), old.pins),
        approved=by_anchor(members, old.approved),
        not_relevant=by_anchor(hides.filter(origin=Hide.Origin.VALIDATORS), old.not_relevant),
        boosts=tuple((selection, MOVES[boost.effect]) for boost, selection in boosts if boost.effect in MOVES),
    )
    here = by_anchor(hides.filter(origin=Hide.Origin.MERCHANDISER), stale.rules.hidden_here if stale else {})
    rules = replace(rules, hidden=np.concatenate(hidden), hidden_here=here, hidden_by_price=tuple(by_price))
    return rules, curation, _collections(shelf, stale)


def _by_anchor(shelf: Shelf, pairs: QuerySet[Any]) -> dict[int, Rows]:
    frame = read_frame(pairs, {"anchor_id": pl.Int64, "product_id": pl.Int64}).sort("anchor_id", maintain_order=True)
    anchors, starts = np.unique(shelf.rows(frame["anchor_id"]), return_index=True)
    products, spans = shelf.rows(frame["product_id"]), pairwise([*starts.tolist(), len(frame)])
    return {anchor: products[start:stop] for anchor, (start, stop) in zip(anchors.tolist(), spans, strict=True)}


def _collections(shelf: Shelf, stale: Stale | None) -> pl.DataFrame:
    """Each one's state, ends and confidence, and the rows of its anchor, MEMBERS and PROPOSED. An empty place is -1."""
    if stale and not stale.anchors:
        return stale.collections
    places = {name: F(name.replace("_", "__")) for name in MEMBERS + PROPOSED}
    stored = Collection.objects.filter(Q(anchor__in=stale.anchors) if stale else Q()).annotate(**places)
    products = dict.fromkeys(["anchor", *places], pl.Int64)
    frame = read_frame(stored, products | {"state": pl.String, "ends": pl.Date, "confidence": pl.Float64})
    ids = np.array([frame[name].fill_null(0).to_numpy() for name in products])
    frame = frame.with_columns(map(pl.Series, products, np.where(ids > 0, shelf.rows(ids), -1).astype(np.int32)))
    if stale is None:
        return frame
    others = stale.collections.remove(pl.col("anchor").is_in(shelf.rows(list(stale.anchors)).tolist()))
    return pl.concat([others, frame], rechunk=True)


def selection_of(boost: Boost, shelf: Shelf, rules: RuleSet) -> Selection:
    products = np.ones(len(shelf), bool)
    if boost.brand:
        products &= of_brand(shelf, boost.brand)
    if boost.category_id:
        products &= (rules.tree.ancestry == shelf.nodes(boost.category_id)).any(axis=0)[shelf.catalog.category]
    if boost.tag:
        products &= tagged(shelf, boost.tag)
    return Selection(products, boost.price_above, boost.price_below)
