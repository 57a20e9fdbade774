"""Files that resemble another kind of file, or whose prices and letters could be read in another way."""

from decimal import Decimal

import pytest

from apps.catalog.models import Product

CATALOG = "sku,title,price,variants\nA,Camera,500,A-1;A-2\nB,Strap,9,"


@pytest.mark.parametrize(
    ("file", "format"),
    [
        ("sku,addon_sku,name,price\nA,B,Strap,9", "add-on links"),
        ("collection,sku,name,price\nTrip,A,Cam,9\nTrip,B,Belt,1", "collections"),
        ("time,shopper,type,sku,name,category,brand,color,url\n2026-01-01,ann,view,A,Cam,C,D,Red,/a", "events"),
        ("SKU,Product name,Qty\nA-1,Camera - Black,0\nA-2,Camera - Red,3", "prices and stock"),
    ],
)
def test_names_and_prices_in_another_kind_of_file_do_not_overwrite_products(bring, file, format):
    bring(products=CATALOG)
    assert bring(other=file).files[0].format == format
    assert list(Product.objects.order_by("id").values_list("title", "price")) == [("Camera", 500), ("Strap", 9)]


def test_a_sheet_of_products_with_stock_may_have_a_collection_column(bring):
    assert bring(sheet="SKU,Name,Collection,Price,Qty\nA,Camera,Trip,500,3").total("products", "added") == 1


def test_a_platforms_prices_may_have_three_decimals_and_no_currency(bring):
    bring(products="Handle,Title,Option1 Value,Variant Price\nmug,Mug,S,12.500\npot,Pot,S,3.750")
    assert sorted(Product.objects.values_list("price", flat=True)) == [Decimal("3.75"), Decimal("12.5")]


def test_a_refused_rows_price_means_what_it_did_in_the_whole_file(bring):
    refused = bring(products='sku,title,price\nA,Mug,12.50\nB,,"1,250"').files[0].refused_as_csv()
    bring(mended=refused.replace(b"B,,", b"B,Sofa,"))
    assert Product.objects.get(sku="B").price == 1250


def test_english_with_curly_apostrophes_and_pounds_reads_as_windows_1252(bring):
    owners = ["Men", "Women", "Kid", "Chef", "Baker", "Dad", "Mum", "Cook", "Girl", "Boy", "Lady", "Cat", "Dog"]
    rows = [f"{owner},{owner}’s Apron,£5.00" for owner in owners]
    bring(products="\n".join(["sku,title,price", *rows]).encode("cp1252"))
    assert Product.objects.get(sku="Men").title == "Men’s Apron"
