"""What every model is to the rest of the program."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, Self, runtime_checkable

import numpy as np

from ml.arrays import NO_ROWS, Arrays, Floats, Rows
from ml.sieve import Sieve
from ml.snapshot import Snapshot

VIEWS, VIEW_DAYS = 15, 9  # of a history, the newest views count, within these days


class Unsupported(Exception):
    """The shop's data cannot train this source. The message says what is missing, in shop words."""


@dataclass(frozen=True, eq=False)
class Query:
    """One product or a cart, and the shopper's history, oldest first."""

    anchors: Rows
    viewed: Rows = field(default_factory=lambda: NO_ROWS)
    bought: Rows = field(default_factory=lambda: NO_ROWS)
    rebought: Rows = field(default_factory=lambda: NO_ROWS)  # those of `bought` that were in several orders

    def __post_init__(self) -> None:
        """As the compiled loops take them."""
        vars(self).update({name: np.ascontiguousarray(rows, np.int64) for name, rows in vars(self).items()})

    @property
    def personal(self) -> bool:
        return len(self.viewed) + len(self.bought) > 0


@dataclass(frozen=True)
class Epoch:
    train_loss: float
    validation_loss: float
    seconds: float


@dataclass
class Training:
    """The terms of one fit, and its record. `progress` takes the share done, and raises to cancel."""

    seconds: float = 60.0
    seed: int = 0
    progress: Callable[[float], None] = lambda share: None
    interim: bool = False  # the fit will be resumed, so it may leave out what only makes serving quick
    exact_epochs: int = 0  # has a session model train for just so many, without stopping early
    epochs: list[Epoch] = field(default_factory=list)
    learned_from: str = ""  # "6,969 add-on links"


class Source(Protocol):
    """A fitted model. It is made of arrays and answers with numpy alone."""

    @classmethod
    def load(cls, arrays: Arrays) -> Self: ...

    def save(self) -> Arrays: ...

    def propose(self, query: Query, count: int, sieve: Sieve) -> Rows:
        """At most `count` distinct products that pass the sieve, best first."""

    def score(self, query: Query, candidates: Rows) -> Floats:
        """One finite number a candidate, higher for better, whichever other candidates are given."""


@runtime_checkable
class PairScorer(Protocol):
    def score_pairs(self, anchors: Rows, others: Rows) -> Floats:
        """The chance that each pair is true, were half of all pairs true."""


@runtime_checkable
class Resumable(Protocol):
    def resume(self, snapshot: Snapshot, training: Training) -> Source:
        """Go on from a fit that has just ended, on a snapshot of the same products that holds more data."""


@dataclass(frozen=True)
class Recipe:
    """How to make one source. `fit` raises Unsupported, and imports torch only when it is called."""

    name: str
    fit: Callable[[Snapshot, Training], Source]
