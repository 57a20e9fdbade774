from decimal import Decimal
from types import SimpleNamespace

import polars as pl
import pytest

from apps.catalog.templatetags.products import price
from apps.exchange.models import Listing
from apps.exchange.report import ROW, FileReport
from apps.exchange.untidy import tidied
from ml.rules import Block
from tests.exchange.samples import product
from tests.rules.stocking import block


def read_out(*rows):
    blank = {"sku": "x", "title": "Alba", "brand": "Fernhill", "gender": "", "paths": [""], "tags": [""]}
    products = pl.DataFrame([blank | row | {ROW: place} for place, row in enumerate(rows)])
    return tidied("shopify", products, None, FileReport("")).products


def test_only_colour_words_leave_a_title():
    apart = ["K4410-00- Noir", "H1190-00- Noir", "Wool Scarf Grey", "Green Teapot", "Black Doormat", "Coffee Grinder"]
    apart += ["Stone Grinder", "Green Tea", "Black Tea"]
    alike = [
        "Green Teapot",
        "Light Blue Teapot",
        "Teapot - Steel Grey",
        "Teapot in Jasper Blue",
        "Teapot (Black/White)",
    ]

    for titles, styles in ((apart, len(apart)), (alike, 1)):
        assert read_out(*({"title": f"Norda - {title}"} for title in titles))["style"].n_unique() == styles


def test_the_kind_after_a_brand_and_a_dash_is_the_category():
    expected = {
        "Norda - Wool Scarf Grey": "Scarves",
        "Norda | Green Teapot": "Teapots",
        "Pepe Jeans - Linen Cap": "Hats",
        "Care Kit - Leather Boots": "",
        "Sleeping Bag - Blanket": "",
        "Headband - Denim": "",
    }
    found = read_out(*({"title": title, "brand": "Pepe Jeans"} for title in expected))

    assert dict(found.select("title", "category").rows()) == expected


@pytest.mark.parametrize(
    ("audience", "names"),
    [
        (("male", "adult"), "Gentlemen,Herr,Herrenjacken,Herenschoenen,Uomo,Мужская обувь,メンズ,Man,Sale > Men,男装"),
        (("female", "adult"), "Lady,Damenschuhe,Scarpe Donna,Damskor,Dames,Женское,ウィメンズ,KADIN,Γυναικεία"),
        (("", "kids"), "Kinderen,Kinderschuhe,Bambini,Детская одежда,キッズ,Baby"),
        (("male", "kids"), "Boys,Erkek Çocuk,Jungen"),
        (("unisex", "adult"), "Damen & Herren"),
        (("", ""), "Donna Karan,Herencia,Jeux de dames,X-Men,Damast,Spider Man,Damascus Knives"),
        (("", ""), "Mens Collection,Women Sale,Gifts > For Him,Gifts for Men,Damenkollektion"),
    ],
)
def test_a_category_names_the_audience(audience, names):
    found = read_out(*({"paths": [f"{name} > Things"]} for name in names.split(",")))
    assert set(found.select("gender", "age_group").rows()) == {audience}


def test_a_word_of_two_meanings_counts_where_the_file_shows_its_language():
    alone = [{"paths": ["Barn"]}, {"title": "Stivali Donna"}, {"title": "Lady Grey"}, {"gender": "Women's Fiction"}]

    assert set(read_out(*alone).select("gender", "age_group").rows()) == {("", "")}
    found = read_out(*alone[:2], {"paths": ["Herr"]}, {"title": "Stivali Uomo"})
    assert (found["age_group"][0], found["gender"][1]) == ("kids", "female")


def test_a_tag_gives_a_gender_only_to_goods_that_have_one():
    cases = [
        ("Toner", "Mens Collection", ""),
        ("Toner", "Men", ""),
        ("Toner", "Women", ""),
        ("Teiere", "donna", ""),
        ("Shirts", "Mens Collection", ""),
        ("Shirts", "Father's Day Men", ""),
        ("Shirts", "Gentlemen", "male"),
        ("Boots", "gender:female", "female"),
        ("Laufschuhe", "Damen", "female"),
        ("Kengät", "Miesten", "male"),
        ("Kengät", "Naisten", "female"),
    ]
    found = read_out(*({"paths": [path], "tags": [tag]} for path, tag, _ in cases))

    assert found.select("gender", "age_group").rows() == [(gender, gender and "adult") for *_, gender in cases]


def test_a_google_feed_keeps_its_languages_apart(bring):
    rows = ["1,Kettle,en", "2,Mug,en", "1,Bouilloire,fr", "3,Tasse,fr"]
    bring(feed="id,title,content_language,availability\n" + "\n".join(f"{row},in stock" for row in rows))

    assert [block("fr:1", sku) for sku in "123"] == [Block.TRANSLATION, Block.LANGUAGE, Block.NONE]
    assert set(Listing.objects.values_list("product__sku", flat=True)) == set("123")


def test_a_price_keeps_three_decimals_and_shows_the_third_only_if_it_has_one(bring):
    bring(products="sku,title,price\na,Mug,1.255\nb,Pot,1200.50")

    assert product("a").price == Decimal("1.255")
    assert [price({"shop": SimpleNamespace(currency="")}, product(sku).price) for sku in "ab"] == ["1.255", "1,200.50"]
