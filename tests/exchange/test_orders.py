import pytest
from django.utils import timezone

from apps.activity.erasing import erase_shopper
from apps.activity.history import histories
from apps.activity.models import Event
from apps.activity.pseudonyms import pseudonyms
from apps.activity.recording import NewEvent, record
from apps.activity.training_log import read_log
from apps.core.models import Shop
from tests.exchange.samples import ORDERS, SHOPIFY, product

HEADER = "event_timestamp,event_name,user_pseudo_id,item_id,transaction_id\n"
ANALYTICS = f"""{HEADER}2025-10-07T07:49:00Z,view_item,12.3,belt,
2025-10-07T07:50:31Z,purchase,12.3,belt,1
2025-10-07T07:50:31Z,purchase,12.3,0102,1
2025-10-10T08:00:00Z,purchase,45.6,harriet,4
2025-10-10T08:05:00Z,purchase,45.6,harriet,4
"""


def report_purchase(shopper, sku, order="", visitor=""):
    event = NewEvent(product(sku).pk, True, timezone.now(), shopper=shopper, order=order, visitor=visitor)
    record([event], shopper_key=Shop.get().shopper_key)


@pytest.mark.parametrize("imports", ["analytics,orders", "orders,analytics", "orders analytics,analytics orders"])
@pytest.mark.parametrize("transaction_id", ["1", "5478123456789", "(not set)"])
def test_an_order_that_both_ga4_and_shopify_have_counts_once_as_shopify_has_it(bring, imports, transaction_id):
    bring(shopify=SHOPIFY)
    files = {"analytics": ANALYTICS.replace(",1\n", f",{transaction_id}\n"), "orders": ORDERS}

    for names in imports.split(","):
        bring(**{name: files[name] for name in names.split()})

    found = histories(["ann@example.com", "12.3"])
    assert (len(found["ann@example.com"].bought_ids), found["12.3"]) == (3, ([], [], []))
    assert found["ann@example.com"].viewed_ids == [product("belt").pk]
    log = read_log().filter(product_id=product("belt").pk)
    assert (len(log), log["shopper"].n_unique()) == (2, 1)
    assert Event.objects.filter(product__sku="harriet").count() == 1


def test_another_order_of_the_same_product_is_kept_if_it_is_the_shops_own_or_comes_later(bring):
    bring(shopify=SHOPIFY, own="time,shopper,type,sku,order\n2025-10-07T07:51:00Z,di,purchase,belt,77")
    bring(analytics=f"{HEADER}2025-10-07T08:30:00Z,purchase,78.9,belt,5478123456789")

    bring(orders=ORDERS)

    assert Event.objects.filter(product__sku="belt").count() == 3


def test_an_order_that_the_storefront_reported_keeps_its_visitor_when_the_export_replaces_it(bring):
    bring(shopify=SHOPIFY)
    report_purchase("c-7", "loafer", order="3", visitor="v-7")

    bring(orders=ORDERS)

    line = Event.objects.get(product__sku="loafer")
    assert (line.time.year, line.visitor) == (2025, pseudonyms(Shop.get().shopper_key).visitor("v-7"))


def test_an_email_is_one_shopper_in_any_letter_case_and_other_ids_are_not(bring):
    rows = (f"2025-10-07T09:00:00Z,{shopper},purchase,belt" for shopper in ("ANN@example.com", "Cy"))
    bring(shopify=SHOPIFY, events="\n".join(["time,shopper,type,sku", *rows]))
    report_purchase("Ann@Example.com", "loafer")

    found = histories(["ann@EXAMPLE.com", "Cy", "cy"])
    assert [len(history.bought_ids) for history in found.values()] == [2, 1, 0]
    assert erase_shopper("aNN@example.com") == 2
