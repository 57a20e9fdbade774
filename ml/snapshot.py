"""Everything a refresh learns from, read at one moment."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import wraps
from typing import Self, TypeVar

import numpy as np

from ml.arrays import Codes, Mask, Rows
from ml.catalog import Catalog, Content
from ml.rules import RuleSet

HOUR = 3600
DAY = 24 * HOUR

Owner = TypeVar("Owner")
Made = TypeVar("Made")


def _no_codes() -> Codes:
    return np.empty(0, np.int32)


def _no_flags() -> Mask:
    return np.empty(0, bool)


def derived(make: Callable[[Owner], Made]) -> Callable[[Owner], Made]:
    """Keeps a function's result on its one argument, so that sources share it and it is freed with the data."""

    @wraps(make)
    def once(owner: Owner) -> Made:
        made = vars(owner).setdefault("_derived", {})
        if make not in made:
            made[make] = make(owner)
        return made[make]

    return once


def forget_derived(owner: object) -> None:
    vars(owner).pop("_derived", None)


@dataclass(frozen=True)
class Columns:
    """Arrays of one length, read as the columns of a table."""

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def select(self, keep: Mask | Rows | slice) -> Self:
        return type(self)(**{column.name: getattr(self, column.name)[keep] for column in fields(self)})


@dataclass(frozen=True)
class Events(Columns):
    """Views and purchases, sorted by shopper and then time."""

    time: Codes = field(default_factory=_no_codes)  # seconds since 1970
    shopper: Codes = field(default_factory=_no_codes)  # counted from 0
    product: Rows = field(default_factory=_no_codes)
    purchase: Mask = field(default_factory=_no_flags)
    order: Codes = field(default_factory=_no_codes)  # counted from 0; every purchase has one, a view has -1


@dataclass(frozen=True)
class Memberships(Columns):
    """Suppliers' and stylists' collections, one entry a member, sorted by collection."""

    collection: Codes = field(default_factory=_no_codes)  # the same number in every snapshot
    product: Rows = field(default_factory=_no_codes)
    supplier: Codes = field(default_factory=_no_codes)


@dataclass(frozen=True)
class Links(Columns):
    """Judgements on pairs: `other` does, or does not, go with `anchor`."""

    anchor: Rows = field(default_factory=_no_codes)
    other: Rows = field(default_factory=_no_codes)
    positive: Mask = field(default_factory=_no_flags)


@dataclass(frozen=True)
class Snapshot:
    rules: RuleSet
    content: Content
    events: Events = field(default_factory=Events)
    collections: Memberships = field(default_factory=Memberships)
    addons: Links = field(default_factory=Links)
    labels: Links = field(default_factory=Links)  # settled by validators

    @property
    def catalog(self) -> Catalog:
        return self.rules.catalog

    @property
    def size(self) -> int:
        return len(self.catalog)
