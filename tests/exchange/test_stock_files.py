import pytest

from apps.catalog.models import FormerSku, Product
from apps.core.models import Change
from apps.exchange.models import Listing
from tests.exchange.samples import PRODUCTS, SHOPIFY, product, refusals
from tests.exchange.test_own_tables import variants

VARIANT = "Handle,Title,Option1 Name,Option1 Value,Option2 Name,Option2 Value,SKU"
BY_ROW = f"""{VARIANT},HS Code,COO,Location,Committed (not editable),Available (not editable),On hand (current)
oxford-blue,Oxford,COLOUR,Blue,Size,S,0101,,,Shop,0,0,0
oxford-blue,Oxford,COLOUR,Blue,Size,S,0101,,,Depot,0,2,2
oxford-blue,Oxford,COLOUR,Blue,Size,M,0102,,,Shop,3,0,3
oxford-blue,Oxford,COLOUR,Blue,Size,M,0102,,,Depot,not stocked,not stocked,not stocked
belt,Belt,Title,Default Title,,,,,,Shop,0,-1,0
loafer,Loafer,Size,41,,,L-41,,,Shop,not stocked,not stocked,not stocked
loafer,Loafer,Size,49,,,L-49,,,Shop,0,1,1
"""
BY_COLUMN = f"""{VARIANT},Shop,Depot
oxford-blue,Oxford,COLOUR,Blue,Size,S,0101,0,2
oxford-blue,Oxford,,Blue,,M,0102,0,not stocked
belt,Belt,Title,Default Title,,,,-1,0
loafer,Loafer,Size,41,,,L-41,not stocked,not stocked
loafer,Loafer,Size,49,,,L-49,1,0
"""


def test_a_file_without_titles_changes_known_products_and_variants(bring):
    bring(products=PRODUCTS)
    FormerSku.objects.create(product=product("靴-1"), sku="OLD")

    report = bring(prices="SKU,Retail price,Qty\n00123-S,,0\nOLD,99.95,3\nA/B 1.5,7,\nNEW,1,1")

    assert variants("00123") == [("00123-S", False), ("00123-M", True)]
    assert report.files[0].changes.rows() == [
        (2, "00123", "stock", "in stock", "50% of variants in stock"),
        (2, "00123", "variant 00123-S stock", "in stock", "sold out"),
        (3, "靴-1", "price", "80.00", "99.95"),
        (3, "靴-1", "stock", "sold out", "in stock"),
        (4, "A/B 1.5", "price", "1250.00", "7.00"),
    ]
    assert [(float(each.price), each.stock_share) for each in Product.objects.order_by("id")] == [
        (49.9, 0.5),
        (7, 1),
        (99.95, 1),
    ]
    assert refusals(report) == [(5, "no product has this SKU.")]
    assert len(Change.objects.latest("id").products) == 3


@pytest.mark.parametrize(
    ("rows", "price"), [("00123-S,60", 49.9), ("00123-S,40", 40), ("00123-S,60\n00123-M,55", 55), ("00123,70", 70)]
)
def test_a_product_costs_what_its_cheapest_variant_does(bring, rows, price):
    bring(products=PRODUCTS)

    report = bring(prices=f"sku,price\n{rows}")

    assert (float(product("00123").price), "keeps its price" in str(report)) == (price, price == 49.9)


@pytest.mark.parametrize("inventory", [BY_ROW, BY_COLUMN], ids=["by row", "by column"])
def test_shopifys_inventory_gives_stock_over_all_locations_and_nothing_else(bring, inventory):
    bring(shop=SHOPIFY)
    listings = list(Listing.objects.order_by("id").values())

    report = bring(inventory=inventory)

    assert variants("oxford-blue") == [("0101", True), ("0102", False)]
    assert (product("belt").for_sale, product("loafer").for_sale) == (False, True)
    assert (product("belt").title, list(Listing.objects.order_by("id").values())) == ("-Plaited Belt", listings)
    assert [why for _, why in refusals(report)] == ["“loafer” has no variant “49”. Import a new product export first."]
    assert "added up over Shop, Depot" in str(report) and not report.absent
