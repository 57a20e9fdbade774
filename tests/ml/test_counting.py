"""The quick sources on cases small enough to count by hand."""

from dataclasses import replace

import numpy as np
import pytest

from ml.sieve import ANYTHING
from ml.source import Query, Training
from ml.sources import categories, cooccurrence
from ml.table import Table
from tests.ml.series_shop import bare, collections_of, events_of, rules_of


def test_a_table_keeps_each_row_highest_first_whatever_the_signs():
    table = Table.of_entries(np.array([1, 0, 1, 1, 1]), np.arange(5), np.array([-2, 7, 0.5, -0.1, 3]), 3)
    assert [table.row(row)[0].tolist() for row in range(3)] == [[1], [4, 2, 3, 0], []]


def test_orders_are_counted_and_a_cart_gets_its_best_products_count():
    orders = [(0, 1), (0, 1, 2), (0, 2), (1, 2), (0, 2, 2)]
    events = events_of(*((n, 9, product, n) for n, order in enumerate(orders) for product in order))
    source = cooccurrence.bought_together(bare(rules_of([0, 1, 2, 3]), events=events), Training())
    assert source.score(Query(np.array([0])), np.arange(4)).tolist() == [0, 2, 3, 0]
    assert source.score(Query(np.array([0, 1])), np.array([2])).tolist() == [3]


def test_domexp_is_the_suppliers_links_as_they_are():
    shop = bare(rules_of([0, 1, 2, 3]), collections=collections_of([0, 1], [0, 2], [0, 2]))
    assert cooccurrence.domexp(shop, Training()).propose(Query(np.array([0])), 5, ANYTHING).tolist() == [2, 1]


def test_cf_c_is_the_cosine_over_complements_and_fills_up_from_their_neighbours():
    seen = [(0, 1, 4), (0, 1), (0, 2), (1, 3), (1,)]
    events = events_of(*((n, at, product) for n, products in enumerate(seen) for at, product in enumerate(products)))
    source = cooccurrence.cf_c(bare(rules_of([0, 1, 2, 3, 0]), events=events), Training())
    query = Query(np.array([0]))
    assert source.score(query, np.array([1, 2])) - 1 == pytest.approx([2 / 12**0.5, 1 / 3**0.5])
    assert source.propose(query, 5, ANYTHING).tolist()[2:] == [3]


def test_a_category_prefers_those_that_are_named_for_it():
    names = ["Cameras", "Camera bags", "Laptops", "Laptop bags", "Cables"]
    shop = bare(rules_of([0, 1, 2, 3, 4]))
    shop = replace(shop, content=replace(shop.content, categories=names))
    found = categories.category_fit(shop, Training()).propose(Query(np.array([0])), 2, shop.rules.sieve(np.array([0])))
    assert [names[row] for row in found] == ["Camera bags", "Cables"]
