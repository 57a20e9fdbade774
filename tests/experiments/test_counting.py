import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from apps.activity.models import Event
from apps.exchange.importing import import_files
from apps.experiments import attribution, counting, tickets
from apps.experiments.models import Click, Impression, Participant, Total


def totals():
    attribution.tally()
    rows = Total.objects.values_list("placement", "strategy", "impressions", "clicks", "orders", "products")
    return {row[:2]: row[2:] for row in rows}


def click(request_id, sku="bag", **more):
    return {"type": "click", "request_id": request_id, "sku": sku, **more}


def purchase(sku="bag", *, after=timedelta(minutes=5), **more):
    line = {"type": "purchase", "sku": sku, "shopper": "ann", "visitor": "v1", "order": "1"}
    return line | {"time": (timezone.now() + after).isoformat()} | more


def test_each_placement_is_counted_apart_and_a_repeated_report_counts_once(api, show, report):
    page, cart, lone_cart = show(), show(["hat", "belt"]), show(placement="cart")
    look = api.get("/api/v1/collection?sku=hat").json()["request_id"]
    seen = [{"type": "impression", "request_id": one} for one in (page, page, page.upper(), cart, lone_cart)]
    for _ in range(2):
        assert report(*seen, click(page), click(page), click(page, "belt"), click(look))["skipped"] == []
    assert totals() == {
        ("product", "blend"): (1, 2, 0, 0),
        ("cart", "blend"): (2, 0, 0, 0),
        ("look", "collections"): (1, 1, 0, 0),
    }


def test_a_request_id_that_we_did_not_give_or_gave_long_ago_is_skipped(show, report, monkeypatch):
    good = show()
    altered = good.replace(b"blend".hex(), b"zsf-c".hex())
    elsewhere = tickets.issue(tickets.LOOK, shopper_key="00" * 32)
    receipt = report(*map(click, [altered, elsewhere, "é", "00", good]))
    assert (receipt["accepted"], len(receipt["skipped"])) == (1, 4)
    assert "Event 0, request_id" in report({"type": "click", "sku": "bag"})["detail"]
    later = time.time() + 8 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert "7 days old" in report(click(good, "belt"))["skipped"][0]["reason"]
    assert Click.objects.count() == 1


def test_an_ordered_product_goes_to_its_last_click_and_an_order_counts_once(show, report):
    report(click(page := show(visitor="v1")), click(page, "belt"), click(page, "scarf"))
    report(click(show(visitor="v1", placement="cart")))
    report(purchase("bag"), purchase("belt"), purchase("watch"), purchase("scarf", visitor="v2", order="2"))
    assert totals() == {("product", "blend"): (1, 3, 0, 1), ("cart", "blend"): (1, 1, 1, 1)}


def test_only_an_order_in_the_week_after_the_click_counts_and_a_cancelled_one_drops_out(show, report):
    report(click(show(), visitor="v1"))  # who consented after the list was made
    report(purchase(after=-timedelta(minutes=1), order="before"), purchase(order="in time"))
    assert totals()["product", "blend"] == (1, 1, 1, 1)
    Event.objects.filter(time__gt=timezone.now()).update(time=timezone.now() + timedelta(days=8))
    assert totals()["product", "blend"] == (1, 1, 0, 0)


def test_erasing_a_shopper_takes_their_clicks_and_their_place_in_a_test(api, show, report, running):
    running()
    report(click(show(visitor="v1")), click(show(visitor="v2")), purchase())
    assert api.delete("/api/v1/shopper?shopper=ann").json() == {"erased": 3}
    assert (Click.objects.count(), Participant.objects.count()) == (1, 1)


def test_pruning_leaves_the_totals_and_the_sums_of_a_test(show, report, running, monkeypatch):
    test = running()
    report(click(show(visitor="v1")), purchase())
    before, start = totals(), timezone.now()
    for days, left in [(7, [1, 1, 1]), (10, [0, 1, 1]), (40, [0, 1, 0]), (85, [0, 1, 0]), (110, [0, 0, 0])]:
        monkeypatch.setattr(timezone, "now", lambda days=days: start + timedelta(days))
        attribution.prune()
        assert [model.objects.count() for model in (Impression, Click, Participant)] == left
        assert totals() == before == {("product", "blend"): (1, 1, 1, 1)}
    test.refresh_from_db()
    assert sum(arm["products"] for arm in test.sums) == 1


@pytest.mark.django_db(transaction=True)
def test_reports_that_race_each_other_and_the_tally_count_once():
    servings = [
        tickets.Serving(place, "blend", visitor, 1) for place in ("cart", "product") for visitor in range(1, 51)
    ]
    now = timezone.now()
    responses = [counting.Response(tickets.Ticket(now, n, one), now, 1) for n, one in enumerate(servings)]

    def work(batch):
        try:
            counting.count(batch)
            attribution.tally()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [responses, responses[::-1], responses[::3], responses[::-2]]))
    assert set(totals().values()) == {(50, 50, 0, 0)}
    assert set(Participant.objects.values_list("impressions", "clicks")) == {(2, 2)}


def test_a_shopify_order_export_brings_the_visitor_back_from_the_cart(show, report, tmp_path):
    report(click(show(visitor="1x-9z")))
    now = f"{timezone.now():%Y-%m-%d %H:%M:%S %z}"
    (tmp_path / "orders.csv").write_text(
        "Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem name,Lineitem sku,Note Attributes\n"
        f'#1001,ann@example.com,paid,{now},1,The hat,hat-M,"gift: no\ngoeswith_visitor: 1x-9z"\n'
        f"#1001,ann@example.com,,{now},2,The bag,bag,\n"
    )
    import_files([tmp_path / "orders.csv"])
    assert totals() == {("product", "blend"): (1, 1, 1, 1)}


@pytest.mark.parametrize("again", [{}, {"time": None}, {"shopper": "c-7"}, {"order": ""}], ids=str)
def test_a_purchase_that_is_sent_again_with_its_visitor_is_credited_once(show, report, again):
    report(click(show(visitor="v1")))
    line = purchase(order=again.get("order", "1"))
    report(line | {"visitor": ""})
    assert totals()["product", "blend"] == (1, 1, 0, 0)
    report(*[{name: value for name, value in (line | again).items() if value}] * 2, line)
    assert totals()["product", "blend"] == (1, 1, 1, 1)
