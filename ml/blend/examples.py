"""Turns cases into the arrays that the ranker and the pair judge learn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ml.arrays import NO_ROWS, Codes, Floats, Mask, Rows
from ml.blend.cases import HELD_OUT, Case, Task
from ml.blend.network import inputs
from ml.blend.pool import Pool
from ml.curation import Curation
from ml.listing import Lister
from ml.parallel import across_cores
from ml.rules import RuleSet
from ml.source import Query

LENGTH = 96  # of a list as the ranker learns from it: its targets, and a sample of the rest
MOST_TARGETS = 32
PAIRS_A_CASE = 3
ABSENT = -1e4


@dataclass(frozen=True)
class Lists:
    inputs: Floats  # lists × LENGTH × inputs
    gains: Floats  # lists × LENGTH; -1 marks a candidate that validators found not relevant
    stands_for: Floats  # the log of how many candidates each one was sampled for; ABSENT pads a short list
    weight: Floats
    labelled: Mask
    group: Codes


@dataclass(frozen=True)
class Pairs:
    inputs: Floats
    true: Floats
    group: Codes


class Example(NamedTuple):
    case: Case
    ranked: tuple[Floats, Floats, Floats] | None
    paired: tuple[Floats, Floats] | None


def feature_scale(pool: Pool, rules: RuleSet, queries: Sequence[Query]) -> Floats:
    """Puts each source's usual score near 1. The plain features are near it already."""
    raw = np.abs(np.vstack([pool.raw(query, pool.candidates(query, rules.sieve(query.anchors))) for query in queries]))
    usual = np.array([np.median(row[row > 0]) if row.any() else 1 for row in raw.T], np.float32)
    usual[len(pool.sources) :] = 1
    return 1 / usual


def examples(
    pool: Pool, rules: RuleSet, scale: Floats, cases: Sequence[Case], progress: Callable[[float], None]
) -> list[Example]:
    strangers = {task: _Strangers(rules, [case for case in cases if case.task == task]) for task in HELD_OUT}

    def make(number: int) -> tuple[Any, Any]:
        case, random = cases[number], np.random.default_rng(number)
        paired = _paired(pool, scale, case, strangers[case.task], random) if case.task in HELD_OUT else None
        return _ranked(pool, rules, scale, case, random), paired

    made = across_cores(make, range(len(cases)), progress)
    return [Example(case, *both) for case, both in zip(cases, made, strict=True)]


def _ranked(
    pool: Pool, rules: RuleSet, scale: Floats, case: Case, random: np.random.Generator
) -> tuple[Floats, Floats, Floats] | None:
    rows = pool.candidates(case.query, Lister(rules, Curation(), case.query).sieve())
    if case.task == Task.LABELS:
        rows = np.union1d(rows, case.targets)
    gain = dict(zip(case.targets.tolist(), np.where(case.gains > 0, case.gains, -1).tolist(), strict=True))
    gains = np.array([gain.get(row, 0) for row in rows.tolist()], np.float32)
    judged = (rules.check(case.query.anchors, rows) == 0) & ~np.isin(rows, case.neutral)
    targets, others = np.flatnonzero(gains != 0), np.flatnonzero(judged & (gains == 0))
    if len(targets) == 0 or len(others) == 0:
        return None
    targets = random.permutation(targets)[:MOST_TARGETS]
    sampled = random.permutation(others)[: LENGTH - len(targets)]
    kept = np.concatenate([targets, sampled])
    given = inputs(pool.raw(case.query, rows), scale, len(pool.sources))
    stands_for = np.where(gains[kept] == 0, np.log(len(others) / len(sampled)), 0)
    return given[kept].astype(np.float16), gains[kept], stands_for


class _Strangers:
    """False partners, drawn from the targets of the same task, so that how common a product is gives nothing away."""

    def __init__(self, rules: RuleSet, cases: Sequence[Case]) -> None:
        self.category = rules.catalog.category
        drawn = np.concatenate([NO_ROWS, *(case.targets for case in cases)])
        self.rows = drawn[np.argsort(self.category[drawn], kind="stable")]
        self.categories = self.category[self.rows]

    def beside(self, targets: Rows, random: np.random.Generator) -> Rows:
        """Any stranger for each target, and for the first also one of its own category."""
        starts, stops = (
            np.searchsorted(self.categories, self.category[targets[:1]], side) for side in ("left", "right")
        )
        alike = random.integers(starts, np.maximum(stops, starts + 1)) % len(self.rows)
        return self.rows[np.append(random.integers(len(self.rows), size=len(targets)), alike)]


def _paired(
    pool: Pool, scale: Floats, case: Case, strangers: _Strangers, random: np.random.Generator
) -> tuple[Floats, Floats] | None:
    true = random.permutation(case.targets)[:PAIRS_A_CASE]
    false = strangers.beside(true, random)
    false = false[~np.isin(false, np.concatenate([case.targets, case.query.anchors, case.neutral]))]
    given = inputs(pool.raw(Query(case.query.anchors), np.append(true, false)), scale, 0)
    return given.astype(np.float16), np.append(np.ones(len(true)), np.zeros(len(false)))


def as_lists(made: Sequence[Example], width: int) -> Lists:
    """Every task weighs by the square root of its number of lists, so that a small one is still heard."""
    ranked = [(example.case, example.ranked) for example in made if example.ranked]
    given = np.zeros((len(ranked), LENGTH, width), np.float16)
    gains, stands_for = np.zeros(given.shape[:2], np.float32), np.full(given.shape[:2], ABSENT, np.float32)
    for at, (_, parts) in enumerate(ranked):
        length = len(parts[0])
        given[at, :length], gains[at, :length], stands_for[at, :length] = parts
    tasks = np.array([list(Task).index(case.task) for case, _ in ranked], int)
    weight = (len(tasks) / np.bincount(tasks)[tasks]) ** (0.5 * (tasks != list(Task).index(Task.STATED)))
    labelled = tasks == list(Task).index(Task.LABELS)
    return Lists(given, gains, stands_for, weight, labelled, np.array([case.group for case, _ in ranked], int))


def as_pairs(made: Sequence[Example], width: int) -> Pairs:
    paired = [(example.case, example.paired) for example in made if example.paired]
    given = np.concatenate([np.empty((0, width), np.float16), *(parts[0] for _, parts in paired)])
    true = np.concatenate([np.empty(0), *(parts[1] for _, parts in paired)])
    return Pairs(given, true, np.repeat([case.group for case, _ in paired], [len(parts[1]) for _, parts in paired]))
