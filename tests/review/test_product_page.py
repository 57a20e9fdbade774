from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from apps.core.changes import announce
from apps.merchandising.models import Hide
from apps.rules.models import CategoryPair


def listed(page):
    return page.locator("#complements .card-title")


def pick(page, label, words):
    page.get_by_role("combobox", name=label).fill(words)
    page.get_by_role("option", name=words).click()


def tool(page, title, name):
    page.get_by_role("listitem", name=title).get_by_role("button", name=name, exact=True).click()


def test_pins_and_hides_hold_on_the_page_and_in_the_api(visit, boutique, accessible):
    page = visit(f"/products/{boutique['Black Shirt'].pk}/", role="merchandiser")
    expect(listed(page)).to_have_text(boutique.complements("Black Shirt")[:20])
    first, _, third = boutique.complements("Black Shirt")[:3]

    tool(page, third, "Pin")
    expect(listed(page).first).to_have_text(third)
    pick(page, "Pin a product", "Green Watch")
    expect(page.locator(".toast").last).to_contain_text("Pinned Green Watch")
    expect(page.get_by_role("combobox", name="Pin a product")).not_to_be_focused()
    tool(page, "Green Watch", "Move it earlier")
    expect(listed(page).first).to_have_text("Green Watch")
    tool(page, first, "Hide")
    expect(page.get_by_role("row", name=first)).to_contain_text("Hidden here")
    assert boutique.complements("Black Shirt")[:2] == ["Green Watch", third]
    assert first not in boutique.complements("Black Shirt")
    assert first in boutique.complements("Navy Shirt")

    page.get_by_role("listitem", name="Green Watch").get_by_role("button", name="set dates").click()
    page.get_by_label("First day").fill(str(timezone.localdate() + timedelta(days=3)))
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="Green Watch")).to_contain_text("Pin is off From")
    assert boutique.complements("Black Shirt")[0] == third
    accessible(page)

    page.get_by_role("button", name="Hide everywhere").click()
    expect(page.get_by_role("button", name="Stop hiding")).to_be_visible()
    assert "Black Shirt" not in boutique.complements("Black Coat")
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("region", name="Collection")).to_contain_text("Approved")
    assert len(boutique.collection("Black Shirt")) == 5


def test_why_not_a_shoppers_preview_and_strategies_side_by_side(visit, boutique, accessible):
    page = visit(f"/products/{boutique['Black Shirt'].pk}/", role="librarian")
    first, second = boutique.complements("Black Shirt")[:2]
    pick(page, "Why not this one?", "Red Shirt")
    expect(page.locator("#verdict")).to_contain_text("It is in the same category.")
    pick(page, "Why not this one?", second)
    expect(page.locator("#verdict")).to_contain_text("It is number 2")

    page.get_by_text("Preview as a shopper").click()
    pick(page, "Has bought", first)
    expect(page.get_by_role("heading", name="Complements for this shopper")).to_be_visible()
    pick(page, "Has viewed", "Red Bag")
    expect(page.get_by_role("link", name="Take out")).to_have_count(2)
    assert first not in listed(page).all_inner_texts()
    pick(page, "Why not this one?", first)
    expect(page.locator("#verdict")).to_contain_text("This shopper has bought it.")

    page.get_by_role("link", name="Compare strategies").click()
    for strategy in ("blend", "best-sellers"):
        expect(page.get_by_role("region", name=strategy).locator(".card")).to_have_count(6)
        expect(page.get_by_role("region", name=strategy)).not_to_contain_text(first)
    expect(page.get_by_text("siamese cannot answer for this shop")).to_be_visible()
    accessible(page)


def test_a_pin_never_beats_a_rule_and_the_page_says_why(boutique, client_as):
    client, shirt, hat = client_as("merchandiser"), boutique["Black Shirt"], boutique["Red Hat"]
    client.post("/curate/pin/", {"anchor": shirt.pk, "product": hat.pk})
    CategoryPair.objects.create(a=shirt.category.parent, b=hat.category)
    announce("rules")

    page = client.get(f"/products/{shirt.pk}/")

    [idle] = page.context["idle_pins"]
    assert (idle.product, idle.reason) == (hat, "A rule says that “Clothes” never goes with “Extras > Hat”.")
    assert "Red Hat" not in boutique.complements("Black Shirt")


def test_a_merchandiser_overrules_the_validators_for_good(boutique, client_as):
    shirt, hat = boutique["Black Shirt"], boutique["Red Hat"]
    Hide.objects.create(anchor=shirt, product=hat, origin="validators")
    announce("curation")
    assert "Red Hat" not in boutique.complements("Black Shirt")

    client_as("merchandiser").post("/curate/unhide/", {"anchor": shirt.pk, "product": hat.pk})

    assert "Red Hat" in boutique.complements("Black Shirt")
    assert Hide.objects.get().overruled


def test_a_product_newer_than_the_release_has_a_list_and_a_proposal(boutique, client_as):
    old = boutique["Black Shirt"]
    new = type(old).objects.create(sku="NEW", title="Black Linen Shirt", category=old.category)
    announce("catalog")

    page = client_as("merchandiser").get(f"/products/{new.pk}/", {"viewed": ["x", "9" * 30, ""], "why": "0"})

    assert len(page.context["entries"]) == 20
    assert len(page.context["look"].members) == 5
