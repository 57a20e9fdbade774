import copy
import re

import pytest

from apps.catalog.models import AddOnLink, Product
from apps.core.changes import announce
from apps.core.errors import Refused
from apps.core.models import Topic
from apps.exchange.exporting import export
from apps.exchange.exports import shopify
from apps.exchange.formats.shopify import COLLECTION, COMPLEMENTS
from apps.exchange.models import Listing
from apps.jobs.running import run_here
from apps.merchandising.models import Collection, Hide
from tests.exchange import importers
from tests.exchange.samples import GOOGLE, MAGENTO, SHOPIFY, WOOCOMMERCE, pins, product, rows_of, text_of

SHOPS = {"shopify": SHOPIFY, "woocommerce": WOOCOMMERCE, "magento": MAGENTO, "google": GOOGLE}
LINK_COLUMN = re.compile("metafields|Cross-sells|related_|crosssell_")
# An anchor's place among the rows, its list's first links, and a product that may not be in any list.
EXPECTED = {
    "shopify": (0, ["belt"], "thing"),
    "woocommerce": (0, ["id:5", "cap"], "draft"),
    "magento": (2, ["T1", "J1"], "X1"),
    "google": (0, ["part_of_set:id:hat", "accessory:id:bag"], "accessory:id:d-s"),
}


@pytest.fixture
def refreshed(bring):
    def import_and_refresh(**files):
        bring(**files)
        run_here("refresh", quick=True)

    return import_and_refresh


def applied(platform, shop, made, *, restore):
    shop = copy.deepcopy(shop)
    for name, content in sorted(made.files.items()):
        if name != "changes.txt" and ("restore" in name) == restore:
            getattr(importers, platform)(shop, content)
    return shop


def links(row):
    if "related_skus" in row:
        both = (importers.magento_links(row, kind) for kind in ("related", "crosssell"))
        return [sorted(each, key=each.get) for each in both]
    cell = row.get(COMPLEMENTS) or row.get("Cross-sells") or row.get("related_product") or ""
    return [re.findall(r"[^;, ]+", cell), re.findall(r"[^; ]+", row.get(COLLECTION, ""))]


def all_else(shop):
    return [{column: cell for column, cell in row.items() if not LINK_COLUMN.search(column)} for row in shop]


@pytest.mark.parametrize("platform", SHOPS)
def test_an_export_changes_the_links_alone_is_not_learned_from_and_can_be_undone(refreshed, bring, platform):
    separator = "\t" if platform == "google" else ","
    shop = rows_of(SHOPS[platform], separator)
    refreshed(shop=SHOPS[platform])
    own = pins(), AddOnLink.objects.count()

    after = applied(platform, shop, export(platform), restore=False)

    assert all_else(after) == all_else(shop)
    place, first, never = EXPECTED[platform]
    assert links(after[place])[0][: len(first)] == first
    assert sum(len(links(row)[0]) for row in after) > sum(len(links(row)[0]) for row in shop)
    assert never not in {link for row in after for link in links(row)[0]}

    bring(shop=text_of(after, separator))
    assert (pins(), AddOnLink.objects.count()) == own
    second = export(platform)
    assert second.changes == []
    restored = applied(platform, after, second, restore=True)
    assert all_else(restored) == all_else(shop)
    order = sorted if platform == "google" else list
    assert [list(map(order, links(row))) for row in restored] == [list(map(order, links(row))) for row in shop]


def test_the_shopify_export_follows_merchandisers_and_says_what_it_leaves_out(refreshed, bring, monkeypatch):
    refreshed(shop=SHOPIFY)
    bring(products="sku,title,category\nelsewhere,Not in Shopify,Hats")
    oxford, members = product("oxford-blue"), ["loafer", "chino-mens-2025"]
    Collection.objects.create(anchor=oxford, state="approved", members=[product(sku).pk for sku in members])
    Hide.objects.create(anchor=product("loafer"), product=product("belt"))
    announce(Topic.CURATION)
    monkeypatch.setattr(shopify, "FILE_BYTES", 500)

    export("shopify", dry_run=True)
    assert not Listing.objects.exclude(sent={}).exists()
    made = export("shopify")

    after = {
        row["Handle"]: links(row) for row in applied("shopify", rows_of(SHOPIFY), made, restore=False) if row["Title"]
    }
    assert after["oxford-blue"] == [["belt", "loafer"], members]  # The chino is on back order.
    assert not {"belt", "elsewhere"} & set(after["loafer"][0])
    assert max(len(content) for name, content in made.files.items() if name.endswith(".csv")) <= 500
    assert "set by hand, and left out: oxford-white" in made.files["changes.txt"].decode()


def test_a_link_of_ours_that_left_the_shop_is_the_shops_own_if_it_returns_alone(refreshed, bring):
    refreshed(shop=SHOPIFY)
    after = applied("shopify", rows_of(SHOPIFY), export("shopify"), restore=False)
    assert "loafer" in links(after[0])[0]
    bring(shop=text_of(after))
    assert ("oxford-blue", "loafer") not in pins()

    bring(shop=SHOPIFY)
    bring(shop=SHOPIFY.replace("belt, oxford-white", "belt, loafer"))

    assert ("oxford-blue", "loafer") in pins()


def test_the_native_export_is_safe_in_a_spreadsheet_and_its_skus_come_back(refreshed, bring):
    skus = ["=1+1", "00123", "-5", "靴,1"]
    refreshed(products=text_of([{"sku": sku, "title": "Thing", "category": f"Kind {n}"} for n, sku in enumerate(skus)]))
    Collection.objects.create(anchor=product("00123"), state="approved", members=[product("-5").pk])
    announce(Topic.CURATION)

    files = export("native").files

    rows = rows_of(files["complements.csv"])
    assert {row["sku"] for row in rows} == {"'=1+1", "00123", "'-5", "靴,1"}
    assert rows_of(files["approved_collections.csv"]) == [{"anchor_sku": "00123", "position": "1", "member_sku": "'-5"}]
    bring(addons=files["complements.csv"].replace(b"complement_sku", b"addon_sku"))
    assert (AddOnLink.objects.count(), Product.objects.count()) == (12, 4)
    with pytest.raises(Refused, match="Import the product export from Magento first"):
        export("magento")


def test_there_is_nothing_to_export_before_a_refresh(bring):
    bring(shop=SHOPIFY)
    with pytest.raises(Refused, match="before the first refresh"):
        export("shopify")
