"""Chooses a collection as a set: members that suit the anchor and each other."""

from typing import NamedTuple

import numpy as np

from ml.arrays import Floats, Rows
from ml.blend.traits import GROUPINGS
from ml.listing import Lister, Ranking
from ml.recommender import Recommender
from ml.sieve import Sieve

CONSIDERED = 120
# How much two members' groups count, by how often such groups meet. Categories weigh most: a look needs one of each.
_WEIGHTS = {"category": 0.7, "shopped category": 0.5, "branch": 0.1, "root": 0.1}
LIFT_WEIGHTS = np.array([_WEIGHTS.get(name, 0.25) for name in GROUPINGS], np.float32)
SAME_PARENT = -1.0


class Proposal(NamedTuple):
    members: Rows
    confidence: float


def collection_sieve(lister: Lister) -> Sieve:
    return lister.rules.collection_sieve(int(lister.query.anchors[0]), lister.sieve())


def compose(recommender: Recommender, lister: Lister, ranking: Ranking, kept: Rows) -> Proposal:
    """`ranking` holds only what passed `collection_sieve`. `kept` are members already chosen, valid together."""
    rules, anchor = lister.rules, int(lister.query.anchors[0])
    order, scores = lister.order(ranking)
    left, size = order, rules.constraints_for(anchor).size
    members, chosen = kept.tolist(), []
    suits = np.zeros(len(scores), np.float32)
    for turn in range(size):
        if turn == len(members):
            if len(left) == 0:
                break
            near = left[:CONSIDERED]
            chosen.append(near[np.argmax(scores[near] + suits[near] / max(turn, 1) ** 0.5)])
            members.append(int(ranking.rows[chosen[-1]]))
        left = left[rules.clash(members[turn], ranking.rows[left]) == 0]
        suits[left] += suitability(recommender, members[turn], ranking.rows[left])
    confidence = ranking.chances(np.array(chosen, np.intp)).sum() / max(size - len(kept), 1)
    return Proposal(np.array(members, np.intp), float(confidence))


def suitability(recommender: Recommender, member: int, others: Rows) -> Floats:
    """How well the others would stand beside a member. A poor match counts in full, a good one by half."""
    if member >= len(recommender):
        return np.zeros(len(others), np.float32)
    traits = recommender.blend.pool.traits
    keys = traits.keys.take(others, 0)
    lift = traits.lifts(member, keys) @ LIFT_WEIGHTS
    parent = traits.keys[member, GROUPINGS.index("parent")]
    siblings = (keys[:, GROUPINGS.index("parent")] == parent) * (traits.rarity[parent] > 0)
    return np.minimum(lift, lift / 2) + SAME_PARENT * siblings
