import json
from dataclasses import replace

import numpy as np
import pytest

from ml import spilling
from ml.answers import Answers
from ml.blend.cases import split
from ml.crew import ALONE, PARTS, Crew
from ml.curation import Curation
from ml.digest import Digest
from ml.packing import Packer, arrays_in, unpack
from ml.rules import Constraints, Match
from ml.stages import Stage
from ml.training import Effort, fit_neural, train
from ml.tree import Pair, Tree
from tests.ml import series_shop as shops


def sent(value):
    """The value as another process gets it."""
    kept = {}

    def keep(array):
        kept[name := str(len(kept))] = array.copy()
        return name

    packed = json.loads(json.dumps(Packer(keep).pack(value)))
    return unpack(packed, {name: kept[name] for name in arrays_in(packed)})


class Strangers(Crew):
    """Does every part at once, on copies."""

    size = 2

    def start(self, title, work, *arguments):
        made = sent(PARTS[work.__name__](*sent(arguments), Stage()))
        return lambda stage: made


def release(shop, crew):
    recommender, _ = train(shop, Effort(cases=0), Stage(), crew)
    answers, anchors = Answers(shop.rules, Curation(), recommender, str), np.arange(0, shop.size, 7)
    digest = Digest.make(answers, anchors, np.zeros(shop.size), lambda share: None, crew)
    return {**recommender.save()[0], **digest.save()}


def test_parts_done_by_others_make_the_same_arrays():
    shop = replace(shops.with_events(shops.visits(range(50))), collections=shops.with_collections(60).collections)
    category = shop.catalog.category
    tree = Tree(shop.rules.tree.parent, (Pair(int(category[0]), int(category[1]), never=True),))
    match = Match(category == category[2], category == category[3], np.arange(shop.size) % 3)
    constraints = {int(tree.root[category[0]]): Constraints(size=2)}
    shop = replace(shop, rules=replace(shop.rules, tree=tree, matches=(match,), constraints=constraints))

    alone, shared = release(shop, ALONE), release(shop, Strangers())
    assert list(alone) == list(shared)
    assert [key for key in alone if alone[key].tobytes() != shared[key].tobytes()] == []
    assert (alone["lists"][::7, 0] >= 0).all()


@pytest.mark.parametrize("name", ["zsf-c", "style"])
def test_a_network_trained_by_another_comes_back_as_it_was_before_and_after_the_held_out_data(name):
    shop = replace(shops.with_events(shops.visits(range(50))), collections=shops.with_collections(60).collections)
    made = fit_neural(*sent((name, 0.2, 0, split(shop, 0, 0)[0], shop)), Stage())
    early, fitted = sent(made)
    assert fitted.records == made[1].records
    assert np.array_equal(early[name].vectors, made[0][name].vectors)
    assert np.array_equal(fitted.sources[name].vectors, made[1].sources[name].vectors)


@pytest.mark.parametrize("name", ["collections:OrderedDict", "ml.training:train", "ml.crew:Crew", "nowhere:Thing"])
def test_only_the_packages_own_records_are_unpacked(name):
    with pytest.raises(ValueError, match="not something that is packed"):
        unpack(["record", name, {}], {})


def test_arrays_that_wait_in_files_make_the_same_release(monkeypatch):
    def shop():
        return replace(shops.with_events(shops.visits(range(50))), collections=shops.with_collections(60).collections)

    in_memory = release(shop(), ALONE)
    monkeypatch.setattr(spilling, "LARGE", 100)
    in_files = release(shop(), ALONE)
    assert [key for key in in_memory if in_memory[key].tobytes() != in_files[key].tobytes()] == []
