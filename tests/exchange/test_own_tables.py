import pytest

from apps.catalog.models import Product, SupplierCollection
from apps.core.errors import Refused
from apps.exchange.importing import import_files
from tests.exchange.samples import product
from tests.exchange.test_files import workbook


def facts(*more):
    found = Product.objects.order_by("id").values_list("sku", "category__path", "price", "for_sale", *more)
    return [(sku, path, price and float(price), *rest) for sku, path, price, *rest in found]


def test_the_usual_names_of_columns_are_read_and_every_use_is_reported(bring):
    report = bring(
        a="SKU,Title,Department,Retail price,Qty,Vendor,Cost\nS-1,Shirt,Shirts,49,0,Acme,9\nS-2,Cap,Hats,8,4,Acme,2"
    )

    assert facts("brand") == [("S-1", "Shirts", 49, False, "Acme"), ("S-2", "Hats", 8, True, "Acme")]
    assert "columns read: SKU, Title, Department as category, Retail price as price, Qty as in stock" in str(report)
    assert "columns kept as an attribute: Cost" in str(report)


def test_a_native_files_other_columns_stay_attributes(bring):
    extra = {"cost": "3", "collection": "Noir", "department": "4", "quantity": "500 ml", "published": "1999"}
    bring(products=f"sku,title,category,{','.join(extra)}\nA,Ink,Inks,{','.join(extra.values())}")

    assert facts("attributes") == [("A", "Inks", None, True, extra)]


@pytest.mark.parametrize(
    "sheet",
    [
        "SKU,Name,Type,Regular price,Stock,Category\nT-1,Oak table,Table,499.00,0,Tables",
        "SKU,Name,Type,Regular price,Stock,Categories\nT-1,Oak table,Table,499.00,0,Tables",
        "Item code,Product name,Collection,Price,Active,Department\nT-1,Oak table,Oak,499,no,Tables",
        "ID,SKU,Title,Link,Price,Qty,Department\n7,T-1,Oak table,/oak,499,0,Tables",
    ],
)
def test_a_shops_own_sheet_is_not_taken_for_another_format(bring, sheet):
    bring(products=sheet)

    assert facts() == [("T-1", "Tables", 499, False)]


def test_collections_may_have_columns_about_their_products(bring):
    bring(products="sku,title\nA,Hat", collections="collection,sku,name,price,qty\nSummer,A,A hat,5,0")

    assert (SupplierCollection.objects.count(), facts("title")) == (1, [("A", None, None, True, "Hat")])


@pytest.mark.parametrize(
    "header", ["Order Number,Order Date,SKU,Item Name,Quantity", "Order,Date,SKU,Title,Qty", "Nr,Date,SKU,Note,Qty"]
)
def test_order_lines_are_not_taken_for_products_or_stock(bring, header):
    with pytest.raises(Refused, match=r"may be orders|missing for a file of events"):
        bring(lines=f"{header}\n501,2025-03-14,KET-1,Kettle,1")


def test_every_sheet_is_imported_skipped_or_named(db, folder):
    men, women = [["SKU", "Title"], ["M1", "Cap"]], [["Code", "Product name"], ["W1", "Dress"]]
    (folder / "two.xlsx").write_bytes(workbook(Men=men, Women=women, Notes=[["By Anna"], ["With VAT"]]))

    report = import_files([folder], skip=["two.xlsx (Men)"])

    assert [each.sku for each in Product.objects.all()] == ["W1"]
    assert str(report).endswith("Passed over: two.xlsx (Notes)\nSkipped: two.xlsx (Men)")
    with pytest.raises(Refused, match="no file or sheet called “Men”"):
        import_files([folder], skip=["Men"])


ETSY = """TITLE,DESCRIPTION,PRICE,CURRENCY_CODE,QUANTITY,TAGS,IMAGE1,SKU
Linen Apron,,30,USD,5,"apron,pure_linen",,"APR-S,APR-M"
Oak Tray,,18,USD,0,tray,,TRY-1
Stone Mug,,12,USD,3,mug,,
"""
SQUARESPACE = """Product ID [Non Editable],Variant ID [Non Editable],Product URL,Title,SKU,Option Name 1,\
Option Value 1,Price,Sale Price,On Sale,Stock,Categories,Visible
p1,v1,wool-cosy,Wool Cosy,SQ-1,Size,S,9.00,0.00,No,0,/kitchen/tea-cosies,Yes
,v2,,,SQ-2,Size,L,9.00,,No,4,,
p2,v3,iron-kettle,Iron Kettle,SQ-3,,,40.00,25.00,Yes,0,/kettles,Yes
p3,v4,secret-jug,Secret Jug,SQ-4,,,15.00,,No,Unlimited,/jugs,No
"""
WIX = """handleId,fieldType,name,productImageUrl,collection,sku,price,surcharge,visible,discountMode,discountValue,\
inventory,productOptionName1,productOptionDescription1
product_a1,Product,Iron Kettle,a~mv2.jpg;b.jpg,Sale;Kettles,,40,,true,PERCENT,10,InStock,Color,#000:Black;#f00:Red
product_a1,Variant,,,,K-B,,5,true,,,3,,#000:Black
product_a1,Variant,,,,K-R,,10,true,,,OutOfStock,,#f00:Red
product_a2,Product,Stone Mug,,Mugs,MUG-1,12,,false,AMOUNT,2,21,,
"""
NEWER_WIX = """handle,fieldType,name,visible,categorySlugs,media,price,inventory,sku,productOptionName1,\
productOptionChoices1
mug,PRODUCT,Mug,TRUE,mugs,,30,IN_STOCK,,Size,S;L
mug,VARIANT,,,,,32,OUT_OF_STOCK,M-S,Size,S
mug,MEDIA,,,,a.jpg,,,,,
"""


def variants(sku):
    return list(product(sku).variants.order_by("position").values_list("sku", "in_stock"))


def test_etsys_listings_have_stock_and_variants(bring):
    bring(etsy=ETSY)

    assert [(sku, price, for_sale) for sku, _, price, for_sale in facts()] == [
        ("linen-apron", 30, True),
        ("TRY-1", 18, False),
        ("stone-mug", 12, True),
    ]
    assert variants("linen-apron") == [("APR-S", True), ("APR-M", True)]
    assert product("linen-apron").tags == ["apron", "pure linen"]


def test_squarespaces_products_have_variants_sale_prices_and_visibility(bring):
    bring(squarespace=SQUARESPACE)

    assert facts("platform_id", "published") == [
        ("wool-cosy", "Kitchen > Tea Cosies", 9, True, "squarespace p1", True),
        ("SQ-3", "Kettles", 25, False, "squarespace p2", True),
        ("SQ-4", "Jugs", 15, False, "squarespace p3", False),
    ]
    assert variants("wool-cosy") == [("SQ-1", False), ("SQ-2", True)]


def test_both_of_wixs_catalogs_are_read(bring):
    bring(older=WIX, newer=NEWER_WIX)

    assert facts("platform_id") == [
        ("product_a1", "Kettles", 40.5, True, "wix product_a1"),
        ("MUG-1", "Mugs", 10, False, "wix product_a2"),
        ("mug", "mugs", 32, False, "wix mug"),
    ]
    assert (variants("product_a1"), product("product_a1").color) == ([("K-B", True), ("K-R", False)], "Black; Red")
    assert product("mug").image == "https://static.wixstatic.com/media/a.jpg"


def test_stock_in_words_a_price_with_its_currency_and_a_status_are_read(bring):
    rows = ["A,Hat,5,10+,Active", "B,Cap,6,Low,Active", "C,Bag,7,Sold out,Active", "D,Tie,8,> 5,Discontinued"]
    bring(own="\n".join(["SKU,Name,Price (GBP),Stock,Status", *rows]))

    assert facts() == [("A", None, 5, True), ("B", None, 6, True), ("C", None, 7, False), ("D", None, 8, False)]


def test_a_stock_or_status_column_that_means_something_else_stays_an_attribute(bring):
    report = bring(own="SKU,Name,Stock,Status\nA,Card,Matte,Active\nB,Poster,Glossy,Used")

    assert product("B").attributes == {"Stock": "Glossy", "Status": "Used"}
    assert "“Stock” does not decide what is in stock" in str(report)


def test_a_catalog_with_an_unusual_title_column_is_not_taken_for_a_stock_list(bring):
    with pytest.raises(Refused, match="“title” is missing for a file of products"):
        bring(own="Item code,Product,Category,Price (GBP),Stock level\nA,Hat,Hats,5,3")
