"""Fits `blend`: its ranker, its pair judge and its damping."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ml.arrays import best
from ml.blend.choosing import SECONDS, Outcome, Trial
from ml.blend.damping import fit_damping
from ml.blend.examples import as_lists, as_pairs, feature_scale
from ml.blend.lessons import Lessons
from ml.blend.model import Blend
from ml.blend.network import Network
from ml.blend.pool import Pool
from ml.snapshot import Snapshot
from ml.source import Query, Training
from ml.stages import Stage
from ml.strategies import BLEND

FEWEST_LISTS = 200
FEWEST_GROUPS = 12
SAMPLED_ANCHORS = 1000


def sampled_queries(snapshot: Snapshot) -> list[Query]:
    for_sale = snapshot.catalog.for_sale
    anchors = np.flatnonzero(for_sale) if for_sale.any() else np.arange(snapshot.size)
    return [Query(row) for row in np.random.default_rng(0).permutation(anchors)[:SAMPLED_ANCHORS, None]]


def fit_blend(
    snapshot: Snapshot, pool: Pool, lessons: Lessons | None, networks: int, stage: Stage
) -> tuple[Blend, Outcome]:
    learning, judging, testing = stage.parts([3, 1, 2])
    queries, outcome = sampled_queries(snapshot), Outcome()
    scale = lessons.scale if lessons else feature_scale(pool, snapshot.rules, queries[:200])
    ranker = Network.linear(pool.fixed_weights())
    blend = Blend(pool, scale, ranker, ranker, np.zeros(snapshot.size, np.float32))
    judge = _fixed_judge(blend, snapshot, queries[:100])
    if lessons:
        trial, lists = Trial(blend, snapshot.rules, lessons), as_lists(lessons.examples, len(pool.inputs))
        if len(lists.group) >= FEWEST_LISTS and len(np.unique(lists.group)) >= FEWEST_GROUPS:
            outcome = Outcome(BLEND, len(lists.group))
            ranker = trial.learned(lists, networks, outcome, learning)
            judge = _learned_judge(lessons, len(pool.features), judging) or judge
        if lessons.measured:
            ranker = trial.led_by_the_best(ranker, outcome, testing)
    blend = replace(blend, ranker=ranker, judge=judge)
    return replace(blend, damping=fit_damping(blend, snapshot.rules, queries)), outcome


def _learned_judge(lessons: Lessons, features: int, stage: Stage) -> Network | None:
    from ml.blend.learning import learn

    pairs = as_pairs(lessons.examples, features)
    if len(np.unique(pairs.group)) < FEWEST_GROUPS or pairs.true.all():
        return None
    training = Training(SECONDS, progress=stage.step("Calibrating pair scores"))
    return learn(pairs, np.zeros(features), [np.zeros(features, bool)], training)[0][0]


def _fixed_judge(blend: Blend, snapshot: Snapshot, queries: Sequence[Query]) -> Network:
    """With no true pairs to learn from, even odds lie halfway between the fixed weights' favourites and strangers."""
    weights, sources = blend.ranker.direct, len(blend.pool.sources)
    judge = Network.linear(np.concatenate([weights[-sources:] / 2, weights[sources:-sources]]))
    blend, random, scores = replace(blend, judge=judge), np.random.default_rng(0), []
    for query in queries:
        ranking = blend.rank(query, snapshot.rules.sieve(query.anchors))
        top = ranking.rows[best(ranking.scores, 10)]
        scores.append(blend.log_odds(query.anchors[0], np.append(top, random.integers(snapshot.size, size=10))))
    return Network.linear(judge.direct, -float(np.concatenate(scores).mean()))
