"""What a shop or its people wrote stays text on every page and in every header."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat
from django.urls import get_resolver

from apps.api import keys
from apps.catalog.models import Category, Product, Variant
from apps.core.changes import announce
from apps.core.models import Edit, Shop
from apps.exchange.models import Upload
from apps.jobs.running import run_waiting
from apps.merchandising import hides, pins
from apps.merchandising.models import Boost
from apps.releases.models import Release
from apps.rules.pairs import Ruling, across, set_pairs
from tests.project.test_routes import routes

MARKUP = "\"'><x-evil>"


def mark(model, *columns):
    model.objects.update(**{column: Concat(F(column), Value(MARKUP), output_field=TextField()) for column in columns})


def test_no_page_takes_a_shops_text_for_markup(boutique, client_as, person):
    mark(Product, "title", "brand", "color", "description")
    mark(Category, "name", "path")
    mark(Variant, "sku", "size")
    Product.objects.update(tags=[MARKUP], attributes={MARKUP: MARKUP}, image="javascript:1", url="javascript:1")
    Shop.objects.update_or_create(id=1, defaults={"name": MARKUP, "currency": "<x-e"})
    announce("catalog")
    admin, (shirt, hat, bag) = person("admin"), (Product.objects.get(sku=sku) for sku in ("SHIRT-0", "HAT-0", "BAG-0"))
    boutique.approve("Black Shirt", "Red Coat", name=MARKUP)
    pins.pin(admin, shirt, hat)
    hides.hide(admin, shirt, bag)
    Boost.objects.create(effect="boost", tag=MARKUP)
    set_pairs(admin, dict.fromkeys(across([hat.category_id], [bag.category_id]), Ruling("never", MARKUP)), seen=None)
    keys.add(name=MARKUP)

    client, shown = client_as("admin"), set()
    ids = {shirt.pk, shirt.category_id, *(model.objects.latest("id").pk for model in (Boost, Edit, Release))}
    for name, path in routes(get_resolver().url_patterns):
        for url in {path.replace("/0/", f"/{pk}/") for pk in ids}:
            for query in ({}, {"q": MARKUP}):
                page = client.get(url, query)
                if page.status_code == 200 and page["Content-Type"].startswith("text/html"):
                    assert "<x-e" not in page.text and '="javascript:' not in page.text, url
                    shown |= {name} if "Shirt&quot;&#x27;&gt;&lt;x-evil" in page.text else set()
    assert shown >= {"products", "product", "look", "categories", "pins", "hides", "history", "product-options"}


def test_a_files_name_stays_inside_its_header_and_its_cells_do_not_run(db, client_as):
    admin, name = client_as("admin"), "a;b=靴 <x>.csv"
    page = admin.post("/import/uploads/", {"files": SimpleUploadedFile(name, b"sku,title\nA,Hat\n,=1+1")}).url
    run_waiting(Upload.objects.get().job_id)

    download = admin.get(f"{page}refused/0/")

    assert download["Content-Disposition"] == "attachment; filename*=utf-8''a%3Bb%3D%E9%9D%B4%20%3Cx%3E_refused.csv"
    assert b"'=1+1" in download.getvalue()
