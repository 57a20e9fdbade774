"""Repeated orders, from the imported file to the list."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import combinations

import numpy as np
import pytest
from click.testing import CliRunner
from django.test import Client

from apps.activity.history import histories
from apps.activity.models import Checkout, Event
from apps.activity.pseudonyms import pseudonyms
from apps.api import keys
from apps.catalog.models import Product
from apps.core.models import Shop
from apps.exchange.importing import import_files
from apps.project.cli import main
from apps.recommend.complements import query_for
from apps.recommend.engine import engine
from apps.refresh.snapshot import read_snapshot
from ml.listing import Origin
from ml.recommender import Recommender
from ml.sources import matrices as m
from tests.tiny_shop import run_refresh

START = datetime(2026, 1, 1, tzinfo=UTC)
SKUS = ["mug", "tea", "kettle", "tray", "honey", "spoon", "pot"]


@pytest.fixture
def bring(db, settings, tmp_path):
    settings.HOME = tmp_path

    def shop(orders):
        products = [f"{sku},{sku},Kind {number}" for number, sku in enumerate(SKUS)]
        lines = [
            f"{(START + timedelta(hours=at)).isoformat()},{who},purchase,{sku},order-{at}"
            for at, (who, skus) in enumerate(orders)
            for sku in skus.split()
        ]
        (tmp_path / "products.csv").write_text("\n".join(["sku,title,category", *products]))
        (tmp_path / "events.csv").write_text("\n".join(["time,shopper,type,sku,order", *lines]))
        import_files([tmp_path / "products.csv", tmp_path / "events.csv"])

    return shop


@pytest.fixture
def tea_shop(bring):
    """Three shoppers buy tea again, and Dee alone buys honey again."""
    regulars = [(who, skus) for skus in ("mug tea kettle", "tea") for who in ("ann", "bo", "cy")]
    bring([*regulars, ("dee", "honey tray"), ("dee", "honey"), ("eve", "tea tray")])
    run_refresh(quick=True)


def test_the_api_offers_again_only_what_is_bought_again_and_again(tea_shop):
    api = Client(headers={"Authorization": f"Bearer {keys.add(name='Server')}"})

    def left_out(**history):
        items = api.get("/api/v1/complements", {"sku": "mug", "limit": 10, **history}).json()["items"]
        return set(SKUS[1:]) - {item["sku"] for item in items}

    assert left_out(shopper="ann") == {"kettle"}
    assert left_out(shopper="dee") == left_out(shopper="eve") == {"tray"}
    assert left_out(bought=["tea", "honey"]) == {"honey"}
    assert left_out(bought=["honey", "tray", "honey"]) == {"tray"}
    assert left_out(shopper="eve", bought=["tray"]) == {"tray"}
    assert left_out(sku=["mug", "pot"], shopper="ann") == {"kettle", "pot"}


def test_only_three_repeat_purchases_are_ranked_and_the_rest_are_left_to_the_fallback(tea_shop):
    shop = engine()
    usual = shop.answers.complements(query_for(shop, ["mug"]), 3)
    items = shop.answers.complements(query_for(shop, ["mug"], bought=SKUS[1:] * 2), 10)
    assert [(item.row, item.reason) for item in items[:3]] == [(item.row, item.reason) for item in usual]
    assert [item.origin for item in items[3:]] == [Origin.FALLBACK] * 3


def test_a_shoppers_own_repeats_are_offered_before_the_first_refresh(bring):
    bring([("ann", "tea tray"), ("ann", "tea")])
    shop = engine()
    rows = shop.answers.rows(query_for(shop, ["mug"], stored=histories(["ann"])["ann"]), 10)
    assert {SKUS[row] for row in rows} == set(SKUS) - {"mug", "tray"}


def test_the_command_and_the_product_page_offer_it_again_too(tea_shop, tmp_path, client_as):
    (tmp_path / "asked.csv").write_text("query,sku,shopper,bought\nann,mug,ann,\nnamed,mug,,honey;honey;tea;tray")
    lines = CliRunner().invoke(main, ["recommend", str(tmp_path / "asked.csv")]).stdout.splitlines()
    found = [tuple(line.split(",")[::2]) for line in lines]
    assert found[1] == ("ann", "tea")
    assert {sku for query, sku in found if query == "named"} == set(SKUS) - {"mug", "tray"}

    pk, client = dict(Product.objects.values_list("sku", "pk")), client_as("merchandiser")
    for bought, words in ((["tea"], "It is number"), (["honey"] * 2, "It is number"), (["honey"], "has bought it")):
        asked = {"why": pk[bought[0]], "bought": [pk[sku] for sku in bought]}
        assert words in client.get(f"/products/{pk['mug']}/", asked).text


def test_a_release_without_the_newer_arrays_still_offers_a_shoppers_own_repeats(tea_shop):
    shop = engine()
    arrays, contents = shop.answers.recommender.save()
    older = {name: array for name, array in arrays.items() if name != "consumable" and ".totals." not in name}
    answers = replace(shop.answers, recommender=Recommender.load(older, contents))
    items = answers.complements(query_for(shop, ["mug"], bought=["tea", "honey", "honey"]), 10)
    assert {SKUS[item.row] for item in items} == set(SKUS) - {"mug", "tea"}


def test_five_customers_beat_one_who_repeats_and_the_reason_counts_orders(bring):
    bring([(f"customer-{n}", "mug tray") for n in range(5)] + [("ann", "mug spoon")] * 20)
    run_refresh(quick=True)
    shop = engine()

    def first(*anchors):
        [item] = shop.answers.complements(query_for(shop, anchors), 1)
        return SKUS[item.row], item.reason

    assert first("mug") == ("tray", "Bought together in 5 orders")
    assert first("spoon") == first("spoon", "tray") == ("mug", "Bought together in 20 orders")


def test_a_catch_all_id_counts_as_many_shoppers_and_a_subscriber_as_one(bring):
    pairs = [" ".join(pair) for pair in combinations(SKUS[:5], 2)]
    bring([("till", pair) for pair in pairs * 60] + [("subscriber", "spoon pot")] * 600)
    snapshot = read_snapshot()[1]
    shoppers = m.together_by_shopper(m.orders(snapshot), m.buyers(snapshot), 10)
    assert (shoppers[0, 1], shoppers[5, 6]) == (60, 1)
    assert np.all(np.diff(snapshot.events.shopper) >= 0)


@pytest.mark.parametrize(
    ("lines", "again"),
    [
        ([("ann", 0, 1), ("ann", 1, 2)], True),
        ([("ann", 0, 1), ("browser", 1, 2)], True),
        ([("ann", 0, None), ("ann", 48, None)], True),
        ([("ann", 0, 1), ("ann", 48, None)], True),
        ([("ann", 0, 1), ("ann", 48, 1)], False),
        ([("ann", 0, 1), ("browser", 1, 1)], False),
        ([("ann", 0, 1), ("browser", 1, None)], False),
        ([("ann", 0, None), ("ann", 1, None)], False),
    ],
)
def test_one_order_that_is_stored_twice_is_no_repeat(db, lines, again):
    ids = {"ann": pseudonyms(Shop.get().shopper_key).shopper("ann"), "browser": 1}
    Checkout.objects.create(visitor=ids["browser"], shopper=ids["ann"], time=START)
    for who, hour, order in lines:
        time = START + timedelta(hours=hour)
        Event.objects.create(shopper=ids[who], time=time, product_id=7, purchase=True, order=order)
    assert histories(["ann"])["ann"] == ([], [7], [7] * again)
