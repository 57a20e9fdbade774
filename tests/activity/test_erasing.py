from concurrent.futures import ThreadPoolExecutor
from threading import Event as Signal

import pytest
from django.db import connection, transaction

from apps.activity import erasing
from apps.activity.models import Checkout, Event
from tests.activity.events import GA4, NATIVE, SHOPIFY, ago, history, purchase, sequences, view


@pytest.fixture
def erase(api):
    return lambda query: api.delete(f"/api/v1/shopper?{query}").json()


def test_erasing_a_shopper_never_takes_another_shoppers_purchases(server, erase):
    server(*(purchase("bag", f"c-{n}") for n in range(3)), purchase("hat", "", visitor="c-0"))
    server(*(view("hat", f"c-{n}", shopper="mallory") for n in range(3)))
    server(purchase("belt", "mallory", visitor="c-1"))
    assert erase("shopper=mallory") == {"erased": 4}
    assert sequences() == ["$bag", "$bag", "$bag", "$hat"]


def test_erasing_a_shopper_leaves_a_visitor_of_the_same_id_and_others_orders_from_their_browser(server, erase):
    server(view("hat", "ann"), view("belt"), purchase("bag", visitor="v"), purchase("scarf", "bob", visitor="v"))
    assert erase("shopper=ann") == {"erased": 2}
    assert sequences() == ["$scarf", "hat"]


def test_a_visitor_is_erased_by_their_own_id_and_is_no_longer_named_in_an_order(server, bring, erase):
    file = [NATIVE, f"{ago(hours=2)},,view,hat,,v", f"{ago(hours=1)},ann,purchase,bag,1,v"]
    bring(*file)
    assert "either shopper= or visitor=" in erase("shopper=ann&visitor=v")["detail"]
    assert erase("visitor=v") == {"erased": 1}
    bring(*file)
    assert (list(Event.objects.values_list("visitor", flat=True)), Checkout.objects.count()) == ([None], 0)


def test_the_settings_screen_erases_either(server, client_as):
    server(view("hat", "x"), purchase("bag", "x"))
    for kind, left in [("visitor", ["$bag"]), ("shopper", [])]:
        client_as("admin").post("/settings/erase-shopper/", {"kind": kind, "shopper": "x"})
        assert sequences() == left


def test_no_source_brings_an_erased_shopper_back_and_only_later_orders_count(server, bring, erase):
    then = ago(hours=1)
    files = [
        [SHOPIFY, f"#1,ann@example.com,{then},Bag,bag,goeswith_visitor: v,"],
        [NATIVE, f"{then},Ann@Example.com,purchase,hat,,", f"{then},,view,belt,,v"],
        [GA4, f"{then},view_item,1.2,scarf,", f"{then},purchase,1.2,bag,1"],
    ]
    for file in files:
        bring(*file)
    assert erase("shopper=ann@example.com") == {"erased": 4}

    assert [bring(*file).counts["events"][erasing.ERASED] for file in files] == [1, 2, 2]
    server(purchase("bag", "ann@example.com", order="1"), purchase("bag", "c-7", order="1", time=then))
    assert not Event.objects.exists()

    bring(*files[0], f"#2,ann@example.com,{ago(seconds=-1)},Watch,watch,,")
    assert history("ann@example.com") == ([], ["watch"])


def test_a_file_of_nothing_but_erased_events_and_a_refused_row_is_no_failure(bring, erase):
    erase("shopper=ann")
    report = bring(NATIVE, "2026-03-01,ann,purchase,bag,,", "2026-03-01,ann,purchase,ghost,,")
    assert (report.counts["events"][erasing.ERASED], Event.objects.count()) == (1, 0)


@pytest.mark.django_db(transaction=True)
def test_an_erasure_waits_for_an_import_that_is_storing_the_shopper(bring, api, erase, monkeypatch):
    erase("shopper=bob")  # The first call makes the row of settings, for which the import would keep it waiting.
    stored, waited = Signal(), Signal()

    def slow_import():
        with transaction.atomic():
            bring(NATIVE, "2026-03-01,ann,purchase,bag,,")
            stored.set()
            waited.wait(30)
        connection.close()

    with ThreadPoolExecutor() as pool:
        importing = pool.submit(slow_import)
        assert stored.wait(10), importing.exception(0)
        with monkeypatch.context() as patch:
            patch.setattr(erasing, "ATTEMPTS", 1)
            assert api.delete("/api/v1/shopper?shopper=ann").status_code == 409
        monkeypatch.setattr(erasing, "sleep", lambda seconds: waited.set())
        assert erase("shopper=ann") == {"erased": 1}
        importing.result()


def test_erasing_a_shopper_spares_other_peoples_orders_of_the_same_number(server, bring, erase):
    server(purchase("bag", order="1"), purchase("hat", "", visitor="zed", order="1"))
    server(purchase("bag", "", visitor="her phone", order="1"))
    assert erase("shopper=ann") == {"erased": 2}
    bring(NATIVE, "2025-03-01,bob,purchase,bag,1,")
    server(purchase("belt", "cy", order="1"))
    assert (history("bob")[1], history("cy")[1], Event.objects.count()) == (["bag"], ["belt"], 3)


def test_an_erased_order_stays_away_if_it_was_dated_ahead_or_comes_again_much_later_without_a_time(
    server, bring, erase
):
    file = [NATIVE, f"{ago(hours=-3)},ann,purchase,bag,,", "2025-03-01,ann,purchase,hat,1,"]
    bring(*file)
    erase("shopper=ann")
    bring(*file)
    server(purchase("hat", "bob", order="2", time="2025-03-01T00:00Z"))
    erase("shopper=bob")
    server(purchase("hat", "bob", order="2"))
    assert not Event.objects.exists()
