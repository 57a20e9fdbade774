import json
from datetime import UTC, datetime

import pytest

from apps.activity.models import Event
from apps.activity.pseudonyms import pseudonyms
from apps.catalog.models import AddOnLink, Product, SupplierCollection
from apps.core.models import Shop
from apps.exchange.formats.shopify import COMPLEMENTS
from apps.merchandising.models import Pin
from tests.exchange.samples import GOOGLE, MAGENTO, ORDERS, SHOPIFY, WOOCOMMERCE, picture, pins, product, refusals
from tests.exchange.test_files import parquet

NEWER_HEADERS = {
    "Handle": "URL handle",
    "Body (HTML)": "Description",
    "Published": "Published on online store",
    "Variant SKU": "SKU",
    "Variant Price": "Price",
    "Image Src": "Product image URL",
    "Variant Inventory Tracker": "Inventory tracker",
    "Variant Inventory Qty": "Inventory quantity",
    "Variant Inventory Policy": "Continue selling when out of stock",
}


def for_sale():
    return set(Product.objects.filter(for_sale=True).values_list("sku", flat=True))


def bought():
    return sorted(Event.objects.values_list("product__sku", flat=True))


@pytest.mark.parametrize("headers", [{}, NEWER_HEADERS], ids=["older", "newer"])
def test_shopify_rows_become_products_with_their_variants(bring, headers):
    text = SHOPIFY
    for old, new in headers.items():
        text = text.replace(old, new, 1)
    bring(shopify=text)

    oxford = product("oxford-blue")
    assert list(oxford.variants.order_by("position").values_list("sku", "size", "in_stock")) == [
        ("0101", "S", False),
        ("0102", "M", True),
    ]
    assert (oxford.price, oxford.stock_share, oxford.color) == (55, 0.5, "Blue")
    assert (oxford.description, oxford.image) == ("Crisp & cool. Cotton", "http://127.0.0.1:9/oxford.jpg")
    assert for_sale() == {"oxford-blue", "oxford-white", "chino-mens-2025", "belt", "harriet", "loafer"}


def test_what_an_untidy_export_does_not_say_outright_is_read_out_of_it(bring):
    bring(shopify=SHOPIFY)

    blue, white = product("oxford-blue"), product("oxford-white")
    assert (blue.style, blue.category) == (white.style, white.category)
    assert (blue.gender, blue.gender_doubt) == ("male", "male by its category, female by its gender column")
    assert [product(sku).gender for sku in ("chino-mens-2025", "loafer", "belt")] == ["male", "unisex", ""]
    filed = [product(sku).category.path for sku in ("belt", "harriet", "thing")]
    assert filed == ["Accessories > Belts", "Womens > Jackets", "Home > Other"]


def test_shopifys_own_categories_and_metafields_are_read(bring):
    bring(
        shopify="Handle,Title,Vendor,Product Category,Type,Variant Price,"
        "Farbe (product.metafields.shopify.color-pattern)\n"
        "a,Alba,Holm,Apparel & Accessories > Clothing > Skirts,Rock,5,navy\nb,Bea,Holm,,Rock,5,\n"
        "c,Cleo,Holm,Apparel & Accessories > Clothing,Capes,5,\nd,Dora,Holm,Uncategorized,Mugs,5,"
    )

    assert [product(sku).category.name for sku in "abcd"] == ["Skirts", "Skirts", "Capes", "Mugs"]
    assert (product("a").color, for_sale()) == ("navy", set("abcd"))


def test_a_platform_file_with_few_columns_changes_only_those(bring):
    bring(shopify=SHOPIFY)

    report = bring(shopify="Handle,Title,Option1 Name,Option1 Value\nharriet,Harriet,Size,M")

    assert report.files[0].outcomes.is_empty()
    assert product("harriet").variants.get().sku == "H-M"


def test_orders_join_by_sku_then_by_name_and_cancelled_ones_count_for_nothing(bring):
    report = bring(orders=ORDERS, shopify=SHOPIFY)

    assert bought() == ["belt", "chino-mens-2025", "loafer", "oxford-blue"]
    assert refusals(report) == [(7, "no product has the SKU “OLD-1” or is called “Retired Scarf”.")]
    hidden, line = pseudonyms(Shop.get().shopper_key), Event.objects.get(product__sku="belt")
    assert (line.shopper, line.order, line.visitor) == (
        hidden.shopper("ann@example.com"),
        hidden.order("1"),
        hidden.visitor("v-1"),
    )
    assert line.time == datetime(2025, 10, 7, 7, 50, 26, tzinfo=UTC)
    assert b"Cy Ek" not in report.files[1].refused_as_csv()


def test_overlapping_order_exports_count_each_order_once_as_it_now_stands(bring):
    bring(orders=ORDERS, shopify=SHOPIFY)

    bring(orders=ORDERS.replace("Ann@", "ann.berg@").replace("#3,,paid", "#3,,voided"))

    assert bought() == ["belt", "chino-mens-2025", "oxford-blue"]


def test_links_set_by_hand_are_add_ons_and_pins_until_the_shop_or_a_merchandiser_removes_them(bring):
    bring(shopify=SHOPIFY)
    assert pins() == [("oxford-blue", "belt"), ("oxford-blue", "oxford-white")]
    assert AddOnLink.objects.count() == 2

    Pin.objects.filter(product__sku="belt").delete()
    bring(shopify=SHOPIFY.replace("belt, oxford-white", "belt; loafer"))
    assert pins() == [("oxford-blue", "loafer")]
    assert set(AddOnLink.objects.values_list("addon__sku", flat=True)) == {"belt", "loafer"}

    bring(shopify=SHOPIFY.replace(COMPLEMENTS, "Notes"))
    assert pins() == [("oxford-blue", "loafer")]


GERMAN = (
    "ID,Typ,Artikelnummer,Name,Veröffentlicht,Sichtbarkeit im Katalog,Beschreibung,Vorrätig?,Angebotspreis,"
    "Regulärer Preis,Kategorien,Übergeordnetes Produkt,Gruppierte Produkte,Cross-Sells (Querverkäufe),"
    "Attribut 1 Name,Attribut 1 Wert(e)\n"
)


@pytest.mark.parametrize("text", [WOOCOMMERCE, GERMAN + WOOCOMMERCE.partition("\n")[2]], ids=["English", "German"])
def test_woocommerce_variations_find_their_parents(bring, text):
    report = bring(woocommerce=text)

    tee = product("tee")
    assert (tee.price, tee.stock_share, tee.color, tee.description) == (15, 0.5, "Red; Blue", "Soft cotton")
    assert (tee.category.path, product("cap").category.path) == ("Clothing > Tees", "Hats, Caps & More")
    assert for_sale() == {"tee", "cap", "id:5", "set"}
    assert pins() == [("tee", "id:5"), ("tee", "cap")]
    assert SupplierCollection.objects.get(name="Weekend set").members.count() == 2
    assert refusals(report) == [(10, "the variation's parent “gone” is not in this file.")]


def test_magento_parents_take_stock_and_price_from_their_children(bring, folder):
    (folder / "images/p").mkdir(parents=True)
    (folder / "images/p/1.png").write_bytes(picture())
    bring(magento=MAGENTO)

    pant = product("P1")
    assert (pant.title, pant.price, pant.stock_share, pant.color, pant.gender) == ("Pant", 38, 0.5, "Black", "male")
    assert (pant.category.path, pant.attributes) == ("Men > Bottoms > Pants", {"material": "Wool, boiled"})
    assert pant.picture
    assert for_sale() == {"P1", "T1", "J1", "S1"}
    assert pins() == [("P1", "T1"), ("P1", "J1"), ("T1", "J1")]


ITEMS = "".join(
    f"<ITEM><g:id>d-{size}</g:id><g:item_group_id>dress</g:item_group_id><title>Wrap Dress - {size}</title>"
    f"<g:price>8.70 EUR</g:price><g:availability>{stock}</g:availability><g:color>Red</g:color></ITEM>"
    for size, stock in (("s", "out_of_stock"), ("m", "in stock"))
)
G = 'xmlns:g="http://base.google.com/ns/1.0"'
RSS = f'<?xml version="1.0"?><rss {G}><channel><title>Shop</title>{ITEMS.replace("ITEM", "item")}</channel></rss>'
ATOM = f'<feed xmlns="http://www.w3.org/2005/Atom" {G}>{ITEMS.replace("ITEM", "entry")}</feed>'


@pytest.mark.parametrize("feed", [GOOGLE, RSS, ATOM], ids=["TSV", "RSS", "Atom"])
def test_a_google_feed_groups_variants_and_guesses_a_category_only_where_there_is_none(bring, feed):
    bring(feed=feed)
    dress = product("dress")
    assert (dress.title, float(dress.price), dress.stock_share, dress.color) == ("Wrap Dress", 8.7, 0.5, "Red")
    assert dress.category.path == "Dresses"

    bring(products="sku,title,category\ndress,Wrap Dress,Women > Evening")
    bring(feed=feed)
    assert product("dress").category.path == "Women > Evening"


GA4 = [
    {
        "event_timestamp": 1761555000000000 + place,
        "event_name": name,
        "user_pseudo_id": "123.456",
        "geo": {"city": "Lund"},
        "ecommerce": {"transaction_id": order},
        "items": [{"item_id": sku, "price": 1.5} for sku in skus],
    }
    for place, (name, order, skus) in enumerate(
        [
            ("page_view", None, []),
            ("view_item", None, ["d-m"]),
            ("add_to_cart", None, ["hat"]),
            ("purchase", "T1", ["bag", "hat"]),
        ]
    )
]


@pytest.mark.parametrize("export", ["\n".join(map(json.dumps, GA4)), parquet(GA4)], ids=["JSON Lines", "Parquet"])
def test_ga4_gives_its_views_and_purchases(bring, export):
    report = bring(feed=GOOGLE, analytics=export)

    order = pseudonyms(Shop.get().shopper_key).order("T1")
    assert set(Event.objects.values_list("product__sku", "purchase", "order")) == {
        ("dress", False, None),
        ("bag", True, order),
        ("hat", True, order),
    }
    assert Event.objects.earliest("time").time == datetime(2025, 10, 27, 8, 50, 0, 1, tzinfo=UTC)
    assert refusals(report) == []
