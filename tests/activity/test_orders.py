"""An order counts once, however often and by whatever way it is reported."""

from decimal import Decimal

import pytest

from apps.activity.models import Event
from apps.refresh.snapshot import read_snapshot
from tests.activity.events import GA4, NATIVE, SHOPIFY, ago, history, purchase, sequences, view

PLACED = ago(hours=2)


def amounts():
    return sorted(Event.objects.values_list("product__sku", "quantity", "price"), key=str)


@pytest.mark.parametrize("file_first", [True, False])
@pytest.mark.parametrize("shopper", ["ann@example.com", "c-7", ""])
@pytest.mark.parametrize(
    "file",
    [
        [NATIVE, f"{PLACED},ann@example.com,purchase,bag,#17,", f"{PLACED},ann@example.com,purchase,hat,#17,"],
        [SHOPIFY, f"#17,ann@example.com,{PLACED},Bag,bag,,", "#17,,,Hat,hat,,"],
    ],
    ids=["native", "Shopify"],
)
def test_the_same_order_from_a_file_and_from_the_api_counts_once(server, page, bring, file, shopper, file_first):
    page(view("belt"))
    lines = [purchase(sku, shopper, order="17", visitor="v") for sku in ("bag", "hat-M")]
    steps = [lambda: bring(*file), lambda: server(*lines)]
    for step in steps if file_first else steps[::-1]:
        step()

    assert [sorted(line.split()) for line in sequences()] == [["$bag", "$hat", "belt"]]
    assert sorted(history("ann@example.com")[1]) == ["bag", "hat"]
    if shopper == "ann@example.com":
        assert Event.objects.filter(purchase=True).count() == 2


def test_an_order_under_two_ids_is_in_both_histories_with_its_browsers_views(server, page, bring):
    page(view("belt", time=ago(minutes=9)))
    server(purchase("bag", "c-7", order="17", visitor="v"))
    bring(NATIVE, f"{ago(minutes=1)},ann@example.com,purchase,bag,17,v")
    assert history("c-7") == history("ann@example.com") == (["belt"], ["bag"])
    assert sequences() == ["belt $bag"]


@pytest.mark.parametrize("written", ["1001.0", '"1,001"'])
def test_an_order_number_that_a_spreadsheet_formatted_is_the_same_order(server, bring, written):
    server(purchase("bag", order="1001"))
    bring(NATIVE, f"{PLACED},ann,purchase,bag,{written},")
    assert sequences() == ["$bag"]


def test_a_retry_without_a_time_adds_nothing_but_another_order_does(server):
    for order in ("17", "17", "18"):
        server(purchase("bag", order=order))
    assert sequences() == ["$bag $bag"]


def test_a_shop_that_numbers_each_shoppers_orders_from_one_loses_no_purchase(bring):
    for shopper in "abcde":
        bring(NATIVE, f"2026-03-01,{shopper},purchase,bag,1,")
    assert sequences() == ["$bag"] * 5


def test_two_sizes_of_a_product_add_up_and_a_repeated_line_does_not(server):
    lines = [purchase("hat-M", order="1", quantity=3, price=10), purchase("hat", order="1", quantity=1, price=14)]
    for _ in range(2):
        server(*lines, lines[0], purchase("bag", order="1"), view("belt", quantity=2))
    assert amounts()[0] == ("bag", None, None)
    assert amounts()[-2:] == [("belt", None, None), ("hat", 4, 11)]


def test_a_purchase_that_comes_again_brings_its_quantity_and_price_and_never_erases_them(bring):
    header, line = "time,shopper,type,sku,quantity,price", "2026-03-01,ann,purchase,bag"
    counts = [+bring(header, f"{line},{cells}").counts["events"] for cells in (",", "0.5,12.345 KWD", ",")]
    assert counts == [{"added": 1}, {"changed": 1}, {"unchanged": 1}]
    assert amounts() == [("bag", 0.5, Decimal("12.345"))]
    bring(header, f"{line},,12.50")
    assert amounts() == [("bag", 0.5, Decimal("12.5"))]


def test_a_purchase_with_an_unclear_amount_counts_and_a_return_does_not(bring):
    rows = [f"2026-03-01,ann,purchase,{cells}" for cells in ("bag,some,free", "hat,-1,5", "belt,2,5")]
    report = bring("time,shopper,type,sku,quantity,price", *rows)
    assert amounts() == [("bag", None, None), ("belt", 2, 5)]
    assert report.outcomes.rows() == [
        (2, "in doubt", "the quantity “some” is unclear, and is left empty."),
        (2, "in doubt", "the price “free” is unclear, and is left empty."),
        (3, "refused", "the quantity is not above zero."),
    ]


def test_shopify_and_analytics_give_quantity_and_price(bring):
    bring(f"{SHOPIFY},Lineitem quantity,Lineitem price", "#1,,2026-03-01,Hat,hat,,,2,19.90")
    bring(f"{GA4},items.quantity,items.price", "2026-04-01,purchase,1.2,bag,2,3,5")
    assert amounts() == [("bag", 3, 5), ("hat", 2, Decimal("19.9"))]


def test_unrelated_orders_with_one_number_stay_apart_in_training(bring):
    bring(NATIVE, "2025-03-01,ann,purchase,bag,7,", "2026-03-01,bob,purchase,hat,7,")
    assert (sequences(), sorted(read_snapshot()[1].events.order)) == (["$bag", "$hat"], [0, 1])


def test_a_return_or_a_discount_costs_a_call_no_other_line(server):
    receipt = server(purchase("bag", quantity=-1), purchase("hat", quantity=1, price=-5))
    assert (receipt["accepted"], amounts()) == (1, [("hat", 1, None)])
