from dataclasses import replace

import numpy as np
import pytest

from ml.session.settings import PAPER, STAMP, ZSF_C
from ml.session.training import fit
from ml.snapshot import DAY
from ml.source import Query, Training, Unsupported
from tests.ml.series_shop import catalog_only, series, share_in_own_series, visits, with_events

SERIES = range(10)
QUICK = replace(ZSF_C, epochs=3)


@pytest.fixture(scope="module")
def shop():
    return with_events(visits(SERIES))


@pytest.fixture(scope="module")
def model(shop):
    return fit(shop, Training(), QUICK)


@pytest.mark.parametrize("kept", [{"orders": False}, {"views": False}], ids=["views", "orders"])
def test_zsf_c_learns_from_views_or_orders_alone(kept):
    shop, training = with_events(visits(SERIES, **kept)), Training()
    assert share_in_own_series(fit(shop, training, QUICK), shop, SERIES) > 0.9
    assert training.epochs and training.learned_from.startswith("1,200 ")


def test_stamp_learns_what_is_viewed_together(shop):
    assert share_in_own_series(fit(shop, Training(), replace(STAMP, epochs=3)), shop, SERIES) > 0.9


def test_the_papers_settings_learn(shop):
    training = Training()
    fit(shop, training, replace(PAPER, epochs=2))
    assert training.epochs[-1].validation_loss < training.epochs[0].validation_loss


@pytest.mark.parametrize("kind", ["viewed", "bought"])
def test_the_history_decides_what_goes_with_an_anchor_that_goes_with_everything(kind):
    anchor, rows = 400, []
    for shopper in range(600):
        own, start = series(shopper % 5), shopper * DAY
        rows.append((shopper, start, own[1], *([shopper] if kind == "bought" else [])))
        rows += [(shopper, start + 2 * DAY, anchor), (shopper, start + 2 * DAY + 60, own[2])]
    shop = with_events(rows)
    model, anchors = fit(shop, Training(), QUICK), np.array([anchor])
    for number in range(5):
        query = Query(anchors, **{kind: series(number)[1:2]})
        assert model.propose(query, 1, shop.rules.sieve(anchors)) == series(number)[2]


def test_a_cart_gets_what_goes_with_each_of_its_products(model, shop):
    cart = np.array([series(0)[0], series(1)[1]])
    assert set(model.propose(Query(cart), 4, shop.rules.sieve(cart))) == {*series(0)[2:], *series(1)[2:]}


def test_a_seed_repeats_its_model(model, shop):
    assert (fit(shop, Training(), QUICK).vectors == model.vectors).all()


def test_picture_features_place_products_that_nobody_viewed(shop):
    pictures = np.random.default_rng(0).normal(size=(shop.size // 4, 48)).repeat(4, axis=0).astype(np.float32)
    pictured, unseen = replace(shop, content=replace(shop.content, picture_vectors=pictures)), range(50, 70)

    def places(model):
        anchors = [series(number)[:1] for number in unseen]
        scores = np.array([model.score(Query(anchor), np.concatenate(anchors) + 1) for anchor in anchors])
        return (scores.argmax(axis=1) == np.arange(len(unseen))).mean()

    assert places(fit(pictured, Training(), QUICK)) > 0.8
    assert places(fit(pictured, Training(), replace(QUICK, pictures=False))) < 0.3


def test_resuming_learns_the_new_days_and_keeps_the_old(shop):
    later = range(10, 15)
    grown, model = with_events(visits(SERIES) + visits(later, days=(21, 25))), fit(shop, Training(), QUICK)
    assert share_in_own_series(model, grown, later) < 0.2
    resumed = model.resume(grown, Training())
    assert share_in_own_series(resumed, grown, later) > 0.8
    assert share_in_own_series(resumed, grown, SERIES) > 0.8


def test_too_little_data_is_refused_in_shop_words():
    with pytest.raises(Unsupported, match="views or orders"):
        fit(catalog_only(), Training(), ZSF_C)
    with pytest.raises(Unsupported, match="the shop has 20"):
        fit(with_events(visits(SERIES, shoppers=10)), Training(), ZSF_C)
    with pytest.raises(Unsupported, match="the shop has 0"):
        fit(with_events([(0, 0, 0)]), Training(), ZSF_C)


def test_exact_epochs_are_run_to_the_end():
    training = Training(exact_epochs=3)
    fit(with_events(visits(SERIES)), training, ZSF_C)
    assert len(training.epochs) == 3
