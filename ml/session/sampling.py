"""Section 5.1: from shoppers' events to examples of an anchor, a history and its targets."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from ml.arrays import Codes, Mask, Rows, place_in_run
from ml.rules import RuleSet
from ml.session.model import PURCHASES
from ml.session.settings import Sampling
from ml.snapshot import DAY, HOUR, Events
from ml.source import VIEW_DAYS, VIEWS, Query

PURCHASE_DAYS = 90
LOOK_AHEAD = 15  # views after an anchor that are searched for its targets


@dataclass(frozen=True)
class Spans:
    """One run of `values` an example: values[starts[i]:stops[i]]."""

    values: Rows
    starts: Rows
    stops: Rows

    def select(self, examples: Rows) -> Self:
        return type(self)(self.values, self.starts[examples], self.stops[examples])

    def of(self, example: int) -> Rows:
        return self.values[self.starts[example] : self.stops[example]]

    def positions(self) -> tuple[Rows, Rows]:
        """For every entry of every run, its example and its place in `values`."""
        owners = np.arange(len(self.starts)).repeat(self.stops - self.starts)
        return owners, self.starts[owners] + place_in_run(owners)


@dataclass(frozen=True)
class Examples:
    """The paper's sequences. Those that share an anchor and a history are kept as one, with several targets."""

    anchor: Rows
    time: Codes
    shopper: Codes
    viewed: Spans
    bought: Spans
    targets: Spans
    ordered: Mask  # beside targets.values

    def __len__(self) -> int:
        return len(self.anchor)

    def select(self, rows: Rows) -> Self:
        spans = (span.select(rows) for span in (self.viewed, self.bought, self.targets))
        return type(self)(self.anchor[rows], self.time[rows], self.shopper[rows], *spans, self.ordered)  # type: ignore[call-arg, arg-type]

    def query(self, example: int) -> Query:
        return Query(self.anchor[example : example + 1], self.viewed.of(example), self.bought.of(example))


def sample(events: Events, rules: RuleSet, sampling: Sampling, random: np.random.Generator) -> Examples:
    """Examples from views, and from the orders that no view led to. Nothing but `events` is counted."""
    log = _Log(events)
    anchors, targets = log.next_views() if sampling.next_click else _pairs(log, rules, sampling, random)
    ordered = log.bought_within_a_day(targets)
    if sampling.ordered_only:
        anchors, targets, ordered = anchors[ordered], targets[ordered], ordered[ordered]
    # An anchor with too many targets keeps those that were bought, then the soonest.
    order = np.argsort(anchors * 2 + ~ordered, kind="stable")
    order = order[place_in_run(anchors[order]) < sampling.targets]
    at, starts, counts = np.unique(anchors[order], return_index=True, return_counts=True)
    viewed, bought = log.history(at)
    wanted = Spans(events.product[targets[order]], starts, starts + counts)
    return Examples(events.product[at], events.time[at], events.shopper[at], viewed, bought, wanted, ordered[order])


def _pairs(log: "_Log", rules: RuleSet, sampling: Sampling, random: np.random.Generator) -> tuple[Rows, Rows]:
    """Steps 1, 2 and 4, as positions in the events."""
    time, product = log.events.time, log.events.product
    recent = time >= (np.partition(time, -sampling.anchors)[-sampling.anchors] if len(time) > sampling.anchors else 0)
    found = (log.views_within_an_hour(recent), log.order_mates(recent, sampling.targets + 2, random))
    anchors, targets = (np.concatenate(parts) for parts in zip(*found, strict=True))
    keep = rules.complementary(product[anchors], product[targets])
    anchors, targets = anchors[keep], targets[keep]
    once = np.sort(np.unique(anchors * len(rules.catalog) + product[targets], return_index=True)[1])
    anchors, targets = anchors[once], targets[once]
    if sampling.companions:
        keep = among_companions(product[anchors], product[targets], len(rules.catalog), sampling.companions)
        anchors, targets = anchors[keep], targets[keep]
    return anchors, targets


def among_companions(anchors: Rows, targets: Rows, size: int, count: int) -> Mask:
    """Step 4: whether each target is one of the `count` products most often met with its anchor. Ties stay."""
    if not len(anchors):
        return np.empty(0, bool)
    met = sparse.csr_array((np.ones(len(anchors), np.int32), (anchors, targets)), (size, size))
    met = met + met.T
    least = np.zeros(size, np.int32)
    for row in np.flatnonzero(np.diff(met.indptr) > count):
        least[row] = np.partition(met.data[met.indptr[row] : met.indptr[row + 1]], -count)[-count]
    return met[anchors, targets] >= least[anchors]


@dataclass(frozen=True)
class _Log:
    """Look-ups in time within each shopper's events, all by binary search."""

    events: Events

    @cached_property
    def views(self) -> Rows:
        return np.flatnonzero(~self.events.purchase)

    @cached_property
    def purchases(self) -> Rows:
        return np.flatnonzero(self.events.purchase)

    @cached_property
    def clock(self) -> Codes:
        """Shopper and time as one rising number, with centuries between one shopper and the next."""
        return (self.events.shopper.astype(np.int64) << 34) + self.events.time

    def next_views(self) -> tuple[Rows, Rows]:
        soon = np.diff(self.clock[self.views]) <= HOUR
        return self.views[:-1][soon], self.views[1:][soon]

    def views_within_an_hour(self, wanted: Mask) -> tuple[Rows, Rows]:
        clock, first = self.clock[self.views], np.flatnonzero(wanted[self.views])
        stops = np.minimum(np.searchsorted(clock, clock[first] + HOUR, "right"), first + 1 + LOOK_AHEAD)
        owners, later = Spans(self.views, first + 1, stops).positions()
        return self.views[first[owners]], self.views[later]

    def order_mates(self, wanted: Mask, count: int, random: np.random.Generator) -> tuple[Rows, Rows]:
        """Each purchase that no view led to, with up to `count` others of its order, drawn at random.

        A pair that one shopper ordered several times is given once.
        """
        lines = random.permutation(self.purchases[wanted[self.purchases]])
        lines = lines[np.argsort(self.events.order[lines], kind="stable")]
        order = self.events.order[lines]
        place, size = place_in_run(order), np.bincount(order)[order]
        unseen = ~self._same_product(lines, self.views, -DAY, 0)
        owners = np.arange(len(lines)).repeat(np.minimum(size - 1, count) * unseen)
        mates = owners - place[owners] + (place[owners] + 1 + place_in_run(owners)) % size[owners]
        anchors, targets = lines[owners], lines[mates]
        pairs = (self._shopper_product[anchors] << 32) + self.events.product[targets]
        once = np.sort(np.unique(pairs, return_index=True)[1])
        return anchors[once], targets[once]

    def bought_within_a_day(self, at: Rows) -> Mask:
        """Step 3."""
        return self._same_product(np.arange(len(self.events)), self.purchases, 0, DAY)[at]

    def _same_product(self, at: Rows, among: Rows, earliest: int, latest: int) -> Mask:
        """Whether the shopper has an event `among` these for the same product, within those seconds of each."""
        marks = np.sort(self._product_clock[among])
        own = self._product_clock[at]
        return np.searchsorted(marks, own + latest, "right") > np.searchsorted(marks, own + earliest)

    @cached_property
    def _shopper_product(self) -> Codes:
        """One number for all of a shopper's events with one product."""
        pairs = (self.events.shopper.astype(np.int64) << 32) + self.events.product
        return np.unique(pairs, return_inverse=True)[1]

    @cached_property
    def _product_clock(self) -> Codes:
        return (self._shopper_product << 34) + self.events.time

    def history(self, at: Rows) -> tuple[Spans, Spans]:
        """The views and purchases before each event. An order is never part of its own history."""
        views_stop = np.searchsorted(self.views, at)
        purchases_stop = np.searchsorted(self.clock[self.purchases], self.clock[at])
        return (
            self._last(self.views, at, views_stop, VIEWS, VIEW_DAYS),
            self._last(self.purchases, at, purchases_stop, PURCHASES, PURCHASE_DAYS),
        )

    def _last(self, among: Rows, at: Rows, stops: Rows, count: int, days: int) -> Spans:
        starts = np.searchsorted(self.clock[among], self.clock[at] - days * DAY)
        return Spans(self.events.product[among], np.maximum(starts, stops - count), stops)
