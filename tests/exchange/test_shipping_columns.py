"""What the readers tell the search for fees: whether a product is shipped, and whether the shop hides it."""

import pytest

from apps.catalog.models import Product
from apps.exchange.reading import sources_in
from apps.exchange.report import Report, unwatched


@pytest.fixture
def read(db, folder):
    def products_in(text):
        (folder / "shop.csv").write_text(text)
        (source,) = sources_in(folder / "shop.csv", folder / "scratch", Report(dry_run=True), unwatched)
        return source.batch.products

    return products_in


@pytest.mark.parametrize("header", ["Variant Requires Shipping", "Requires shipping"])
def test_shopify_says_what_is_shipped_hidden_and_unlisted(read, header):
    products = read(
        f"Handle,Title,Option1 Value,{header},Hide (product.metafields.seo.hidden),Status\n"
        "book,Book,PDF,false,,active\nbook,,Paper,true,,\n"
        "tip,Tip,Small,FALSE,1,active\ntip,,,,,\n"
        "mug,Mug,Large,,0,unlisted\n"
    )

    assert products.select("sku", "_ships", "_hidden", "published").rows() == [
        ("book", True, False, True),
        ("tip", False, True, True),
        ("mug", True, False, False),
    ]


def test_magento_ships_neither_virtual_nor_downloadable_products(read):
    products = read("sku,store_view_code,name,product_type\na,,Mug,simple\nb,,Tip,virtual\nc,,Book,downloadable")
    assert products["_ships"].to_list() == [True, False, False]


@pytest.mark.parametrize("text", ["Handle,Title,Vendor\nmug,Mug,Holm", "sku,store_view_code,name\na,,Mug"])
def test_a_file_without_those_columns_says_nothing(read, text):
    assert not {"_ships", "_hidden"} & set(read(text).columns)


def test_magentos_grouped_products_and_bundles_know_their_parts(bring):
    header = "sku,name,attribute_set_code,associated_skus,bundle_values"
    bundle = '"name=Pot,type=select,sku=POT,price=0|name=Mug,sku=MUG,default=1"'
    bring(products=f'{header}\nGROUP,Set,Default,"POT=1.0000,MUG=2",\nKIT,Kit,Default,,{bundle}\nPOT,Pot,Default,,')
    assert dict(Product.objects.values_list("sku", "parts")) == {
        "GROUP": ["POT", "MUG"],
        "KIT": ["POT", "MUG"],
        "POT": [],
    }
