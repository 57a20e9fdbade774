from decimal import Decimal

import pytest
from django.core.files.storage import default_storage
from PIL import Image

from apps.activity.models import Event
from apps.activity.pseudonyms import pseudonyms
from apps.catalog.models import AddOnLink, Category, CategoryAlias, Product, SupplierCollection
from apps.core.errors import Refused
from apps.core.models import Change, Shop
from apps.exchange.importing import import_files
from apps.rules.models import CategoryPair
from tests.exchange.samples import EVENTS, PRODUCTS, picture, product, refusals

LINKS = {
    "collections": "collection,sku\nSummer,00123-S\nSummer,A/B 1.5",
    "addons": "sku,addon_sku,label\n00123,靴-1,1\n靴-1,00123,0",
    "pairs": "category_a,category_b\nShoes,trousers",
}


def test_every_native_file_comes_in_whatever_their_order(bring):
    bring(events=EVENTS, **LINKS, products=PRODUCTS)

    shirt = product("00123")
    assert (shirt.title, shirt.category.path, shirt.price) == ("Café shirt", "Clothing > Shirts", Decimal("49.90"))
    assert (shirt.tags, shirt.attributes) == (["linen", "summer"], {"Care label": "Wash cold"})
    assert product("A/B 1.5").attributes == {}
    assert not product("靴-1").for_sale
    collection = SupplierCollection.objects.get()
    assert (collection.supplier, collection.members.count()) == ("Åsa", 2)
    assert set(AddOnLink.objects.values_list("product__sku", "positive")) == {("00123", True), ("靴-1", False)}
    pair = CategoryPair.objects.get()
    assert ({pair.a.path, pair.b.path}, pair.rule) == ({"Clothing > Trousers", "Shoes"}, "never")
    hidden = pseudonyms(Shop.get().shopper_key)
    assert list(Event.objects.order_by("time").values_list("shopper", "product__sku", "purchase", "order")) == [
        (hidden.shopper("ann@example.com"), "00123", False, None),
        (hidden.shopper("ann@example.com"), "A/B 1.5", True, hidden.order("77")),
    ]


def test_importing_twice_changes_nothing(bring):
    bring(products=PRODUCTS, events=EVENTS, **LINKS)
    changes = Change.objects.count()

    again = bring(products=PRODUCTS, events=EVENTS, **LINKS)

    assert {outcome for file in again.files for counts in file.counts.values() for outcome in +counts} == {"unchanged"}
    assert Change.objects.count() == changes


def test_a_dry_run_reports_each_row_and_stores_nothing(bring):
    bring(products=PRODUCTS)

    report = bring(products="sku,title,price\n00123,Café shirt,39\nNEW,Cap,5\n,Nameless,1", dry_run=True)

    assert report.files[0].outcomes.rows() == [
        (2, "changed", "00123: price"),
        (3, "added", "NEW"),
        (4, "refused", "the SKU is empty."),
    ]
    assert (Product.objects.count(), product("00123").price) == (3, Decimal("49.90"))


def test_a_missing_column_changes_nothing_and_an_empty_cell_erases(bring):
    bring(products=PRODUCTS)
    bring(products="sku,title,brand,Fit\n00123,Shirt,,Slim\n靴-1,Loafer,Holm,")

    shirt = product("00123")
    assert (shirt.brand, shirt.category.name, shirt.variants.count()) == ("", "Shirts", 2)
    assert shirt.attributes == {"Care label": "Wash cold", "Fit": "Slim"}
    assert not product("靴-1").for_sale
    assert set(Change.objects.latest("id").products) == {shirt.pk}


@pytest.mark.parametrize(
    ("events", "message"),
    [
        ("time,type,sku\n2025-01-01,view,00123", "events.csv, row 1: the column “shopper” is missing"),
        (EVENTS + "\n2025-13-01,a,view,00123,", "events.csv, row 5: “2025-13-01” is not a date"),
        (EVENTS + "soon,a,view,00123,", "events.csv, row 4: “soon” is not a date"),
        (EVENTS + '2025-01-01,"a,view,00123,', "events.csv, row 4: a quote is not closed"),
        ("time,shopper,type,sku\n2025-01-01,a,view,GONE", "events.csv, row 2: no product has the SKU “GONE”"),
        ("", "events.csv is empty"),
    ],
)
def test_a_fault_in_one_file_stops_all_of_them(bring, events, message):
    with pytest.raises(Refused, match=message):
        bring(products=PRODUCTS, events=events)
    assert not Product.objects.exists()


def test_a_row_that_names_nothing_known_is_refused_alone(bring):
    products = "sku,title,variants\nA,Hat,X\nB,Cap,X\nA,Hat,X\nB,Other cap,X"
    events = "time,shopper,type,sku\n" + "\n".join(
        [
            "2025-01-01,a,view,A",
            "2025-01-01,a,view,X",
            "2025-01-01,a,view,Z",
            "2025-01-01,a,like,A",
            "2205-01-01,a,view,A",
        ]
    )

    assert refusals(bring(products=products, events=events)) == [
        (5, "row 3 has the SKU “B” already, with other values."),
        (3, "variants of several products have the SKU “X”."),
        (4, "no product has the SKU “Z”."),
        (5, "the type “like” is neither view nor purchase."),
        (6, "the time is in the future."),
    ]
    assert Event.objects.count() == 1


def test_a_full_import_delists_the_absent_and_they_can_return(bring):
    bring(products=PRODUCTS)

    bring(products="sku,title\n00123,Shirt\nA/B 1.5,Other", full=True)
    assert list(Product.objects.filter(delisted=True).values_list("sku", flat=True)) == ["靴-1"]

    bring(products=PRODUCTS)
    assert not Product.objects.filter(delisted=True).exists()
    with pytest.raises(Refused, match="would delist them all"):
        bring(products="sku,title\n", full=True)


def test_a_librarians_decisions_outlive_an_import(bring):
    bring(products=PRODUCTS, pairs=LINKS["pairs"])
    shoes = Category.objects.get(path="Shoes")
    CategoryAlias.objects.create(path="Footwear", category=shoes)
    Product.objects.filter(sku="00123").update(category=shoes, category_locked=True, gender="male", gender_locked=True)
    CategoryPair.objects.update(state=CategoryPair.State.REMOVED)

    products = "sku,title,category,gender\n00123,Shirt,Tops,women\nB,Boot,Footwear > Boots,Women's"
    report = bring(products=products, pairs=LINKS["pairs"] + "\nShoes,Shirts")

    assert (product("00123").category, product("00123").gender) == (shoes, "male")
    assert (product("B").category.path, product("B").gender) == ("Shoes > Boots", "female")
    assert not Category.objects.filter(name__in=["Tops", "Footwear"]).exists()
    assert refusals(report) == [(2, "a librarian removed this pair.")]


def test_a_picture_beside_the_file_is_kept_small_and_no_path_leaves_the_folder(bring, folder):
    (folder / "big.png").write_bytes(picture((1600, 800)))
    (folder.parent / "outside.png").write_bytes(picture())
    (folder / "link.png").symlink_to(folder.parent / "outside.png")
    (folder / "text.png").write_text("<svg/>")
    paths = ["big.png", "../outside.png", folder.parent / "outside.png", "link.png", "text.png"]

    report = bring(products="sku,title,image\n" + "\n".join(f"{n},Hat,{path}" for n, path in enumerate(paths)))

    assert Image.open(default_storage.open(product("0").picture)).size == (640, 320)
    assert (Product.objects.count(), Product.objects.exclude(picture="").count()) == (5, 1)
    doubts = report.files[0].outcomes.filter(outcome="in doubt")["detail"]
    assert [doubt.partition("” ")[2] for doubt in doubts] == ["is outside the file's folder."] * 3 + [
        "is not a picture."
    ]


def test_a_folders_other_files_are_passed_over(db, folder):
    for name, content in {"products.csv": PRODUCTS, "LICENSE.txt": "Use it, as you like.", "a.png": ""}.items():
        (folder / name).write_text(content)

    assert import_files([folder]).passed_over == ["LICENSE.txt", "a.png"]
    assert Product.objects.count() == 3
