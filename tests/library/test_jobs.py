"""A librarian's jobs, in a browser. Each screen is checked for accessibility on the way."""

import pytest
from playwright.sync_api import expect

from apps.catalog.arranging import rename
from apps.catalog.models import Product, SupplierCollection
from apps.core.edits import version
from apps.core.models import Edit
from apps.recommend.engine import engine
from apps.rules.models import CategoryPair
from ml.rules import Block
from tests.rules.stocking import block, bring, category, products, rule

expect.set_options(timeout=20_000)
pytestmark = pytest.mark.django_db(transaction=True)


def follow(page, link):
    """The new page's scripts are deferred, so its buttons can be there before they work."""
    with page.expect_navigation():
        link.click()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def told(page, words):
    page.locator("#toasts", has_text=words).wait_for()
    page.wait_for_load_state()


def pick(page, label, words):
    page.get_by_role("combobox", name=label).fill(words)
    page.get_by_role("option").filter(has_text=words).first.click()


def test_two_lines_of_goods_are_parted_at_once_after_a_look_at_the_effect(boutique, visit, accessible):
    boutique.approve("Black Shirt", "Black Boots", "Black Trousers")
    page = visit("/rules/set/", role="librarian")
    page.get_by_label("Search the first side").fill("shirt")
    expect(page.locator("#side-a label")).to_have_count(1)
    page.locator("#side-a").get_by_label("Shirt").check()
    page.get_by_label("Search the second side").fill("> b")
    press(page, "Tick all that match")
    expect(page.locator("#effect")).to_contain_text("these 3 pairs")
    expect(page.locator(".stat", has_text="Approved collections").locator("strong")).to_have_text("1")
    expect(page.locator(".examples li").first).to_contain_text("Black Boots")
    assert "Black Boots" in boutique.complements("Black Shirt")
    accessible(page)
    page.get_by_label("Reason").fill("Sold apart")
    page.keyboard.press("Enter")
    press(page, "Save")
    told(page, "Set 3 category pairs to “never”")
    assert not {"Black Boots", "Red Bag", "Navy Belt"} & set(boutique.complements("Black Shirt"))
    assert boutique.collection("Black Shirt") == ["Black Trousers"]

    accessible(page)
    page.get_by_label("Search by category or reason").fill("boots")
    expect(page.locator("tbody tr")).to_have_count(1)
    press(page, "Remove")
    told(page, "Removed")
    assert boutique.collection("Black Shirt") == ["Black Boots", "Black Trousers"]


def test_ticking_all_that_match_passes_over_a_match_inside_a_word(visit):
    bring(products=products("Skis", "Ski Boots", "Sheepskins", "Snowboards"))
    page = visit("/rules/set/", role="librarian")
    page.get_by_label("Search the first side").fill("ski")
    press(page, "Tick all that match")
    expect(page.locator("#side-a :checked")).to_have_count(2)
    expect(page.locator("#side-a").get_by_label("Sheepskins")).not_to_be_checked()


def test_the_matrix_shows_what_is_inherited_and_takes_an_exception_with_an_attribute(visit, person, accessible):
    stock = products("Tools > Drills", "Tools > Saws", "Power > Batteries", "Power > Cords")
    bring(products=[row | {"Voltage": row["sku"][-1]} for row in stock])
    rule(person("librarian"), "Tools", "Power", "never")
    page = visit("/rules/matrix/", role="librarian")
    follow(page, page.get_by_role("rowheader", name="Tools").get_by_role("link"))
    follow(page, page.get_by_role("columnheader", name="Power").get_by_role("link"))
    expect(page.get_by_role("heading", name="Inherited from")).to_be_visible()
    accessible(page)
    follow(page, page.get_by_role("link", name="Drills × Batteries: never, inherited from Tools × Power"))
    page.get_by_role("radio", name="Goes with").check()
    page.get_by_label("Only where they have the same").select_option("Voltage")
    expect(page.locator("#effect")).to_contain_text("come back")
    press(page, "Save")
    expect(page.get_by_role("link", name="Drills × Batteries: goes with")).to_be_visible()
    assert [block("Drills 0", sku) for sku in ("Batteries 0", "Batteries 1")] == [Block.NONE, Block.ATTRIBUTE]


def test_suggestions_are_decided_by_key_and_a_file_of_pairs_comes_in(visit):
    bring(products=products("Kettles", "Urns", "Tea"))
    for other in ("Tea", "Urns"):
        CategoryPair.objects.create(a=category("Kettles"), b=category(other), origin="lookalike", state="suggested")
    page = visit("/", role="librarian")
    follow(page, page.get_by_role("link", name="Suggested rules"))
    page.keyboard.press("y")
    told(page, "Set Kettles × Urns")
    page.keyboard.press("x")
    told(page, "Removed Kettles × Tea")
    assert (block("Kettles 0", "Urns 0"), block("Kettles 0", "Tea 0")) == (Block.NEVER_PAIR, Block.NONE)
    press(page, "Import")
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"category_a,category_b\nTea,Urns\n"}
    page.get_by_label("A CSV file").set_input_files(file)
    press(page.get_by_role("dialog"), "Import")
    told(page, "Imported 1 category pair from mine.csv")
    assert block("Tea 0", "Urns 0") == Block.NEVER_PAIR


def test_the_tree_is_rearranged_and_a_step_reverted_from_the_history(visit, accessible):
    bring(products=products("Pants", "Trousers", "Hats"))
    page = visit("/categories/", role="librarian")
    accessible(page)
    press(page, "New category")
    page.get_by_role("textbox", name="Name").fill("Bottoms")
    press(page, "Add")
    told(page, "Added the category Bottoms")
    follow(page, page.get_by_role("link", name="Trousers"))
    press(page, "Move")
    pick(page, "Move inside", "Bottoms")
    press(page.get_by_role("dialog"), "Move")
    told(page, "Moved Trousers to Bottoms")
    page.get_by_label("Tick Model 0").check()
    pick(page, "Refile ticked under", "Hats")
    accessible(page)
    press(page, "Refile")
    told(page, "Filed Model 0 under Hats")
    page = visit(f"/categories/{category('Pants').pk}/", role="librarian")
    press(page, "Merge")
    pick(page, "Merge into", "Trousers")
    press(page.get_by_role("dialog"), "Merge")
    told(page, "Merged Pants into Bottoms > Trousers")
    expect(page.locator(".card")).to_have_count(5)

    page = visit("/history/", role="librarian")
    accessible(page)
    press(page.get_by_role("row", name="Merged Pants"), "Revert")
    told(page, "Undid: Merged")
    assert category("Pants").products.count() == 3
    follow(page, page.get_by_role("link", name="Moved Trousers"))
    expect(page.get_by_role("row", name="Path: Bottoms > Trousers")).to_contain_text("Path: Trousers")


def test_a_step_names_the_members_of_a_collection(db, client_as):
    bring(products=[{"sku": title, "title": title} for title in ("Belt", "Boots")])
    members = [Product.objects.get(sku=sku).pk for sku in ("Boots", "Belt")]
    rows = [["merchandising.collection", 1, None, {"members": members}]]
    edit = Edit.objects.create(summary="Started a collection", topics=[], role="merchandiser", rows=rows)
    assert "Boots; Belt" in client_as("merchandiser").get(f"/history/{edit.pk}/").text


def test_the_second_of_two_editors_is_told_and_loses_nothing(visit, person, accessible):
    bring(products=products("Pants", "Hats"))
    pants, hats = category("Pants"), category("Hats")
    page = visit(f"/categories/{pants.pk}/", role="librarian")
    press(page, "Rename")
    page.get_by_role("textbox", name="Name").fill("Trousers")
    rename(person("admin"), pants.pk, name="Slacks", seen=version(pants))
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("It is now Slacks")
    expect(page.get_by_role("textbox", name="Name")).to_have_value("Trousers")
    accessible(page)
    press(page.get_by_role("dialog"), "Rename")
    told(page, "Renamed Slacks to Trousers")

    page = visit(f"/rules/set/?a={pants.pk}&b={hats.pk}", role="librarian")
    page.get_by_label("Reason").fill("Mine")
    rule(person("admin"), "Trousers", "Hats", "goes with", "Theirs")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Theirs")
    press(page, "Save")
    told(page, "to “never”")
    assert CategoryPair.objects.get().reason == "Mine"


def test_the_queues_of_categories_and_genders_are_worked_off(visit, accessible):
    strays = [{"sku": title, "title": title, "category": ""} for title in ("Chelsea Boot", "Straw Hat")]
    bring(products=products("Boots", "Hats") + strays)
    Product.objects.filter(sku="Hats 0").update(gender="male", gender_doubt="male by its category, female by its tags")
    page = visit("/categories/uncategorised/", role="librarian")
    accessible(page)
    page.get_by_label("Tick all").check()
    press(page, "File ticked as suggested")
    told(page, "Filed 2 products")
    assert [Product.objects.get(sku=row["sku"]).category.name for row in strays] == ["Boots", "Hats"]
    page = visit("/categories/genders/", role="librarian")
    accessible(page)
    page.keyboard.press("w")
    expect(page.get_by_text("No gender is in doubt")).to_be_visible()
    bring(products=[{"sku": "Hats 0", "title": "Model 0", "gender": "male"}])
    assert Product.objects.get(sku="Hats 0").gender == "female"


def test_a_colour_is_given_a_family_and_collections_keep_to_it(visit, accessible):
    colors = {"Taps 0": "Brushed Nickel", "Hooks 0": "Moonstone", "Hooks 1": "Brass"}
    bring(products=[row | {"color": colors.get(row["sku"], "")} for row in products("Bath > Taps", "Bath > Hooks")])
    page = visit("/constraints/", role="librarian")
    accessible(page)
    press(page, "Edit Bath")
    page.get_by_label("All share a colour family").select_option("Yes")
    press(page, "Save")
    told(page, "Changed the constraints")
    page = visit("/colors/?show=unknown", role="librarian")
    accessible(page)
    press(page, "Edit moonstone")
    page.get_by_label("Nickel").check()
    press(page, "Save")
    told(page, "in nickel")
    shop = engine()
    fits = shop.rules.fits_collection(shop.shelf.find("Taps 0"), shop.shelf.known(["Hooks 0", "Hooks 1"]))
    assert fits.tolist() == [True, False]


def test_a_supplier_collection_that_breaks_a_rule_is_found_and_mended(visit, accessible):
    members = {"Good": ["Taps 0", "Hooks 0"], "Odd": ["Taps 1", "Taps 2"]}
    rows = [{"collection": name, "sku": sku} for name, skus in members.items() for sku in skus]
    bring(products=products("Taps", "Hooks"), collections=rows)
    page = visit("/supplier-collections/", role="librarian")
    accessible(page)
    page.get_by_label("Only those that break a rule").check()
    expect(page.locator("tbody tr")).to_have_count(1)
    follow(page, page.get_by_role("link", name="Odd"))
    expect(page.get_by_text("It is in the same category.")).to_be_visible()
    accessible(page)
    press(page, "Take out Model 2")
    told(page, "Took Model 2 out")
    pick(page, "Add a product", "Hooks 1")
    told(page, "Added Model 1")
    expect(page.get_by_text("keep apart")).to_have_count(0)
    skus = SupplierCollection.objects.get(name="Odd").members.values_list("product__sku", flat=True)
    assert set(skus) == {"Taps 1", "Hooks 1"}
