import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from apps.activity.models import Event
from apps.catalog.models import Product
from apps.exchange import limits
from apps.exchange.models import Upload
from apps.jobs import queue
from apps.jobs.models import Job
from apps.jobs.running import run_here, run_waiting
from tests.exchange.samples import ORDERS, PRODUCTS, SHOPIFY, picture, product, rows_of


@pytest.fixture(autouse=True)
def no_broker(monkeypatch):
    monkeypatch.setattr(queue, "nudge", lambda job: None)


def work(*more):
    for job in Job.objects.filter(state="waiting", kind__in=["preview-upload", "import-upload", "export", *more]):
        run_waiting(job.pk)


@pytest.fixture
def admin(db, client_as):
    return client_as("admin")


@pytest.fixture
def drop(admin):
    """Uploads files, and returns the URL of their preview."""

    def upload(**files):
        sent = [
            SimpleUploadedFile(name.replace("_", "."), text if isinstance(text, bytes) else text.encode())
            for name, text in files.items()
        ]
        url = admin.post("/import/uploads/", {"files": sent}).url
        work()
        return url

    return upload


def test_an_admin_drops_files_sees_what_would_change_and_imports_them(visit, folder, tmp_path):
    (folder / "products_export.csv").write_text(SHOPIFY)
    (folder / "orders_export.csv").write_text(ORDERS)
    page = visit("/import/", role="admin")

    page.get_by_label("Choose files").set_input_files(sorted(folder.iterdir()))
    page.get_by_text("Waiting for the worker").wait_for()
    work()
    page.get_by_text("is called “Retired Scarf”").wait_for()
    assert not Product.objects.exists()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the refused rows").click()
    assert [row["refused_row"] for row in rows_of(download.value.path().read_bytes())] == ["7", ""]

    page.get_by_role("button", name="Import and refresh").click()
    page.get_by_text("Waiting for the worker").wait_for()
    work()
    page.get_by_role("heading", name="Imported").wait_for()
    assert (Product.objects.count(), Event.objects.count()) == (8, 4)
    assert set(Job.objects.filter(state="waiting").values_list("kind", flat=True)) == {"refresh", "fetch-pictures"}
    kept = b"".join(path.read_bytes() for path in (tmp_path / "exchange").rglob("*") if path.is_file())
    assert b"Retired Scarf" in kept
    assert b"example.com" not in kept and b"Cy Ek" not in kept


def test_delisting_much_of_the_catalog_asks_first(admin, drop, bring):
    bring(products=PRODUCTS)
    url = drop(few_csv="sku,title,image\n00123,Shirt,shirt.png", shirt_png=picture())
    assert "That is much of the catalog" in admin.get(url).text

    admin.post(f"{url}decide/", {"delist": "on"})
    work()
    assert not Product.objects.filter(delisted=True).exists()

    admin.post(f"{url}decide/", {"delist": "on", "sure": "on"})
    work()
    assert list(Product.objects.filter(delisted=False)) == [product("00123")]
    assert product("00123").picture


def test_no_more_is_delisted_than_the_preview_showed(admin, drop, bring):
    bring(products=PRODUCTS)
    url = drop(few_csv="sku,title\n00123,Shirt")
    bring(products="sku,title\nNEW,Cap")

    admin.post(f"{url}decide/", {"delist": "on", "sure": "on"})
    work()

    assert "The catalog has changed since the preview" in admin.get(url).text
    assert not Product.objects.filter(delisted=True).exists()


def test_a_table_of_the_shops_own_is_matched_once(admin, drop, bring):
    bring(products=PRODUCTS)
    sales = "Invoice,Date,Customer ID,Item\n17,2025-10-07,c-1,00123\n"
    url = drop(sales_csv=sales)
    form = admin.get(url).context["form"]
    assert form.initial == {"time": "date", "shopper": "customer_id", "sku": "item", "order": "invoice"}

    admin.post(url, form.initial | {"type": "=purchase"})
    work()

    assert "What would change" in admin.get(url).text
    bring(next_month=sales.replace("10-07", "11-07"))
    assert Event.objects.get().purchase


def test_a_fault_is_shown_as_text_and_discarding_deletes_the_files(admin, drop, tmp_path):
    url = drop(products_csv="sku,title,price\nA,Hat,<b>ask</b>")
    assert "products.csv, row 2: “&lt;b&gt;ask&lt;/b&gt;” is not a price." in admin.get(url).text

    admin.post(f"{url}decide/", {"discard": ""})

    assert not Upload.objects.exists()
    assert list((tmp_path / "exchange/uploads").iterdir()) == []


def test_an_upload_needs_an_admin_a_token_and_a_size_within_the_limit(admin, client_as, person, monkeypatch):
    def send(client):
        return client.post("/import/uploads/", {"files": SimpleUploadedFile("a.csv", PRODUCTS.encode())}, follow=True)

    forged = Client(enforce_csrf_checks=True)
    forged.force_login(person("admin"))
    assert (send(client_as("merchandiser")).status_code, send(forged).status_code) == (403, 403)
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    assert "One upload may hold" in send(admin).text
    assert not Upload.objects.exists()


def test_a_merchandiser_previews_an_export_and_downloads_it(bring, client_as):
    bring(shop=SHOPIFY)
    run_here("refresh", quick=True)
    merchandiser = client_as("merchandiser")

    preview = merchandiser.post("/export/", {"format": "shopify", "preview": ""}).url
    work()
    made = merchandiser.post(preview).url
    work()

    assert "Oxford in Blue" in merchandiser.get(preview).text
    assert made in merchandiser.get("/export/").text
    archive = zipfile.ZipFile(io.BytesIO(merchandiser.get(f"{made}download/").getvalue()))
    assert archive.namelist() == ["shopify.csv", "shopify_restore.csv", "changes.txt"]
