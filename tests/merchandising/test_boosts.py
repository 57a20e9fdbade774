import pytest
from playwright.sync_api import expect

from apps.core.edits import version
from apps.merchandising.models import Boost, Pin


def mean_place(titles, word):
    places = [place for place, title in enumerate(titles) if word in title]
    return sum(places) / len(places)


def test_a_boost_is_made_on_screen_and_two_editors_of_it_lose_nothing(visit, boutique, client_as, accessible):
    page = visit("/boosts/", role="merchandiser")
    page.get_by_role("button", name="New boost").click()
    page.get_by_label("Hide", exact=True).check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_contain_text("Give a category, a brand, a tag or a price")
    accessible(page)
    page.get_by_label("Tag", exact=True).fill("clearance")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="clearance")).to_contain_text("8")
    accessible(page)
    assert not [title for title in boutique.complements("Black Shirt") if "Green" in title]

    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Tag", exact=True).fill("")
    boost = Boost.objects.get()
    client_as("admin").post(f"/boosts/{boost.pk}/", {"effect": "bury", "tag": "clearance", "seen": version(boost)})
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_contain_text("Give a category")  # A slip must not hide the other's change.
    page.get_by_label("Tag", exact=True).fill("clearance")
    page.get_by_label("Brand", exact=True).fill("Birch")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text(
        "admin changed this while you had it open. It is now set to: Bury"
    )
    assert Boost.objects.get().effect == "bury"
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="clearance")).to_contain_text("Hide Products by Birch")

    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("No boosts yet")).to_be_visible()
    assert "Green Hat" in boutique.complements("Black Shirt")


@pytest.mark.parametrize(("effect", "sign"), [("boost", -1), ("bury", 1)])
def test_a_category_is_moved_up_or_down(boutique, client_as, effect, sign):
    before = mean_place(boutique.complements("Black Shirt"), "Belt")
    client_as("merchandiser").post("/boosts/new/", {"effect": effect, "category": boutique["Red Belt"].category_id})
    assert sign * (mean_place(boutique.complements("Black Shirt"), "Belt") - before) > 0


def test_a_price_is_relative_to_the_anchor(boutique, client_as):
    client_as("merchandiser").post("/boosts/new/", {"effect": "hide", "price_above": 3})
    assert {title.split()[1] for title in boutique.complements("Black Shirt")} == {"Trousers", "Coat"}
    assert "Red Watch" in boutique.complements("Black Coat")


def test_a_boost_that_has_ended_moves_nothing(boutique, client_as):
    client = client_as("merchandiser")
    client.post("/boosts/new/", {"effect": "hide", "brand": "Birch", "ends": "2020-03-01"})
    assert "Red Hat" in boutique.complements("Black Shirt")
    assert "Ended 1 Mar 2020" in client.get("/boosts/").text


def test_pins_and_hides_are_listed_searched_and_removed(visit, boutique, accessible):
    for anchor in ("Black Shirt", "Black Coat"):
        Pin.objects.create(anchor=boutique[anchor], product=boutique["Red Hat"], position=0)
    page = visit("/pins/", role="merchandiser")
    accessible(page)
    page.get_by_role("searchbox").fill("coat")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("button", name="Unpin").click()
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    assert Pin.objects.get().anchor.title == "Black Shirt"

    page.get_by_role("link", name="Hides").click()
    page.get_by_role("combobox").fill("red hat")
    page.get_by_role("option", name="Red Hat").click()
    expect(page.get_by_role("row", name="Red Hat")).to_contain_text("Everywhere")
    accessible(page)
    assert "Red Hat" not in boutique.complements("Black Shirt")
    page.get_by_role("button", name="Unhide").click()
    expect(page.get_by_text("No hides yet")).to_be_visible()
    assert boutique.complements("Black Shirt")[0] == "Red Hat"
