"""Splits a shop's data into what the sources may see and cases with known answers that they have not seen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import islice

import numpy as np

from ml.arrays import NO_ROWS, Codes, Floats, Mask, Rows
from ml.holdout import held_out
from ml.snapshot import DAY, HOUR, Events, Links, Memberships, Snapshot
from ml.source import VIEW_DAYS, VIEWS, Query
from ml.sources import matrices as m

FOLDS = 5
WINDOW_SHARE = 0.08  # of the events, for each fold, counted back from the newest
LARGEST_WINDOW = 150_000
NEXT_VIEWS = np.array([1, 0.3, 0.15, 0.1], np.float32)  # the gains of the next products viewed; one bought gains 1 more
WITHOUT_HISTORY = 0.15  # most visitors are strangers, so some cases are stripped of their history


class Task(StrEnum):
    COLLECTIONS = "Complete a collection"
    ADDONS = "Find an add-on"
    ORDERS = "Complete an order"
    VIEWS = "Predict the next view"
    LABELS = "Agree with validators"
    STATED = "Show what the shop linked"  # the one task whose answers the sources have seen


# The tasks whose answers nothing has learned from: only they can measure, or calibrate.
HELD_OUT = (Task.COLLECTIONS, Task.ADDONS, Task.ORDERS, Task.VIEWS)


@dataclass(frozen=True, eq=False)
class Case:
    task: Task
    group: int  # cases of one group, such as a collection or a shopper, are not independent
    query: Query
    targets: Rows
    gains: Floats  # beside the targets; for labels, 0 marks one found not relevant
    neutral: Rows = field(default_factory=lambda: NO_ROWS)  # neither right nor wrong


def split(snapshot: Snapshot, fold: int, quota: int) -> tuple[Snapshot, list[Case]]:
    """The data without one fold, and up to `quota` cases of each task from that fold."""
    random = np.random.default_rng(fold)
    collections, addons, labels, events = snapshot.collections, snapshot.addons, snapshot.labels, snapshot.events
    clusters = _clusters(addons, snapshot.size)
    late_collections, late_addons = (
        _in_fold(collections.collection, fold),
        _in_fold(clusters, fold),
    )
    late_labels = _in_fold(labels.anchor, fold)
    early, late = _window(events, fold)
    seen = replace(
        snapshot,
        collections=collections.select(~late_collections),
        addons=addons.select(~late_addons),
        labels=labels.select(~late_labels),
        events=events.select(early),
    )
    late_links = addons.select(late_addons & addons.positive)
    cluster_of = np.zeros(snapshot.size, np.int64)
    cluster_of[addons.anchor[late_addons]] = cluster_of[addons.other[late_addons]] = clusters[late_addons]
    streams = [
        _from_collections(collections.select(late_collections), random),
        _from_links(_both_ways(late_links), Task.ADDONS, cluster_of, random, _stated(seen)),
        _from_links(labels.select(late_labels), Task.LABELS, np.arange(snapshot.size), random),
        _from_events(events, events.purchase & late, _order_case, random),
        _from_events(events, ~events.purchase & late, _view_case, random),
    ]
    cases = [case for stream in streams for case in islice(_answerable(stream, snapshot), quota)]
    stated = _answerable(_from_stated(seen, random), snapshot)
    return seen, cases + list(islice(stated, len(cases) // 25))


def _in_fold(keys: Codes, fold: int) -> Mask:
    earlier = held_out(keys, fold / FOLDS) if fold else np.zeros(len(keys), bool)
    return held_out(keys, (fold + 1) / FOLDS) & ~earlier


def _clusters(links: Links, size: int) -> Codes:
    """One key for links that hang closely together. Held out one by one, each would be given away by the others."""
    ends = np.concatenate([links.anchor, links.other, np.arange(size)])
    joined = m.matrix(ends, np.concatenate([links.other, links.anchor, np.arange(size)]), None, (size, size))
    degree = np.diff(joined.indptr)
    lesser = np.where(degree[links.anchor] <= degree[links.other], links.anchor, links.other)
    # A link's key is the highest draw among its two products and those that are linked with both.
    around = joined[lesser].tocoo()
    greater = (links.anchor + links.other - lesser)[around.row]
    shared = np.asarray(joined[greater, around.col]).ravel() > 0 if len(links) else np.empty(0, bool)
    keys, draws = np.zeros(len(links), np.int64), np.random.default_rng(0).integers(2**40, size=size)
    np.maximum.at(keys, around.row[shared], draws[around.col[shared]])
    return keys


def _window(events: Events, fold: int) -> tuple[Mask, Mask]:
    """The events before the fold's stretch of time, and those in it.

    Where views arrive live and orders by an occasional file, the newest stretch has no orders: they get their own.
    """
    early, late = _stretch(events.time, fold)
    if late.any() and events.purchase[late].mean() < events.purchase.mean() / 3:
        early[events.purchase], late[events.purchase] = _stretch(events.time[events.purchase], fold)
    return early, late


def _stretch(times: Codes, fold: int) -> tuple[Mask, Mask]:
    size = min(int(len(times) * WINDOW_SHARE), LARGEST_WINDOW)
    if size == 0:
        return np.ones(len(times), bool), np.zeros(len(times), bool)
    newest_first = np.sort(times)[::-1]
    early = times < newest_first[(fold + 1) * size]
    return early, ~early & (times < (newest_first[fold * size] if fold else np.inf))


def _answerable(cases: Iterator[Case | None], snapshot: Snapshot) -> Iterator[Case]:
    """Each case with only the targets that could be shown for it."""
    for case in cases:
        if case:
            keep = snapshot.rules.check(case.query.anchors, case.targets) == 0
            if keep.any():
                yield replace(case, targets=case.targets[keep], gains=case.gains[keep])


def _case(task: Task, group: int, query: Query, targets: Rows, neutral: Rows = NO_ROWS) -> Case:
    return Case(task, int(group), query, targets, np.ones(len(targets), np.float32), neutral)


def _from_collections(members: Memberships, random: np.random.Generator) -> Iterator[Case]:
    for at in random.permutation(len(members)):
        start, stop = (np.searchsorted(members.collection, members.collection[at], side) for side in ("left", "right"))
        query = Query(members.product[at : at + 1])
        yield _case(Task.COLLECTIONS, members.collection[at], query, members.product[start:stop])


def _both_ways(links: Links) -> Links:
    pairs = np.unique(np.stack([np.append(links.anchor, links.other), np.append(links.other, links.anchor)]), axis=1)
    return Links(pairs[0], pairs[1], np.ones(pairs.shape[1], bool))


def _stated(snapshot: Snapshot) -> Callable[[int], Rows]:
    """From a product to those that the shop linked it with."""
    stated = m.linked(snapshot).tocsr()
    return lambda anchor: stated.indices[stated.indptr[anchor] : stated.indptr[anchor + 1]]


def _from_links(
    links: Links,
    task: Task,
    group_of: Codes,
    random: np.random.Generator,
    known: Callable[[int], Rows] = lambda anchor: NO_ROWS,
) -> Iterator[Case]:
    links = links.select(np.argsort(links.anchor, kind="stable"))
    anchors, starts, counts = np.unique(links.anchor, return_index=True, return_counts=True)
    for at in random.permutation(len(anchors)):
        own = links.select(np.arange(starts[at], starts[at] + counts[at]))
        query, neutral = Query(anchors[at : at + 1]), np.setdiff1d(known(anchors[at]), own.other)
        yield Case(task, int(group_of[anchors[at]]), query, own.other, own.positive.astype(np.float32), neutral)


def _from_stated(snapshot: Snapshot, random: np.random.Generator) -> Iterator[Case]:
    """Held-out cases never show that a link which the shop stated is a good answer, unless links repeat."""
    stated = _stated(snapshot)
    for anchor in random.permutation(np.flatnonzero(np.diff(m.linked(snapshot).indptr))).tolist():
        yield _case(Task.STATED, anchor, Query(np.array([anchor])), stated(anchor))


def _from_events(
    events: Events, wanted: Mask, make: Callable[[Events, int, bool], Case | None], random: np.random.Generator
) -> Iterator[Case | None]:
    """`make` gets one shopper's events and the anchor's place among them."""
    starts = np.searchsorted(events.shopper, np.arange(events.shopper.max(initial=0) + 2))
    anchors = np.flatnonzero(wanted)
    # Every order has the same chance, however many lines it has.
    lines = np.where(events.order[anchors] >= 0, np.bincount(events.order + 1)[events.order[anchors] + 1], 1)
    for at in anchors[np.argsort(random.exponential(size=len(anchors)) * lines)].tolist():
        start, stop = starts[events.shopper[at]], starts[events.shopper[at] + 1]
        yield make(events.select(slice(start, stop)), at - start, random.random() > WITHOUT_HISTORY)


def _bought_before(events: Events, at: int) -> Rows:
    """As a stored history gives it: each product once, by its last purchase."""
    bought = events.product[events.purchase & (events.time < events.time[at])][::-1]
    return bought[np.sort(np.unique(bought, return_index=True)[1])][::-1]


def _order_case(events: Events, at: int, with_history: bool) -> Case:
    """What the shopper had ordered with the anchor before is no target, so that each of their pairs teaches once."""
    bought = _bought_before(events, at) if with_history else NO_ROWS
    earlier = events.purchase & (events.time < events.time[at]) & (events.order != events.order[at])
    with_anchor = events.order[earlier & (events.product == events.product[at])]
    paired = np.unique(events.product[np.isin(events.order, with_anchor)])
    targets = np.setdiff1d(events.product[events.order == events.order[at]], np.append(bought, paired))
    return _case(Task.ORDERS, events.shopper[at], Query(events.product[at : at + 1], bought=bought), targets, paired)


def _view_case(events: Events, at: int, with_history: bool) -> Case | None:
    time, views = events.time, np.flatnonzero(~events.purchase)
    before = views[(views < at) & (time[views] >= time[at] - VIEW_DAYS * DAY)][-VIEWS:]
    viewed, bought = (events.product[before], _bought_before(events, at)) if with_history else (NO_ROWS, NO_ROWS)
    known = {*viewed.tolist(), *bought.tolist()}
    after = events.product[views[(views > at) & (time[views] <= time[at] + HOUR)]].tolist()
    targets = [product for product in dict.fromkeys(after) if product not in known][: len(NEXT_VIEWS)]
    if not targets:
        return None
    ordered = np.isin(targets, events.product[at:][events.purchase[at:] & (time[at:] <= time[at] + DAY)])
    gains = NEXT_VIEWS[: len(targets)] + ordered
    query = Query(events.product[at : at + 1], viewed, bought)
    return Case(Task.VIEWS, int(events.shopper[at]), query, np.array(targets), gains.astype(np.float32), viewed)
