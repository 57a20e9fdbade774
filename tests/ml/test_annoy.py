import numpy as np
import pytest

from ml import nearest as module
from ml.nearest import listed_if_quick, nearest, share_found
from ml.source import Query
from ml.table import Table
from ml.twins.model import COSINES, TwinModel
from tests.ml.series_shop import rules_of

SIZE = 1500
RULES = rules_of((np.arange(SIZE) % 5).tolist())
VECTORS = np.random.default_rng(0).normal(size=(SIZE, 12)).astype(np.float32)
VECTORS /= np.linalg.norm(VECTORS, axis=1, keepdims=True)


@pytest.fixture
def exact(monkeypatch):
    table = nearest(VECTORS, VECTORS, RULES, 5)
    monkeypatch.setattr(module, "LARGE_CATALOG", 1000)
    return table


def test_annoy_searches_until_it_finds_98_percent_of_the_complements(exact):
    found = listed_if_quick(VECTORS, RULES, 5)
    assert 0.98 <= share_found(found, exact) <= 1
    assert RULES.complementary(np.arange(SIZE).repeat(np.diff(found.starts)), found.columns).all()


@pytest.mark.parametrize("limit", ["LARGEST_SEARCH", "MOST_SECONDS"])
def test_where_annoy_falls_short_nothing_is_listed_and_each_call_searches_exactly(exact, monkeypatch, limit):
    monkeypatch.setattr(module, limit, 0)
    twin, anchor = TwinModel(VECTORS, COSINES, listed_if_quick(VECTORS, RULES, 5)), np.array([7])
    assert len(twin.neighbours.values) == 0
    assert twin.propose(Query(anchor), 5, RULES.sieve(anchor)).tolist() == exact.row(7)[0].tolist()


def test_the_share_found_takes_any_of_equal_neighbours():
    def table(columns, values):
        return Table.of_entries(np.zeros(len(columns), int), np.array(columns), np.array(values), 1)

    assert share_found(table([1, 7, 8], [0.9, 0.5, 0.4]), table([1, 2, 3], [0.9, 0.5, 0.5])) == pytest.approx(2 / 3)
