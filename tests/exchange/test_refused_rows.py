import pytest

from apps.activity.models import Event
from apps.exchange import matching
from apps.exchange.formats import native
from apps.exchange.tables import key
from tests.exchange.samples import GOOGLE, MAGENTO, ORDERS, PRODUCTS, SHOPIFY, WOOCOMMERCE, product, refusals
from tests.exchange.test_own_tables import WIX, variants


def refused(report):
    return report.files[0].refused_as_csv().decode()


def remember(format, header, columns, **constants):
    matching.remember(matching.Match(format, columns, constants), {key(name): name for name in header.split(",")})


def test_mended_rows_are_never_taken_for_the_whole_catalog(bring):
    rows = refused(bring(products="sku,title\nA,Hat\n,Cap"))

    report = bring(mended=rows.replace(",,Cap", ",B,Cap"), full=True)

    assert (report.absent, product("A").delisted, product("B").title) == ([], False, "Cap")
    assert "Nothing is delisted" in str(report)


def test_a_matched_tables_mended_rows_keep_their_text(bring):
    remember(native.PRODUCTS, "Nr,Wat,Note", {"sku": "nr", "title": "wat"})
    rows = refused(bring(own="Nr,Wat,Note\nA,Hat,\n,-Cap,=1+1"))
    assert ",,'-Cap,'=1+1" in rows

    bring(mended=rows.replace(",,'-Cap", ",B,'-Cap"))

    assert (product("B").title, product("B").attributes) == ("-Cap", {"Note": "=1+1"})


@pytest.mark.parametrize(
    ("whole", "broken", "mend", "sku", "skus"),
    [
        (SHOPIFY, ("oxford-blue,,,,,,,,Blue", ",,,,,,,,Blue"), (".,,", ".,oxford-blue,"), "oxford-blue", "0101 0102"),
        (GOOGLE, ("d-m\t", "\t"), (".,,", ".,d-m,"), "dress", "d-s d-m"),
        (WOOCOMMERCE, ("id:1,", "tea,"), (",tea,", ",tee,"), "tee", "tee-r "),
        (WIX, ("a1,Variant,,,,K-R", "a1,Varient,,,,K-R"), (",Varient,", ",Variant,"), "product_a1", "K-B K-R"),
    ],
    ids=["shopify", "google", "woocommerce", "wix"],
)
def test_a_mended_variant_joins_the_others(bring, whole, broken, mend, sku, skus):
    rows = refused(bring(shop=whole.replace(*broken)))
    assert len(variants(sku)) == 1

    bring(mended=rows.replace(*mend))

    assert [name for name, _ in variants(sku)] == skus.split(" ")


def test_a_mended_magento_product_brings_its_variants(bring):
    rows = refused(bring(shop=MAGENTO.replace(",Pant,1,", ",,1,")))

    bring(mended=rows.replace('Root",,1,', 'Root",Pant,1,'))

    assert variants("P1") == [("P1-S", True), ("P1-M", False)]


def test_a_mended_order_is_stored_as_if_it_had_been_right_and_names_nobody(bring):
    bring(shop=SHOPIFY)
    right = ORDERS.replace("Retired Scarf", "Harriet")
    bring(orders=right)
    expected = set(Event.objects.values_list("shopper", "visitor", "order", "time", "product"))
    Event.objects.all().delete()
    rows = refused(bring(orders=right.replace("Plaited", "Plated")))

    bring(mended=rows.replace("Plated", "Plaited"))

    assert not any(personal in rows for personal in ("example.com", "Berg", "v-1", "gift"))
    assert set(Event.objects.values_list("shopper", "visitor", "order", "time", "product")) == expected


def test_a_matched_order_tables_mended_rows_keep_their_shopper_and_day(bring):
    bring(products=PRODUCTS)
    header = "Day,Buyer,Item,Street"
    remember(native.EVENTS, header, {"time": "day", "shopper": "buyer", "sku": "item"}, type="purchase")
    rows = refused(bring(sales=f"{header}\n27/03/2025,a@example.com,00123,Elm\n03/04/2025,a@example.com,靴-7,Elm"))

    assert refusals(bring(mended=rows.replace("靴-7", "靴-1"))) == []

    assert "example.com" not in rows and "Elm" not in rows
    first, second = Event.objects.order_by("time")
    assert (second.shopper, second.purchase, (second.time - first.time).days) == (first.shopper, True, 7)
