"""Gathers what the ranker learns from: sources fitted on part of the data, and the cases that they have not seen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ml.arrays import NO_ROWS, Arrays, Floats, Rows
from ml.blend.cases import FOLDS, HELD_OUT, Case, split
from ml.blend.examples import Example, examples, feature_scale
from ml.blend.groupings import fit_traits
from ml.blend.pool import VOICES, Pool
from ml.blend.traits import Traits
from ml.holdout import held_out
from ml.sieve import Sieve
from ml.snapshot import Snapshot, forget_derived
from ml.source import Query, Source
from ml.stages import Stage

MOST_CASES = 40_000  # of all tasks together; each takes 20 kB
MOST_MEASURED = 3000
MANY_EVENTS = 300_000  # from here one fold gives cases enough

# From a snapshot without one fold to the sources fitted on it.
FoldFitter = Callable[[Snapshot, int, Stage], Mapping[str, Source]]


@dataclass
class Lessons:
    """What the folds gave."""

    pool: Pool  # of the first fold, whose sources have not seen `measured`
    sources: Mapping[str, Source]  # the same, with those that are strategies only
    scale: Floats
    examples: list[Example] = field(default_factory=list)
    measured: list[Case] = field(default_factory=list)
    first_fold_only: list[str] = field(default_factory=list)  # sources that the other folds were without


class _Silent:
    """Keeps the place of a source that a fold is without."""

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls()

    def save(self) -> Arrays:
        return {}

    def propose(self, query: Query, count: int, sieve: Sieve) -> Rows:
        return NO_ROWS

    def score(self, query: Query, candidates: Rows) -> Floats:
        return np.zeros(len(candidates), np.float32)


def pool_of(traits: Traits, sources: Mapping[str, Source], names: Sequence[str]) -> Pool:
    return Pool.of({name: sources.get(name) or _Silent() for name in VOICES if name in names}, traits)


def gather(snapshot: Snapshot, fit: FoldFitter, names: list[str], cases_a_task: int, stage: Stage) -> Lessons | None:
    """`names` are the sources of the finished blend. Those that the first fold adds are appended to it."""
    folds = FOLDS if len(snapshot.events) < MANY_EVENTS else 1
    lessons, quick = None, set(names)
    for fold, part in enumerate(stage.parts([8] + [1] * (folds - 1))):
        seen, cases = split(snapshot, fold, cases_a_task // folds)
        if not cases:
            continue
        fitting, ranking = part.parts([4, 1])
        cases = cases if len(cases) <= MOST_CASES else [cases[n * len(cases) // MOST_CASES] for n in range(MOST_CASES)]
        traits, sources = fit_traits(seen), fit(seen, fold, fitting)
        forget_derived(seen)
        if lessons is None:
            names += [name for name in sources if name not in names]
        pool = pool_of(traits, sources, names)
        if lessons is None:
            queries = [case.query for case in cases[:: len(cases) // 200 + 1]]
            lessons = Lessons(pool, sources, feature_scale(pool, seen.rules, queries))
            lessons.measured, cases = _set_aside(cases, 0.5 if folds > 1 else MOST_MEASURED / max(len(cases), 6000))
        else:
            lessons.first_fold_only = [name for name in pool.sources if name not in sources and name not in quick]
        lessons.examples += examples(pool, seen.rules, lessons.scale, cases, ranking.step("Gathering examples"))
    return lessons


def _set_aside(cases: list[Case], share: float) -> tuple[list[Case], list[Case]]:
    aside = held_out(np.array([case.group for case in cases]), share, salt=1)
    aside &= np.array([case.task in HELD_OUT for case in cases])
    return [cases[at] for at in np.flatnonzero(aside)], [cases[at] for at in np.flatnonzero(~aside)]
