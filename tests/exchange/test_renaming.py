"""One product stays one product, whatever the shop calls it."""

import pytest

from apps.activity.history import histories
from apps.catalog.models import Product
from apps.catalog.shelf import Shelf
from apps.exchange import updates
from apps.exchange.exporting import export
from apps.exchange.formats.shopify import COMPLEMENTS
from apps.merchandising.models import Pin
from apps.recommend.engine import engine
from tests.exchange.samples import rows_of
from tests.tiny_shop import run_refresh

HEADER = "Handle,Title,Type,Option1 Name,Option1 Value,Variant SKU,Status"
OTHERS = ["kettle,Iron Kettle,Kettles,Title,Default,KET-1,active", "mug,Stone Mug,Mugs,Title,Default,MUG-1,active"]
ORDERS = "Name,Email,Created at,Lineitem name,Lineitem sku\n#{},{},2026-01-01,Clay Teapot,{}"


def shopify(*rows):
    return "\n".join([HEADER, *rows])


def teapot(handle, status="active", sku="POT-1"):
    return f"{handle},Clay Teapot,Teapots,Title,Default,{sku},{status}"


def woo(*rows):
    return "\n".join(["ID,Type,SKU,Name,Published,Regular price", *(f"{n},simple,{s},{t},1,5" for n, s, t in rows)])


def catalog():
    return list(Product.objects.order_by("id").values_list("sku", "title"))


def found(sku):
    shelf = Shelf.load()
    return shelf.products["sku"][shelf.find(sku)]


@pytest.mark.parametrize("full", [False, True])
def test_a_renamed_handle_keeps_its_history_its_release_and_its_old_name(bring, hasty, settings, tmp_path, full):
    settings.HOME = tmp_path
    bring(products=shopify(teapot("teapot"), *OTHERS), orders=ORDERS.format(1, "ann", "POT-1"))
    release, pk = run_refresh(quick=True), Product.objects.get(sku="teapot").pk

    report = bring(products=shopify(*OTHERS, teapot("clay-teapot")), full=full)
    bring(orders=ORDERS.format(2, "bo", ""))

    assert (report.total("products", "renamed"), report.total("products", "added"), report.absent) == (1, 0, [])
    assert [one.bought_ids for one in histories(["ann", "bo"]).values()] == [[pk], [pk]]
    assert engine().release.id == release.pk
    assert {engine().shelf.find(sku) for sku in ("teapot", "clay-teapot", "POT-1")} == {0}
    assert updates.update_stock({"teapot": False}) == updates.update_products([{"sku": "teapot", "price": "7"}]) == {}
    assert Product.objects.filter(pk=pk).values_list("sku", "stock_share", "price").get() == ("clay-teapot", 0, 7)


def test_exports_name_the_new_handle_and_our_links_to_it_stay_ours(bring, hasty, settings, tmp_path):
    settings.HOME = tmp_path

    def with_links(handle, links):
        rows = (f"{row},{links.get(row.partition(',')[0], '')}" for row in (teapot(handle), *OTHERS))
        return "\n".join([f"{HEADER},{COMPLEMENTS}", *rows])

    bring(products=with_links("teapot", {}))
    run_refresh(quick=True)
    uploaded = export("shopify").files["shopify.csv"].decode().replace("teapot", "clay-pot")

    bring(products=with_links("clay-pot", {row["Handle"]: row[COMPLEMENTS] for row in rows_of(uploaded)}))

    written = export("shopify").files["shopify_restore.csv"].decode()
    assert ("clay-pot" in written, "teapot" in written, Pin.objects.count()) == (True, False, 0)


@pytest.mark.parametrize(
    "files",
    [
        {"a": shopify(teapot("copy", "draft"))},
        {"a": shopify(teapot("copy")), "b": shopify(teapot("teapot"))},
        {"a": shopify(teapot("one"), teapot("another"))},
        {"a": shopify("gift-box,Gift Box,Boxes,Title,Default,POT-1,active")},
        {"a": shopify(*OTHERS, *(f"box,Box,Boxes,Part,{sku},{sku},active" for sku in ("POT-1", "C-1", "C-2")))},
        {"a": "id,item_group_id,title,availability\nPOT-1,group-7,Clay Teapot,in stock"},
    ],
    ids=[
        "a draft copy",
        "the old one is in another file",
        "two candidates",
        "a part of the catalog",
        "a box",
        "another platform",
    ],
)
def test_a_product_that_only_shares_variants_is_not_taken_for_the_same(bring, files):
    bring(products=shopify(teapot("teapot"), *OTHERS))
    assert bring(**files).total("products", "renamed") == 0
    assert catalog()[0][0] == "teapot"


def test_a_sku_that_changes_under_one_platform_id_is_followed_even_in_a_swap(bring):
    bring(products=woo((1, "", "Kettle"), (2, "A", "Mug"), (3, "B", "Tray"), (4, "C", "Pot"), (5, "D", "Lid")))
    bring(products=woo((1, "K", "Kettle"), (2, "B", "Mug"), (3, "A", "Tray"), (4, "D", "Teapot"), (6, "C", "Cup")))
    renamed = [("K", "Kettle"), ("B", "Mug"), ("A", "Tray"), ("D", "Teapot")]
    replaced = Product.objects.get(delisted=True)
    assert catalog() == [*renamed, (f"D (replaced, {replaced.pk})", "Lid"), ("C", "Cup")]
    assert (found("id:1"), found("C")) == ("K", "C")


def test_a_rebuilt_shop_and_a_second_shop_with_the_same_ids_rename_nothing(bring):
    bring(products=woo((1, "A", "Kettle"), (2, "B", "Mug")))
    bring(products=woo((2, "A", "Kettle"), (1, "B", "Mug")))
    bring(products=woo((1, "X", "Sofa"), (2, "Y", "Lamp")))
    assert catalog() == [("A", "Kettle"), ("B", "Mug"), ("X", "Sofa"), ("Y", "Lamp")]


def test_a_product_that_is_not_in_the_shop_takes_no_sku_or_title_from_one_that_is(bring):
    bring(products=shopify(teapot("copy", "draft"), teapot("POT-1", "archived", ""), teapot("teapot"), *OTHERS))
    bring(by_sku=ORDERS.format(1, "ann", "POT-1"), by_name=ORDERS.format(2, "bo", ""))
    pk = Product.objects.get(sku="teapot").pk
    assert [one.bought_ids for one in histories(["ann", "bo"]).values()] == [[pk], [pk]]
    assert engine().shelf.find("POT-1") == 2

    bring(products=shopify(teapot("copy"), teapot("teapot", "draft")))
    assert engine().shelf.find("POT-1") == 0


def test_a_woocommerce_file_without_skus_keeps_them(bring):
    bring(products=woo((1, "A", "Kettle"), (2, "B", "Mug")))
    bring(products="ID,Type,Name,Regular price\n1,simple,Iron Kettle,6\n3,simple,Tray,6")
    assert catalog() == [("A", "Iron Kettle"), ("B", "Mug"), ("id:3", "Tray")]


@pytest.mark.parametrize(
    "file",
    [
        "ID,Type,SKU,Name,Published\n12,simple,MUG,Mug (Copy),-1\n10,simple,MUG,Mug,1",
        "sku,title,shown_in_shop\nMUG,Mug (Copy),no\nMUG,Mug,yes",
    ],
)
def test_a_draft_above_the_published_product_does_not_take_its_sku(bring, file):
    bring(products=file)
    assert Product.objects.filter(sku="MUG").values_list("title", "for_sale").get() == ("Mug", True)


def test_a_handle_that_only_a_price_list_gave_is_not_exported(bring, hasty, settings, tmp_path):
    settings.HOME = tmp_path
    bring(products=shopify(teapot("teapot"), *OTHERS))
    run_refresh(quick=True)
    bring(prices="Handle,Title,Option1 Name,Option1 Value,Variant SKU\nold-pot,Clay Teapot,Title,Default,POT-1")
    assert b"old-pot" not in export("shopify", answers=["no-own-links", "partial-import"]).files["shopify.csv"]
