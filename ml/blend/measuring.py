"""NDCG@10 of `blend` and of each source on held-out cases, with its uncertainty."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypedDict

import numpy as np

from ml.arrays import Codes, Floats, Rows
from ml.blend.cases import Case, Task
from ml.curation import Curation
from ml.listing import Lister
from ml.parallel import across_cores
from ml.rules import RuleSet
from ml.sieve import Sieve
from ml.source import Query
from ml.strategies import BLEND

DEPTH = 10
CLEARLY = 2.5  # standard errors
_DISCOUNT = 1 / np.log2(np.arange(DEPTH) + 2)

Ranker = Callable[[Query, Sieve], Rows]


class Measure(TypedDict):
    ndcg: float
    error: float  # the standard error, over groups of cases


class TaskMeasures(TypedDict):
    cases: int
    by: dict[str, Measure]


def ndcg(ranked: Rows, case: Case) -> float:
    gain = dict(zip(case.targets.tolist(), case.gains.tolist(), strict=True))
    found = [gain.get(row, 0.0) for row in ranked[:DEPTH].tolist()]
    ideal = np.sort(case.gains)[::-1][:DEPTH]
    return float(_DISCOUNT[: len(found)] @ found / (_DISCOUNT[: len(ideal)] @ ideal))


def results(
    rankers: Mapping[str, Ranker],
    rules: RuleSet,
    cases: Sequence[Case],
    progress: Callable[[float], None] = lambda share: None,
) -> dict[str, Floats]:
    """Each ranker's NDCG on each case."""

    def one(case: Case) -> list[float]:
        allowed = Lister(rules, Curation(), case.query).sieve()
        neutral = set(case.neutral.tolist())
        lists = (rank(case.query, allowed) for rank in rankers.values())
        kept = (rows[rules.check(case.query.anchors, rows) == 0].tolist() for rows in lists)
        return [ndcg(np.array([row for row in rows if row not in neutral]), case) for rows in kept]

    table = np.array(list(across_cores(one, cases, progress))).reshape(len(cases), len(rankers))
    return dict(zip(rankers, table.T, strict=True))


def measure(values: Floats, groups: Codes) -> Measure:
    _, which = np.unique(groups, return_inverse=True)
    deviations = np.bincount(which, values - values.mean())
    count = len(deviations)
    error = np.sqrt((deviations**2).sum() * count / (count - 1)) / len(values) if count > 1 else 1.0
    return Measure(ndcg=float(values.mean()), error=float(error))


def better(values: Floats, others: Floats, cases: Sequence[Case], errors: float = CLEARLY) -> bool:
    lead = measure(values - others, np.array([case.group for case in cases]))
    return lead["ndcg"] > errors * lead["error"]


def by_task(found: Mapping[str, Floats], cases: Sequence[Case]) -> dict[str, TaskMeasures]:
    groups, measured = np.array([case.group for case in cases]), {}
    for task in Task:
        own = np.array([case.task == task for case in cases], bool)
        if own.any():
            shown = [name for name, values in found.items() if values[own].any() or name in (BLEND, "best-sellers")]
            by = {name: measure(found[name][own], groups[own]) for name in shown}
            measured[task.value] = TaskMeasures(cases=int(own.sum()), by=by)
    return measured
