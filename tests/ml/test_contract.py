"""What every source promises, the papers' models among them."""

import io
from dataclasses import replace

import numpy as np
import pytest

from ml import recipes, style
from ml.recommender import LOADERS, kind_of
from ml.sieve import ANYTHING
from ml.source import Query, Training, Unsupported
from tests.ml import series_shop as shops

RECIPES = [*recipes.CONTENT, *recipes.COUNTED, *recipes.NEURAL, *style.RECIPES]
QUERIES = [
    Query(np.array([0]), viewed=np.array([5, 9, 1]), bought=np.array([2, 6])),
    Query(np.array([4, 5]), viewed=np.arange(40, 100), bought=np.arange(100, 400)),
    Query(np.array([479])),
]


@pytest.fixture(scope="module")
def shop():
    shop = shops.with_events(shops.visits(range(40)))
    looks = np.random.default_rng(0).standard_normal((shop.size, 8), np.float32)
    rules = replace(shop.rules, catalog=replace(shop.catalog, style=np.arange(shop.size) // 8 * 4 + np.arange(480) % 4))
    linked = {"collections": shops.with_collections(60).collections, "addons": shops.with_addons(60).addons}
    return replace(shop, rules=rules, content=replace(shop.content, picture_vectors=looks), **linked)


def through_a_file(array):
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    file.seek(0)
    stored = np.load(file)
    stored.flags.writeable = False
    return stored


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.name)
def test_a_source_proposes_within_the_sieve_scores_each_candidate_alone_and_survives_storage(recipe, shop):
    fitted = recipe.fit(shop, Training(seconds=0.3))
    loaded = LOADERS[kind_of(fitted)]({name: through_a_file(array) for name, array in fitted.save().items()})
    everything = np.arange(shop.size)
    for query in QUERIES:
        proposed = loaded.propose(query, 7, ANYTHING.narrowed(lambda rows: rows % 3 > 0))
        assert len(set(proposed.tolist())) == len(proposed) <= 7
        assert (proposed % 3 > 0).all()
        assert proposed.tolist() == fitted.propose(query, 7, ANYTHING.narrowed(lambda rows: rows % 3 > 0)).tolist()
        assert len(loaded.propose(query, 7, ANYTHING.narrowed(lambda rows: rows < 0))) == 0

        scores = loaded.score(query, everything)
        assert np.isfinite(scores).all()
        assert scores == pytest.approx(fitted.score(query, everything), abs=1e-5)
        assert loaded.score(query, everything[::-7]) == pytest.approx(scores[::-7], abs=1e-4)
        assert len(loaded.score(query, everything[:0])) == 0
    assert np.ptp(loaded.score(QUERIES[0], everything)) > 0


@pytest.mark.parametrize("recipe", [one for one in RECIPES if one.name != "category-fit"], ids=lambda one: one.name)
def test_a_source_without_its_data_says_what_it_needs(recipe):
    with pytest.raises(Unsupported, match=r"\w+ .+\.$"):
        recipe.fit(shops.bare(shops.rules_of([0, 1, 2])), Training(seconds=0.3))
