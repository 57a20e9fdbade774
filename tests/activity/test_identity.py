"""Visitors and shoppers are apart, and only a purchase from the shop joins them."""

from random import Random

import pytest

from apps.activity.models import Event
from tests.activity.events import GA4, NATIVE, SHOPIFY, ago, history, purchase, sequences, view


def test_a_page_may_not_name_a_shopper(page):
    refusal = page(view("hat"), view("bag", shopper="ann"), status=403)
    assert "cannot name a shopper" in refusal["detail"]
    assert not Event.objects.exists()


@pytest.mark.parametrize(("hours", "words"), [(-1, "future"), (25, "over a day ago")])
def test_a_page_may_date_an_event_only_within_the_last_day(page, hours, words):
    assert words in page(view("hat", time=ago(hours=hours)), status=400)["detail"]
    late = view("hat", time=ago(hours=23))
    assert page(late)["accepted"] == page(late)["accepted"] == Event.objects.count() == 1


def test_a_visitor_with_a_shoppers_id_is_somebody_else(server, page, bring):
    server(view("hat", "", shopper="ann@example.com"), purchase("bag", "ann@example.com"))
    page(*[view("belt", "ann@example.com")] * 1001)
    bring(SHOPIFY, f"#9,,{ago(minutes=1)},Watch,watch,goeswith_visitor: ann@example.com,")
    assert history("ann@example.com") == (["hat"], ["bag"])
    assert "hat $bag" in sequences()


def test_a_flood_of_views_from_a_linked_browser_does_not_drop_its_shopper_from_training(server, page):
    page(*[view("belt")] * 1001)
    server(purchase("bag", visitor="v"))
    assert sequences() == ["belt $bag"]


def test_a_browsers_views_join_the_shopper_who_orders_from_it(server, page):
    page(view("hat"), view("belt"), view("bag"), view("watch", "someone else"))
    server(view("scarf", shopper="bob"))
    assert history("bob") == (["scarf"], [])

    server(purchase("bag", "bob", visitor="v"))
    page(view("watch"))

    assert history("bob") == (["hat", "belt", "bag", "scarf", "watch"], ["bag"])
    assert sequences() == ["hat belt bag scarf $bag watch"]


def test_shopifys_note_attribute_joins_them_until_the_order_is_cancelled(page, bring):
    page(view("hat", time=ago(minutes=9)), view("bag", time=ago(minutes=8)))
    order = f"#1,bob@example.com,{ago(minutes=5)},Bag,bag,goeswith_visitor: v,"
    bring(SHOPIFY, order)
    assert (history("bob@example.com"), sequences()) == ((["hat", "bag"], ["bag"]), ["hat bag $bag"])
    bring(SHOPIFY, order + ago(minutes=1))
    assert (history("bob@example.com"), sequences()) == (([], []), [])


def test_a_view_that_both_the_widget_and_analytics_saw_counts_once(server, page, bring):
    page(view("hat", time=ago(seconds=600)), view("bag", time=ago(seconds=500)))
    seen = [f"{ago(seconds=age)},view_item,1.2,{sku}," for age, sku in [(900, "belt"), (599, "hat"), (501, "bag")]]
    bring(GA4, *seen, f"{ago(seconds=50)},purchase,1.2,bag,77")
    server(purchase("bag", "bob", visitor="v", order="#77", time=ago(seconds=60)))
    assert (history("bob"), sequences()) == ((["belt", "hat", "bag"], ["bag"]), ["belt hat bag $bag"])


def test_analytics_browser_joins_nobody_if_its_order_could_be_either_of_two(bring):
    bring(NATIVE, f"{ago(minutes=5)},ann,purchase,bag,1,", f"{ago(minutes=4)},bob,purchase,bag,2,")
    bring(GA4, f"{ago(minutes=9)},view_item,1.2,hat,", f"{ago(minutes=3)},purchase,1.2,bag,(not set)")
    assert sequences() == ["$bag", "$bag", "hat"]


@pytest.mark.parametrize("steps", ["analytics ann bob analytics", "ann analytics bob analytics"])
def test_analytics_browser_ends_with_the_shopper_whose_order_has_its_number(server, bring, steps):
    file = [GA4, f"{ago(minutes=9)},view_item,1.2,hat,", f"{ago(minutes=2)},purchase,1.2,bag,2"]
    for step in steps.split():
        if step == "analytics":
            bring(*file)
        else:
            server(purchase("bag", step, order=1 + (step == "bob"), time=ago(minutes=3 if step == "bob" else 6)))
    assert (history("ann")[0], history("bob")[0]) == ([], ["hat"])


def test_on_a_shared_browser_each_view_goes_to_whoever_orders_next(server, page):
    page(view("hat"))
    server(purchase("hat", "ann", visitor="v"))
    page(view("belt"))
    server(purchase("belt", "bob", visitor="v"))
    page(view("watch"))
    assert (history("ann"), history("bob")) == ((["hat"], ["hat"]), (["belt", "watch"], ["belt"]))
    assert sequences() == ["belt $belt watch", "hat $hat"]


@pytest.mark.parametrize("seed", range(5))
def test_serving_and_training_give_each_shopper_the_same_events(server, seed):
    random, skus, shoppers = Random(seed), ["hat", "bag", "belt", "scarf"], ["ann", "bob", "cy"]
    events = [purchase("watch", shopper, time=ago(hours=1)) for shopper in shoppers]
    for step in range(24):
        named = {"visitor": random.choice("uvw"), "shopper": random.choice(["", *shoppers])}
        kind = random.choice(["view", "view", "purchase"])
        events.append({"type": kind, "sku": random.choice(skus), "time": ago(seconds=1000 - 40 * step), **named})
    server(*events)

    lines = [line.split() for line in sequences() if line.startswith("$watch")]
    trained = [([s for s in line if s[0] != "$"], sorted({s[1:] for s in line if s[0] == "$"})) for line in lines]
    assert sorted(trained) == sorted((viewed, sorted(bought)) for viewed, bought in map(history, shoppers))
