import re

import pytest
from django.test import Client

from apps.api import direct, gate, keys
from apps.api.models import Key
from apps.core.changes import announce
from apps.core.models import Shop, Topic
from apps.recommend import engine

CALL = "/api/v1/complements?sku=hat"


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer gw_sk_wrong", "Basic YTpi", "Bearer é"])
def test_without_a_good_key_there_is_no_answer(api, header):
    response = Client().get(CALL, headers={"Authorization": header})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_key_made_on_screen_is_shown_once_stored_hashed_and_can_be_revoked(products, client_as):
    admin = client_as("admin")
    secret = re.search(r"gw_sk_\w{40}", admin.post("/keys/", {"name": "Till"}).text)[0]
    assert secret not in admin.get("/keys/").text
    assert secret not in repr(Key.objects.values())
    storefront = Client(headers={"Authorization": f"Bearer {secret}"})
    assert storefront.get(CALL).status_code == 200
    admin.post(f"/keys/{Key.objects.get().pk}/revoke/")
    assert storefront.get(CALL).status_code == 401


@pytest.fixture
def followed(api, monkeypatch):
    """As in a web process, where a thread reads the changes. Here they are read only if the test does so."""
    engine.catch_up(warm=len, then=gate.gate_for)
    monkeypatch.setattr(engine._keeper, "followed", True)


def status_with(secret, **extra):
    return Client().get(CALL, headers={"Authorization": f"Bearer {secret}"}, **extra).status_code


def test_a_new_key_works_before_the_next_look_at_the_change_log(followed, django_assert_num_queries):
    secret = keys.add(name="New")
    with django_assert_num_queries(1):
        assert status_with(secret) == status_with(secret) == 200


def test_wrong_keys_cause_few_queries_and_do_not_keep_out_a_new_key(followed, clock, django_assert_num_queries):
    with django_assert_num_queries(60):
        assert {status_with(f"gw_sk_{n}") for n in range(70)} == {401}
    assert status_with(keys.add(name="New"), REMOTE_ADDR="127.0.0.2") == 200


def test_a_call_does_not_read_the_keys_just_after_the_shop_has_changed(api, followed, rf, django_assert_num_queries):
    announce(Topic.ACCESS)
    engine.catch_up(warm=len, then=lambda _: None)
    with django_assert_num_queries(0):
        assert api.get(CALL).status_code == 200
        assert direct.complements(rf.get(CALL, **api.defaults))


def test_a_publishable_key_cannot_read_a_shoppers_history(public_api):
    assert public_api.get(f"{CALL}&visitor=v1&viewed=bag").status_code == 200
    assert public_api.get(f"{CALL}&shopper=ann").status_code == 403


def test_only_pages_of_allowed_sites_may_read_answers_and_refusals(public_api):
    Shop.objects.update_or_create(id=1, defaults={"allowed_origins": ["https://shop.example"]})
    announce(Topic.ACCESS)
    for origin, allowed in [("https://shop.example",) * 2, ("https://shop.example.test", None)]:
        asked = Client().options(CALL, headers={"Origin": origin})
        answered = public_api.get(CALL, headers={"Origin": origin})
        refused = Client().get(CALL, headers={"Origin": origin, "Authorization": "Bearer old"})
        assert [response.status_code for response in (asked, answered, refused)] == [204, 200, 401]
        assert {response.get("Access-Control-Allow-Origin") for response in (asked, answered, refused)} == {allowed}
    assert "Authorization" in asked["Access-Control-Allow-Headers"]
    assert "Origin" in answered["Vary"]
