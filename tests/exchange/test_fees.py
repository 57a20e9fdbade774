"""Fees and free gifts are hidden by the import, until a merchandiser says otherwise."""

import pytest

from apps.catalog.models import Product
from apps.merchandising import hides
from apps.merchandising.models import Hide
from apps.recommend.complements import complements, query_for
from apps.recommend.engine import engine
from apps.refresh.snapshot import read_snapshot

SHOPIFY = "Handle,Title,Type,Option1 Value,Variant Requires Shipping,SEO Hidden (product.metafields.seo.hidden)"


def hidden():
    return set(Hide.objects.filter(overruled=False).values_list("product__sku", flat=True))


def offered():
    shop = engine()
    return {shop.shelf.products["sku"][item.row] for item in complements(shop, query_for(shop, ["mug"]), limit=5)}


def test_fees_and_gifts_are_known_by_their_titles_and_goods_with_like_words_are_not(bring):
    fees = ["Route Package Protection", "Handling fee", "Tip", "Versandschutz", "FREE GIFT - Tote", "Tote (100% off)"]
    goods = ["Gift Wrap Paper", "Sugar Free Gift Box", "Sun Protection", "Felt Tip Pen", "Coffee", "Safe Deposit Box"]
    goods += ["Power Delivery Charger", "100% Official Shirt", "Cod Feeder", "Omaggio Vase", "Carbon Offset Seatpost"]
    bring(products="\n".join(["sku,title", *(f"{title},{title}" for title in fees + goods)]))
    assert hidden() == set(fees)


def test_shopify_says_what_is_not_shipped_or_is_hidden_from_search(bring):
    rows = ["wrap,Gift Wrap,Extras,A,false,", "paper,Gift Wrap,Paper,A,true,", "guide,Tea Guide,Books,A,false,"]
    bring(products="\n".join([SHOPIFY, *rows, "cover,Navidium,Extras,A,true,1"]))
    assert hidden() == {"wrap", "cover"}

    bring(products="sku,title\ncover,Navidium")
    assert hidden() == {"wrap", "cover"}
    bring(products=f"{SHOPIFY}\ncover,Navidium,Extras,A,true,")
    assert hidden() == {"wrap"}


def test_a_file_without_categories_does_not_end_a_hide_that_rests_on_one(bring):
    bring(products="sku,title,category\ntote,Mini Tote,Free Gifts")
    bring(products="sku,title,price\ntote,Mini Tote,5")
    assert hidden() == {"tote"}


@pytest.mark.parametrize("again", [False, True])
def test_a_fee_is_neither_offered_nor_learned_from_until_a_merchandiser_overrules_it(bring, person, client_as, again):
    products = "sku,title,category\nmug,Mug,Mugs\ntray,Tray,Trays\nfee,Shipping Protection,Insurance"
    report = bring(products=products, events="time,shopper,type,sku\n2026-01-01,ann,purchase,fee")
    assert "fee is not offered. It seems to be a fee or a service." in str(report)
    assert "It seems to be a fee" in client_as("merchandiser").get("/hides/").text
    assert (offered(), len(read_snapshot()[1].events)) == ({"tray"}, 0)

    hides.unhide(person("merchandiser"), None, Product.objects.get(sku="fee"))
    bring(products=products)
    if again:
        hides.hide(person("merchandiser"), None, Product.objects.get(sku="fee"))

    assert ("fee" in offered(), len(read_snapshot()[1].events)) == (not again, not again)
