"""Shops at the edge of the ordinary, each imported, refreshed and asked through the API."""

import pytest
from django.test import Client

from apps.api import keys
from apps.catalog.models import Product
from apps.exchange.exporting import export
from apps.exchange.importing import import_files
from apps.exchange.updates import update_stock
from apps.recommend.engine import engine
from tests.tiny_shop import run_refresh

HEADER = "sku,title,category,in_stock\n"


@pytest.fixture
def ask(db):
    client = Client(headers={"Authorization": f"Bearer {keys.add(name='Server')}"})

    def skus(call, sku, **query):
        engine()
        answer = client.get(f"/api/v1/{call}", {"sku": sku, **query})
        return [item["sku"] for item in answer.json()["items"]] if answer.status_code == 200 else answer.status_code

    return skus


@pytest.fixture
def bring(db, tmp_path):
    def write_and_import(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.csv").write_text(text)
        import_files([tmp_path / f"{name}.csv" for name in files])

    return write_and_import


def test_an_empty_shop_is_healthy_and_knows_no_product(ask, client):
    assert client.get("/healthz").json() == {"release": None, "database": True}
    assert ask("complements", "hat") == ask("collection", "hat") == 404


@pytest.mark.parametrize(
    "products",
    [
        "hat,Wool hat,Hats,yes",
        "hat,Wool hat,Hats,yes\ncap,Red cap,Hats,yes\nberet,Black beret,Hats,yes",
        "hat,Wool hat,Hats,yes\nscarf,Wool scarf,Scarves,no\ncoat,Long coat,Coats,no",
        "hat,Wool hat,Hats,no\nscarf,Wool scarf,Scarves,no",
    ],
    ids=["one product", "one category", "every candidate sold out", "everything sold out"],
)
def test_a_shop_with_nothing_to_offer_refreshes_exports_and_gives_empty_lists(bring, ask, client_as, products):
    bring(products=HEADER + products)

    assert run_refresh().state == "live"

    assert ask("complements", "hat") == ask("collection", "hat") == []
    assert b"\nhat," not in export("native").files["complements.csv"]
    admin, hat = client_as("admin"), Product.objects.get(sku="hat").pk
    for page in ("/", f"/products/{hat}/", "/collections/", f"/collections/{hat}/", "/releases/", "/label/"):
        assert admin.get(page, follow=True).status_code == 200


def test_a_product_that_was_sold_out_at_the_refresh_is_offered_once_it_is_back(bring, ask, hasty):
    bring(products=f"{HEADER}hat,Wool hat,Hats,yes\nscarf,Wool scarf,Scarves,no")
    run_refresh(quick=True)
    update_stock({"scarf": True})
    assert ask("complements", "hat") == ["scarf"]


def test_an_order_of_5000_lines_does_not_drown_what_the_others_taught(tiny_shop, bring, ask, hasty):
    skus = ["Alven-Tap", *(f"part-{n}" for n in range(4999))]
    bring(
        products=HEADER + "".join(f"{sku},Spare {sku},Parts {n % 9},yes\n" for n, sku in enumerate(skus[1:])),
        events="time,shopper,type,sku,order\n" + "".join(f"2026-01-03,trade,purchase,{sku},1\n" for sku in skus),
    )

    run_refresh(quick=True)

    assert set(ask("complements", "Alven-Tap", limit=3)) == {"Alven-Mirror", "Alven-Towel", "Alven-Shelf"}
    assert not set(ask("complements", "Alven-Tap", shopper="trade", limit=100)) & set(skus)


def test_the_first_five_are_the_same_whether_five_or_fifty_are_asked_for(learned, ask):
    for sku in Product.objects.values_list("sku", flat=True):
        for history in ({}, {"viewed": ["Bora-Shelf", "Elsk-Tap"], "bought": ["Alven-Towel"]}):
            fifty = ask("complements", sku, limit=50, **history)
            assert (len(fifty), ask("complements", sku, limit=5, **history)) == (50, fifty[:5])
