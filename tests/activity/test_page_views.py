"""Views from pages reach training only as far as an order or other addresses confirm them."""

from datetime import timedelta

import pytest
from django.utils import timezone

from apps.activity import page_views, quotas
from apps.activity.models import Event, PageUsage
from apps.activity.training_log import read_log
from apps.core.clients import address_of
from apps.project.status import findings
from tests.activity.events import ago, purchase, sequences, view


@pytest.fixture
def visit(page):
    """`visit(7, "hat bag")` reports those views from the seventh address, as a new visitor."""
    visitors = iter(range(10_000))

    def report(address, skus, **more):
        visitor = f"v{next(visitors)}"
        page(*(view(sku, visitor, **more) for sku in skus.split()), address=f"127.0.1.{address}")

    return report


@pytest.fixture
def learned(visit):
    """What training sees once a later address has viewed each product, so that no view before is the newest."""

    def after_later_views():
        visit(200, "hat bag belt watch")
        return sequences()

    return after_later_views


@pytest.fixture(autouse=True)
def fixed_groups(products):
    """With a random key, two of a test's addresses would now and then fall into one group."""
    from apps.core.models import Shop

    Shop.objects.update_or_create(id=1, defaults={"shopper_key": "00" * 32})


def test_one_address_teaches_nothing_however_many_visitors_it_invents(visit, learned, busy):
    for _ in range(8):
        visit(1, "hat bag")
    assert (Event.objects.count(), learned()) == (16, [])


@pytest.fixture
def busy(monkeypatch):
    """The shop has so many confirmed steps elsewhere that those of a test are used, however few they are."""
    monkeypatch.setattr(page_views, "ENOUGH_STEPS", 1)


def test_a_step_counts_once_for_each_address_after_three_others_have_taken_it(visit, learned, busy):
    for address in (1, 1, 2, 4):
        visit(address, "hat bag")
    assert learned() == []
    visit(3, "bag hat watch")
    assert learned() == ["bag"] * 3 + ["bag hat"] + ["hat"] * 3 + ["watch"]


def test_two_common_steps_cannot_be_chained_into_a_new_one(visit, learned, busy):
    for address in (1, 2, 3):
        visit(address, "hat bag")
        visit(address + 3, "belt watch")
    visit(9, "hat bag belt watch")
    assert [line for line in learned() if " " in line] == ["belt watch", "hat bag"]


@pytest.mark.parametrize(("visits", "views"), [(1, 200), (10, 1)])
def test_an_address_that_floods_a_day_loses_all_of_that_day(visit, learned, busy, visits, views):
    for address in (1, 2, 3, 4):
        visit(address, "hat bag")
    for _ in range(visits):
        visit(3, "belt " * views)
    assert learned() == []


def test_the_limit_of_a_day_rises_when_most_addresses_are_busy(visit, learned):
    for address in range(page_views.GROUPS_FOR_A_MEDIAN):
        visit(address, "belt " * 200 + "hat")
    assert learned().count("belt hat") == page_views.GROUPS_FOR_A_MEDIAN - page_views.GROUPS_BEFORE


def test_views_teach_nothing_while_most_of_their_steps_are_unconfirmed(visit, learned, monkeypatch):
    for address, skus in enumerate(
        ["belt hat bag watch", "watch hat bag belt", "belt watch hat bag", "hat bag belt watch"]
    ):
        visit(address, skus)
    assert learned() == []
    monkeypatch.setattr(page_views, "ENOUGH_STEPS", 1)
    assert sequences().count("hat bag") == 1


def test_an_address_whose_steps_hardly_anyone_shares_is_left_out(visit, learned, monkeypatch):
    monkeypatch.setattr(page_views, "MANY_STEPS", 3)
    monkeypatch.setattr(page_views, "OUTLIER_SHARE", 0.5)
    for address in range(4):
        visit(address, "hat bag belt watch")
    visit(9, "belt hat watch bag")
    for address in range(4, 8):
        visit(address, "hat bag belt watch")
    assert " ".join(learned()).count("hat") == 8


def test_a_products_newest_view_waits_for_a_later_one(visit):
    for address in range(8):
        visit(address, "hat bag")
    assert sequences().count("hat bag") == 4
    assert read_log()["time"].max() < Event.objects.latest("time").time


def test_an_order_confirms_only_a_few_views_and_only_near_its_time(server, page, monkeypatch):
    monkeypatch.setattr(page_views, "PRODUCTS_AN_ORDER", 2)
    page(*map(view, ["watch", "hat", "bag", "hat"]), view("belt", "w"))
    server(purchase("bag", visitor="v", order="1"), purchase("hat", visitor="v", order="1"))
    page(view("belt"))
    server(purchase("scarf", "bob", visitor="w", time=ago(days=10)))
    assert sequences() == ["$scarf", "bag hat $bag $hat"]


def test_views_that_the_shops_server_reports_need_no_confirmation(server):
    server(view("hat"), view("bag"), view("hat"))
    assert sequences() == ["hat bag hat"]


def test_status_tells_of_an_address_with_too_many_views_to_learn_from(page):
    def fine():
        return next(finding.fine for finding in findings() if finding.subject == "Shoppers' addresses")

    page(*(view("hat", visitor=f"v{n}") for n in range(page_views.DAILY_LIMITS["views"])))
    assert fine()
    page(view("bag"))
    assert not fine()


def test_an_address_can_store_only_so_much_in_a_day_and_status_tells_of_it(page, monkeypatch):
    monkeypatch.setattr(quotas, "EVENTS_A_DAY", 3)

    def fine():
        return next(finding.fine for finding in findings() if finding.subject == "Shoppers' addresses")

    assert (page(view("hat"), view("bag"))["accepted"], fine()) == (2, True)
    receipt = page(view("ghost"), view("belt"), view("watch"))
    assert [(one["index"], "events today" in one["reason"]) for one in receipt["skipped"]] == [(0, False), (2, True)]
    assert (page(view("hat"), address="127.0.0.2")["accepted"], Event.objects.count(), fine()) == (1, 4, False)

    next_week = timezone.now() + timedelta(days=7)
    monkeypatch.setattr(timezone, "now", lambda: next_week)
    assert page(view("hat"))["accepted"] == 1
    quotas.prune()
    assert PageUsage.objects.count() == 1


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        ("2001:db8:1:200::1", "[2001:db8:1:2ff:abcd::7]:443", "2001:db8:1:300::1"),
        ("192.0.2.1", "::ffff:192.0.2.1", "::ffff:192.0.2.2"),
        ("192.0.2.1:50000", "made up, 192.0.2.1:50001", "192.0.2.2:50000"),
    ],
)
def test_one_senders_addresses_count_as_one(rf, settings, one, same, other):
    settings.BEHIND_PROXY = True
    found = [address_of(rf.get("/", headers={"X-Forwarded-For": sent})) for sent in (one, same, other)]
    assert found[0] == found[1] != found[2]
