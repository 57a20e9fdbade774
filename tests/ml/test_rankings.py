"""Lists from the rankings that a release keeps follow the shop as closely as those that are ranked anew."""

from dataclasses import replace

import numpy as np
import pytest

from ml.answers import Answers
from ml.blend.model import Blend
from ml.curation import Curation
from ml.digest import Digest
from ml.source import Query
from ml.stages import Stage
from ml.training import Effort, train
from ml.tree import Pair
from tests.ml import series_shop as shops

FAUCET, MIRROR, SHELF, HOOK = range(4)  # of the first series, and their categories
SHOP = shops.with_collections(100)


def changed(rules, pairs=(), **columns):
    return replace(rules, tree=replace(rules.tree, pairs=tuple(pairs)), catalog=replace(rules.catalog, **columns))


def without(rows):
    return ~np.isin(np.arange(SHOP.size), rows)


@pytest.fixture(scope="module")
def recommender():
    return train(SHOP, Effort(0), Stage())[0]


def released(recommender, rules):
    answers = Answers(rules, Curation(), recommender, str)
    digest = Digest.make(answers, np.arange(8), np.zeros(SHOP.size, np.float32), lambda share: None)
    return replace(answers, rankings=Digest.load(digest.save()).rankings)


def listed(answers, limit=3, **history):
    return answers.rows(Query(np.array([FAUCET]), **history), limit)


def test_they_give_the_same_list_scores_reasons_and_proposal_without_ranking_again(recommender, monkeypatch):
    kept, query = released(recommender, SHOP.rules), Query(np.array([FAUCET]))
    anew = replace(kept, rankings=None)
    items, proposal = anew.complements(query, 40), anew.proposal(FAUCET)
    monkeypatch.delattr(Blend, "rank")
    assert kept.complements(query, 40) == items
    assert kept.proposal(FAUCET).members.tolist() == proposal.members.tolist()
    assert kept.proposal(FAUCET).confidence == pytest.approx(proposal.confidence)
    with pytest.raises(AttributeError):
        listed(kept, viewed=np.array([9]))


def test_what_sells_out_goes_and_what_returns_to_stock_comes_back(recommender, monkeypatch):
    kept = released(recommender, changed(SHOP.rules, for_sale=without([MIRROR])))
    monkeypatch.delattr(Blend, "rank")
    assert MIRROR not in listed(kept, 40)
    later = listed(replace(kept, rules=changed(SHOP.rules, for_sale=without([HOOK]))), 40)
    assert MIRROR in later[:2] and HOOK not in later


def test_what_is_not_for_sale_does_not_change_the_scores_of_the_rest(recommender):
    kept, query = (
        released(recommender, changed(SHOP.rules, for_sale=without([MIRROR, SHELF]))),
        Query(np.array([FAUCET])),
    )
    anew = replace(kept, rankings=None).complements(query, 20)
    assert kept.complements(query, 20) == anew


def test_a_ranking_that_has_largely_sold_out_is_made_anew(recommender):
    kept = released(recommender, SHOP.rules)
    later = replace(kept, rules=changed(SHOP.rules, for_sale=without(listed(kept, 100))))
    assert listed(later, 60) == listed(replace(later, rankings=None), 60)


def test_a_rule_that_is_removed_lets_its_products_in_at_once(recommender):
    kept = released(recommender, changed(SHOP.rules, [Pair(FAUCET, MIRROR, never=True)]))
    assert MIRROR not in listed(kept, 40)
    assert MIRROR in listed(replace(kept, rules=SHOP.rules))


def test_a_product_that_is_refiled_comes_in_at_once(recommender):
    misfiled = np.where(without([MIRROR]), SHOP.catalog.category, FAUCET)
    kept = released(recommender, changed(SHOP.rules, category=misfiled))
    assert MIRROR not in listed(kept, 40)
    assert MIRROR in listed(replace(kept, rules=SHOP.rules))
