"""Which approved collections the rules no longer leave whole. After a decision, only its own anchor is checked."""

from typing import NamedTuple

import numpy as np
import polars as pl

from apps.catalog.shelf import Shelf
from apps.merchandising.curation import MEMBERS
from apps.merchandising.models import Collection
from apps.recommend.engine import Engine
from ml.arrays import Mask, Rows
from ml.intact import intact
from ml.rules import RuleSet
from ml.snapshot import derived


class _Checked(NamedTuple):
    rules: RuleSet
    members: Rows  # for every product; all -1 where it has no collection that is watched
    flagged: Mask


def watched(engine: Engine) -> pl.DataFrame:
    """The approved collections that have not ended, for anchors that are for sale."""
    for_sale = engine.shelf.catalog.for_sale[engine.collections["anchor"].to_numpy()]
    approved, ended = pl.col("state") == Collection.State.APPROVED.value, pl.col("ends") < engine.day
    return engine.collections.filter(pl.Series(for_sale) & approved & ~ended.fill_null(False))


@derived
def flagged(engine: Engine) -> Mask:
    rules, collections, latest = engine.rules, watched(engine), _latest(engine.shelf)
    members = np.full((len(engine.shelf), len(MEMBERS)), -1, np.int32)
    members[collections["anchor"].to_numpy()] = collections.select(MEMBERS).to_numpy()
    found, due = np.zeros(len(members), bool), members[:, 0] >= 0
    for before in latest[:1]:
        if _alike(before.rules, rules):
            same = (members == before.members).all(axis=1)
            old, new = before.rules.hidden_here, rules.hidden_here
            same[[anchor for anchor in {*old, *new} if old.get(anchor) is not new.get(anchor)]] = False
            found, due = before.flagged & same, due & ~same
    found[due] = ~intact(rules, np.flatnonzero(due), members[due])
    latest[:] = [_Checked(rules, members, found)]
    return found


@derived
def _latest(shelf: Shelf) -> list[_Checked]:
    """The last check made of this shelf, if any."""
    return []


def _alike(a: RuleSet, b: RuleSet) -> bool:
    """But for the hides of single anchors."""
    same_rules = a.tree is b.tree and (a.constraints, a.matches) == (b.constraints, b.matches)
    return same_rules and a.hidden_by_price == b.hidden_by_price and np.array_equal(a.hidden, b.hidden)
