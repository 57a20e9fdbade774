from dataclasses import replace

import numpy as np
import pytest

from ml.answers import Answers
from ml.blend import learning
from ml.blend.network import Network
from ml.curation import Curation
from ml.snapshot import Links
from ml.source import Query
from ml.stages import Stage
from ml.training import Effort, train
from tests.ml import series_shop as shops

UNLINKED = np.arange(100 * 4, 120 * 4)


def trained(shop, cases=1000):
    recommender, report = train(shop, Effort(cases), Stage())
    return Answers(shop.rules, Curation(), recommender, str), report


def firsts(answers, anchors, count=3):
    return np.array([[item.row for item in answers.complements(Query(np.array([a])), count)] for a in anchors])


@pytest.fixture(scope="module")
def series():
    return trained(shops.with_collections(100))


def test_the_ranker_learns_what_makes_a_collection_and_finds_unlinked_ones(series):
    answers, report = series
    assert (firsts(answers, UNLINKED) // 4 == UNLINKED[:, None] // 4).mean() > 0.95
    measured = report["measures"]["Complete a collection"]["by"]
    assert report["ranker"]["leader"] == "blend"
    assert measured["blend"]["ndcg"] > 0.9 > measured["best-sellers"]["ndcg"]


def test_links_that_the_shop_stated_lead_with_their_reason(series):
    items = series[0].complements(Query(np.array([8])), 3)
    assert {(item.row, item.reason) for item in items} == {(row, "Same collection") for row in (9, 10, 11)}
    assert {item.reason for item in series[0].complements(Query(UNLINKED[:1]), 3)} == {"Same series"}


def test_pair_scores_part_true_pairs_from_strangers_at_one_half(series):
    anchors = np.concatenate([UNLINKED[::4], np.arange(0, 80, 4)])
    assert (series[0].recommender.score_pairs(anchors, anchors + 1) > 0.5).mean() > 0.9
    assert (series[0].recommender.score_pairs(UNLINKED, np.roll(UNLINKED, 5)) < 0.5).mean() > 0.9


def test_a_collection_is_chosen_whole_and_is_surer_than_one_of_strangers(series):
    members, confidence = series[0].proposal(int(UNLINKED[0]))
    assert sorted(members) == UNLINKED[1:4].tolist()
    sold_out = replace(series[0].rules.catalog, for_sale=np.arange(480) < 400)
    strangers = replace(series[0], rules=replace(series[0].rules, catalog=sold_out)).proposal(int(UNLINKED[0]))
    assert len(strangers.members) == 3
    assert strangers.confidence < confidence / 2


def test_a_source_that_is_clearly_better_than_the_learned_ranker_leads(monkeypatch):
    monkeypatch.setattr(
        learning, "learn", lambda data, fixed, ignoring, training, *_: [(Network.linear(-fixed), training)]
    )
    answers, report = trained(shops.with_collections(100))
    assert report["ranker"]["leader"] not in ("blend", "fixed weights")
    assert (firsts(answers, UNLINKED) // 4 == UNLINKED[:, None] // 4).mean() > 0.8


def test_labels_teach_the_ranker_about_other_anchors():
    """Validators reject every hook, though collections hold one."""
    anchors = np.arange(400).repeat(4)
    others = anchors // 4 * 4 + np.tile(np.arange(4), 400)
    labels = Links(anchors, others, others % 4 != 3).select(anchors != others)
    answers, _ = trained(replace(shops.with_collections(100), labels=labels))
    assert (firsts(answers, UNLINKED[::4])[:, :2] % 4 == 3).mean() < 0.1


def test_a_reason_counts_the_orders():
    rows = [(shopper, 60 * shopper, product, shopper) for shopper in range(41) for product in (0, 5)]
    answers, _ = trained(shops.with_events(rows), cases=0)
    assert answers.complements(Query(np.array([0])), 1)[0][::2] == (5, "Bought together in 41 orders")


def test_a_best_seller_is_kept_from_filling_every_list():
    answers, _ = trained(shops.with_events([(shopper, shopper, 5, shopper) for shopper in range(50)]), cases=0)
    blend = answers.recommender.blend
    undamped = replace(answers.recommender, blend=replace(blend, damping=blend.damping * 0))
    before, after = (firsts(one, range(0, 480, 4), 5) for one in (replace(answers, recommender=undamped), answers))
    assert (after == 5).sum() < (before == 5).sum() / 2


@pytest.mark.parametrize(
    ("rules", "length"),
    [
        (shops.rules_of([0]), 0),
        (shops.rules_of([0, 0, 0]), 0),
        (shops.rules_of([0, 1, 2], for_sale=[False] * 3), 0),
        (shops.rules_of([-1, -1, -1], parent=[-1]), 2),
    ],
    ids=["one product", "one category", "all sold out", "no categories"],
)
def test_the_smallest_shops_get_what_qualifies(rules, length):
    answers, _ = trained(shops.bare(rules))
    assert len(answers.complements(Query(np.array([0])), 5)) == len(answers.proposal(0).members) == length
