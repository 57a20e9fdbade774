"""One shopper's repeated orders count once, and show which products are consumables."""

import numpy as np
import pytest

from ml.addons import material
from ml.blend import cases
from ml.blend.groupings import fit_traits
from ml.blend.traits import OWN
from ml.consumables import find_consumables
from ml.session.sampling import sample
from ml.session.settings import Sampling
from ml.snapshot import HOUR
from ml.source import Query, Training
from ml.sources import cooccurrence
from ml.sources import matrices as m
from ml.sources.neighbours import Neighbours
from ml.style.categories import by_orders
from tests.ml.series_shop import bare, events_of, rules_of

A, B, C = range(3)


def shop_of(orders):
    """Each order is a shopper and some products. Every product has a category of its own."""
    lines = [(who, HOUR * at, product, at) for at, (who, products) in enumerate(orders) for product in products]
    return bare(rules_of(list(range(30))), events=events_of(*lines))


FIVE = [(shopper, [A, C]) for shopper in range(1, 6)]
SHOPS = {
    "the same order": FIVE + [(0, [A, B])] * 20,
    "with something else each time": FIVE + [(0, [A, B, 3 + n]) for n in range(20)],
    "the five knew both products": [(who, [one]) for who, both in FIVE for one in both] + FIVE + [(0, [A, B])] * 20,
}


@pytest.fixture(params=SHOPS)
def shop(request, monkeypatch):
    monkeypatch.setattr(m, "BLOCK", 2)
    return shop_of(SHOPS[request.param])


def test_a_pair_is_scored_by_its_shoppers_and_keeps_its_number_of_orders(shop):
    source = Neighbours.load(cooccurrence.bought_together(shop, Training()).save())
    anchor, others = np.array([A]), np.array([B, C])
    scores = source.score(Query(anchor), others)
    assert scores.tolist() == [1, 5]
    assert source.with_repeats(anchor, others, scores).tolist() == [20, 5]


def test_five_shoppers_outweigh_one_in_evidence_and_popularity(shop):
    assert m.evidence(shop)[A, C] >= 4.99 * m.evidence(shop)[A, B] > 0
    for counts in (m.popularity(shop), fit_traits(shop).own[:, OWN.index("sold")]):
        assert counts[C] > 4 * counts[B] > 0
    chances = dict(zip(*by_orders(shop).row(A), strict=True))
    assert chances[C] == pytest.approx(5 * chances[B])


def test_the_session_model_learns_a_shoppers_pair_once(shop):
    examples = sample(shop.events, shop.rules, Sampling(), np.random.default_rng(0))
    targets = [one for at in np.flatnonzero(examples.anchor == A) for one in examples.targets.of(at).tolist()]
    assert (targets.count(B), targets.count(C)) == (1, 5)


def test_the_ranker_is_not_asked_again_for_a_pair_that_a_shopper_repeats():
    shop = shop_of([(0, [A, B])] * 1000 + FIVE)
    asked = [case for case in cases.split(shop, 0, 1000)[1] if case.task == cases.Task.ORDERS]
    assert sorted(case.group for case in asked) == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]


def test_one_shopper_cannot_make_an_add_on_pair():
    others = [(10 + n, [3 + n % 20]) for n in range(200)]
    pairs = material.bought_together(shop_of(SHOPS["the same order"] + others))
    assert (pairs.anchor.tolist(), pairs.other.tolist()) == ([A], [C])


def test_a_consumable_is_what_several_shoppers_and_a_fair_share_of_its_buyers_buy_again():
    tea, kettle, hobby, shoes = range(4)
    orders = [(who, [tea]) for who in range(3)] * 2 + [(100 + guest, [tea]) for guest in range(30)]
    orders += [(who, [kettle]) for who in range(12)] + [(who, [kettle if who < 3 else 9]) for who in range(12)]
    orders += [(50, [hobby])] * 20
    orders += [(200 + who, [shoes]) for who in [*range(100), 0, 1, 2]]  # Three of them changed the size.
    assert np.flatnonzero(find_consumables(shop_of(orders))).tolist() == [tea]
