"""The three people at work in a browser, on a real server with a real worker."""

from playwright.sync_api import expect

from tests.installations import PASSWORD, eventually
from tests.tiny_shop import write_shop


def test_a_rule_a_label_and_an_approval_reach_the_storefront(installation, page):
    installation.run("import", write_shop(installation.folder / "shop", orders=30))
    anchor = installation.python(
        "from apps.core import people; from apps.catalog.models import Product\n"
        "from apps.core.models import Shop; from apps.jobs.queue import enqueue\n"
        "Shop.objects.update_or_create(id=1, defaults={'daily_refresh': False}); enqueue('refresh', quick=True)\n"
        "for role in ('librarian', 'validator', 'merchandiser'):\n"
        f"    people.add(name=role, role=role, password={PASSWORD!r})\n"
        "print(Product.objects.get(sku='Alven-Tap').pk)"
    )
    key, server = installation.add_key(), installation.serve()

    def answer(call):
        return server.call(f"/api/v1/{call}", key=key, sku="Alven-Tap")[1]

    def skus(call):
        return [item["sku"] for item in answer(call)["items"]]

    eventually(lambda: answer("complements")["release"] == 1, seconds=240)
    assert "Alven-Towel" in skus("complements")

    server.sign_in(page, "librarian")
    page.goto(f"{server.url}/products/{anchor}/")
    expect(page.get_by_role("main")).to_contain_text("Alven towel")
    page.goto(f"{server.url}/rules/set/")
    page.locator("#side-a").get_by_label("Tap").check()
    page.locator("#side-b").get_by_label("Towel").check()
    expect(page.locator("#effect")).to_contain_text("Alven")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#toasts")).to_contain_text("never")
    page.goto(f"{server.url}/products/{anchor}/")
    expect(page.get_by_role("main")).to_contain_text("Alven mirror")
    expect(page.get_by_role("main")).not_to_contain_text("Alven towel")
    eventually(lambda: not any(sku.endswith("Towel") for sku in skus("complements")))
    assert answer("complements")["release"] == 1

    server.sign_in(page, "validator")
    page.goto(f"{server.url}/label/")
    page.locator("[data-pair]:visible").wait_for()
    page.keyboard.press("y")
    labels = "from apps.validation.models import Label; print(Label.objects.exclude(answer='').count())"
    eventually(lambda: installation.python(labels) == "1")

    server.sign_in(page, "merchandiser")
    assert skus("collection") == []
    page.goto(f"{server.url}/collections/{anchor}/")
    page.get_by_role("button", name="Approve").first.click()
    assert set(eventually(lambda: skus("collection"))) == {"Alven-Mirror", "Alven-Shelf"}
