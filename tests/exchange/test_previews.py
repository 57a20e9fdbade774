import pytest

from apps.activity.models import Event
from apps.catalog.models import Product
from apps.exchange import feeds
from apps.exchange.models import Feed
from apps.exchange.updates import update_products, update_stock
from tests.exchange import test_screens
from tests.exchange.samples import EVENTS, PRODUCTS, SHOPIFY, WOOCOMMERCE, product, rows_of
from tests.exchange.test_files import workbook
from tests.exchange.test_screens import work

admin, drop, no_broker = test_screens.admin, test_screens.drop, test_screens.no_broker


@pytest.fixture
def press(admin):
    """Posts a form, lets the worker do what it asks for, and returns the page that follows."""

    def post(url, **fields):
        then = admin.post(url, fields).url
        work()
        return admin.get(then)

    return post


def test_an_outdated_preview_stores_nothing_and_is_shown_anew(admin, drop, bring, press):
    bring(products=PRODUCTS)
    url = drop(new_csv="sku,title,price,category\n00123,Café shirt,49.90,Tops\nB,Boot,5,Shoes")
    old = admin.get(url).context["outcome"]["fingerprint_if_delisting"]
    update_products([{"sku": "00123", "price": "60"}])

    page = press(f"{url}decide/", shown=old)

    assert "nothing was imported" in page.text and "60.00" in page.text
    assert (product("00123").price, Product.objects.count()) == (60, 3)
    changes = [row for row in rows_of(admin.get(f"{url}changes/").getvalue()) if row["outcome"] == "new value"]
    assert [(row["field"], row["old"], row["new"]) for row in changes] == [
        ("category", "Clothing > Shirts", "Tops"),
        ("price", "60.00", "49.90"),
    ]
    admin.post(f"{url}decide/", {"shown": old})
    work()
    assert Product.objects.count() == 3
    press(f"{url}decide/", shown=page.context["outcome"]["fingerprint_if_delisting"])
    assert (float(product("00123").price), Product.objects.count()) == (49.9, 4)


def test_a_change_to_variants_alone_outdates_a_preview(drop, bring, press):
    bring(shop=SHOPIFY)
    url = drop(shop_csv=SHOPIFY)
    update_stock({"0101": True, "0102": False})

    page = press(f"{url}decide/")

    assert "nothing was imported" in page.text and "Variant 0101 stock" in page.text


def test_new_events_and_other_products_do_not_outdate_a_preview(drop, bring, press):
    bring(products=PRODUCTS)
    url = drop(few_csv="sku,title,price\n00123,Shirt,1", events_csv=EVENTS)
    bring(events=EVENTS, products="sku,title,price\nNEW,Cap,2\n靴-1,Loafer,3")

    press(f"{url}decide/")

    assert product("00123").price == 1


def test_the_preview_shows_a_renamed_product(admin, drop, bring):
    bring(shop=WOOCOMMERCE)

    assert "cap is now hat" in admin.get(drop(shop_csv=WOOCOMMERCE.replace(",cap,", ",hat,"))).text


def test_a_wrong_match_can_be_changed_after_its_preview_fails(admin, drop, press):
    url = drop(own_csv="Nr,Wat,Kost,Intern\nA,Hat,5,secret")
    assert "is not a price" in (page := press(url, sku="nr", title="kost", price="wat").text)
    assert f"{url}columns/0/" in page
    assert admin.get(f"{url}columns/0/").context["form"].initial["price"] == "wat"

    page = press(f"{url}columns/0/", sku="nr", title="wat", price="kost", left_out="intern")
    press(f"{url}decide/")

    assert page.context["outcome"]["files"][0]["columns"]["not used"] == ["Intern"]
    assert (product("A").title, product("A").price, product("A").attributes) == ("Hat", 5, {})


def test_sheets_and_files_are_matched_or_skipped(admin, drop, press):
    sheets = {"Men": [["SKU", "Title"], ["M", "Cap"]], "Dames": [["Nr", "Wat"], ["W", "Dress"]]}
    url = drop(shop_xlsx=workbook(**sheets), broken_csv="")
    assert 'name="skip" value="broken.csv"' in admin.get(url).text

    page = press(f"{url}decide/", skip="broken.csv")
    assert [table.name for _, table in page.context["unread"]] == ["shop.xlsx (Dames)"]
    press(f"{url}columns/1/?as=products", sku="nr", title="wat")
    press(f"{url}decide/", skip="shop.xlsx (Men)")
    press(f"{url}decide/")

    assert [each.sku for each in Product.objects.all()] == ["W"]


def test_a_feed_is_matched_through_a_preview(admin, press, monkeypatch):
    monkeypatch.setattr(feeds, "download", lambda feed, progress: b"Nr,Wat\nA,Hat\n")
    feed = Feed.objects.create(url="https://shop.example/feed", error="Its columns are unknown.")

    page = press(f"/import/feeds/{feed.pk}/", preview="")
    url = page.wsgi_request.path
    page = press(f"{url}?as=products", sku="nr", title="wat")
    assert "matched by hand" in page.text and not Product.objects.exists()
    press(f"{url}decide/")
    work("import-feed")

    assert (product("A").title, Feed.objects.get().error) == ("Hat", "")


def test_a_feeds_preview_neither_delists_nor_takes_a_cut_download(press, bring, monkeypatch):
    bring(products=PRODUCTS)
    feed = Feed.objects.create(url="https://shop.example/feed", ends_with_line_break=True)

    def preview(body):
        monkeypatch.setattr(feeds, "fetch", lambda url, **limits: body)
        return press(f"/import/feeds/{feed.pk}/", preview="")

    assert preview(b"sku,title,price\nA,Hat,125\n").context["outcome"]["absent"] == 0
    assert "ends in the middle of a row" in preview(b"sku,title,price\nA,Hat,12").text


def test_discarded_files_are_said_to_be_so(drop, press):
    url = drop(new_csv="sku,title\nB,Boot")
    press(f"{url}decide/", discard="")

    assert "have been discarded" in press(f"{url}decide/").text


def test_an_own_sheet_is_first_matched_as_products(admin, drop):
    url = drop(own_csv="Item code,Product,Type,Description,Categories,Regular price,Stock,Tags\nA,Hat,,,Hats,5,3,")

    assert admin.get(url).context["form"].format.name == "products"


def test_an_order_tables_optional_columns_are_suggested(admin, drop, bring, press):
    bring(products=PRODUCTS)
    url = drop(orders_csv="Order Number,Order Date,Email (Billing),SKU,Item Name,Qty\n5,2025-03-14,a@b.c,00123,Shirt,2")

    press(url, **admin.get(url).context["form"].initial, type="=purchase")
    press(f"{url}decide/")

    assert (Event.objects.get().quantity, bool(Event.objects.get().order)) == (2, True)
