"""Refunded, failed and test orders teach nothing, and analytics' items are found by their platform ids or names."""

import json
from importlib import import_module

import pytest
from django.apps import apps

from apps.activity.models import Checkout, Event
from apps.exchange import matching
from apps.exchange.formats.events import EVENTS

PRODUCTS = """ID,Type,SKU,Name,Published,Regular price
11,simple,KET,Iron Kettle,1,5
12,simple,MUG,Stone Mug,1,5
13,simple,11,Oak Tray,1,5
"""
SHOPIFY = "Name,Email,Created at,Lineitem name,Financial Status,Payment Method,Tags"
TABLE = "time,shopper,type,sku,order,visitor,Order Status"


@pytest.fixture(autouse=True)
def products(bring):
    bring(products=PRODUCTS)


def stored():
    return sorted(Event.objects.values_list("product__sku", flat=True))


def order(status="paid,,"):
    return f"{SHOPIFY}\n#1,ann@example.com,2026-01-01,Iron Kettle,{status}\n#1,,,Stone Mug,,,"


def ga4(*events):
    common = {"event_timestamp": "1780000000000000", "user_pseudo_id": "1.2"}
    return "\n".join(
        json.dumps(common | {"event_name": name, "ecommerce": {"transaction_id": "7"}, "items": items})
        for name, items in events
    )


@pytest.mark.parametrize(
    ("status", "counts"),
    [
        ("refunded,,", False),
        ("expired,,", False),
        ("paid,(for testing) Bogus Gateway,", False),
        ('paid,,"vip, Test order"', False),
        ("partially_refunded,,", True),
        ("pending,Cash on Delivery,contest", True),
    ],
)
def test_a_shopify_order_that_came_to_nothing_is_taken_back(bring, status, counts):
    bring(orders=order())
    bring(orders=order(status))
    assert stored() == ["KET", "MUG"] * counts


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_an_older_export_does_not_bring_a_refunded_order_back(bring, names):
    bring(**dict(zip(names, [order("refunded,,"), order()][:: 1 if names == "ab" else -1], strict=True)))
    bring(older=order())
    assert stored() == []


@pytest.mark.parametrize(
    "status", ["Failed", "wc-cancelled", "wc-pending", "Pending payment", "Rückerstattet", "Annulée", "TEST"]
)
def test_a_tables_status_takes_a_purchase_back_until_it_is_paid(bring, status):
    def table(status):
        rows = ["ann,purchase,KET,1,v,{}", "bo,purchase,MUG,,,{}", "cy,purchase,11,2,,Completed"]
        return "\n".join([TABLE, *(f"2026-01-01,{row.format(status)}" for row in rows)])

    bring(orders=table("processing"))
    report = bring(orders=table(status) + f"\n2026-01-01,di,purchase,gone,3,,{status}")
    assert (stored(), Checkout.objects.count(), len(report.files[0].refused)) == (["11"], 0, 0)
    bring(orders=table("Completed"))
    assert stored() == ["11", "KET", "MUG"]


def test_in_one_file_a_payment_beats_a_failure_and_a_refund_beats_a_payment(bring):
    rows = ["KET,1,,Failed", "KET,1,,Completed", "MUG,2,,Refunded", "MUG,2,,Completed", "11,3,,Failed", "MUG,3,,"]
    bring(orders="\n".join([TABLE, *(f"2026-01-01,ann,purchase,{row}" for row in rows)]))
    assert stored() == ["KET"]


def test_a_status_that_is_not_known_counts_and_is_named(bring):
    report = bring(orders=f"{TABLE}\n2026-01-01,ann,purchase,KET,1,,Closed\n2026-01-01,ann,view,MUG,,,failed")
    assert stored() == ["KET", "MUG"]
    assert "count as purchases: “Closed”." in str(report)


def test_a_table_may_have_a_status_and_no_order_numbers(bring):
    bring(orders="time,shopper,type,sku,status\n2026-01-01,ann,purchase,KET,failed\n2026-01-01,bo,purchase,MUG,paid")
    assert stored() == ["MUG"]


def test_a_refund_in_analytics_takes_back_only_what_analytics_reported(bring):
    kettle, mug = {"item_id": "KET"}, {"item_id": "MUG"}
    bring(analytics=ga4(("purchase", [kettle, mug]), ("refund", [mug])))
    assert stored() == ["KET"]
    bring(analytics=ga4(("refund", [])))
    assert stored() == []
    bring(own=f"{TABLE}\n2026-01-01,ann,purchase,KET,7,,")
    bring(analytics=ga4(("refund", [])))
    assert stored() == ["KET"]


@pytest.mark.parametrize(
    ("item", "sku"),
    [
        ({"item_id": "shopify_US_7001_4001", "item_name": "Stone Mug"}, "MUG"),
        ({"item_id": "12"}, "MUG"),
        ({"item_id": "#11"}, "KET"),
        ({"item_id": "11", "item_name": "Iron Kettle"}, "KET"),
        ({"item_id": "11", "item_name": "Oak Tray"}, "11"),
        ({"item_id": "11"}, None),
    ],
    ids=str,
)
def test_an_analytics_item_is_found_by_sku_platform_id_or_name(bring, item, sku):
    report = bring(analytics=ga4(("view_item", [item]), ("purchase", [{"item_id": "KET"}])))
    assert list(Event.objects.filter(purchase=False).values_list("product__sku", flat=True)) == [sku] * bool(sku)
    assert ("several products could be “11”" in str(report)) == (sku is None)


def test_a_match_from_before_statuses_were_read_gets_its_status_column(bring):
    columns = {"time": "when", "shopper": "who", "sku": "item"}
    headers = {"when": "When", "who": "Who", "item": "Item", "order_status": "Order Status"}
    matching.remember(matching.Match(EVENTS, columns, {"type": "purchase"}), headers)
    import_module("apps.exchange.migrations.0006_match_order_columns").add_columns(apps, None)
    bring(orders="When,Who,Item,Order Status\n2026-01-01,ann,KET,refunded\n2026-01-01,bo,MUG,paid")
    assert stored() == ["MUG"]
