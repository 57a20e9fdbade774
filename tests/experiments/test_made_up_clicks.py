"""What one address reports with a publishable key has a bounded part in the totals and in an A/B test."""

import pytest

from apps.activity import quotas
from apps.core.models import Shop
from apps.experiments import attribution, tickets, verdicts
from apps.experiments.models import Total
from apps.experiments.tickets import Serving
from tests.experiments.test_counting import click, purchase, totals

KEY = "00" * 32


@pytest.fixture
def from_page(public_api):
    Shop.objects.update_or_create(id=1, defaults={"shopper_key": KEY})

    def post(events, address=1):
        answer = public_api.post("/api/v1/events", events, "application/json", REMOTE_ADDR=f"127.0.1.{address}")
        assert answer.json()["accepted"] == len(events)

    return post


def listed(visitor=0, test=None, arm=0):
    return tickets.issue(Serving("product", "blend", visitor, test.pk if test else 0, arm), shopper_key=KEY)


def seen(request_id):
    return {"type": "impression", "request_id": request_id}


def test_an_address_adds_only_so_many_impressions_and_clicks_to_a_day(from_page):
    from_page([seen(listed()) for _ in range(300)], address=1)
    for _ in range(3):
        from_page([click(listed()) for _ in range(100)], address=2)
    from_page([click(listed())], address=3)
    counted = (quotas.IMPRESSIONS_A_DAY + quotas.CLICKS_A_DAY + 1, quotas.CLICKS_A_DAY + 1)
    assert Total.objects.values_list("impressions", "clicks").get() == counted


def test_a_click_past_the_limit_is_still_credited_with_its_order(from_page, report, show):
    from_page([click(listed()) for _ in range(quotas.CLICKS_A_DAY)])
    from_page([click(show(visitor="v1"))])
    report(purchase())
    assert totals()["product", "blend"][1:] == (quotas.CLICKS_A_DAY, 1, 1)


@pytest.mark.parametrize(
    "made_up",
    [
        lambda test: [click(listed(1000 + n, test, 1)) for n in range(200)],
        lambda test: [click(listed(1000, test, 1)) for _ in range(200)],
        lambda test: [seen(listed(1000, test, 0)) for _ in range(900)],
    ],
    ids=["many visitors", "many clicks", "many impressions"],
)
def test_an_address_that_floods_a_test_is_left_out_of_it(from_page, running, made_up):
    test = running()

    def arms():
        attribution.tally()
        test.refresh_from_db()
        return verdicts.arms_of(test)

    for visitor in range(1, 9):
        from_page([(click if visitor > 4 else seen)(listed(visitor, test, visitor % 2))], address=10 + visitor // 3)
    honest = arms()
    from_page(made_up(test))
    assert arms() == honest
    assert [(arm.shoppers, arm.clicks) for arm in honest] == [(4, 2), (4, 2)]


def test_a_busy_shop_whose_addresses_all_have_several_visitors_keeps_them(from_page, running):
    test = running()
    for address in range(20):
        from_page([seen(listed(10 * address + n + 1, test, n % 2)) for n in range(6)], address)
    attribution.tally()
    test.refresh_from_db()
    assert [arm.shoppers for arm in verdicts.arms_of(test)] == [60, 60]
