from playwright.sync_api import expect

from apps.catalog.search import find_rows
from apps.recommend.engine import engine


def test_the_catalog_is_browsed_by_its_tree_and_searched(visit, boutique, accessible):
    boutique.change("Red Hat", picture="gone.webp", stock_share=0)
    boutique.change("Red Watch", category=None)
    page = visit("/products/", role="librarian")
    tree, titles = page.get_by_role("navigation", name="Categories"), page.locator(".card-title")
    expect(tree.get_by_role("link")).to_have_text(["All products", "Clothes16", "Extras15", "No category1"])
    accessible(page)

    tree.get_by_role("link", name="Extras").click()
    page.get_by_role("searchbox").fill("red")
    expect(titles).to_have_text(["Red Belt", "Red Bag", "Red Hat"])
    tree.get_by_role("link", name="Hat").click()
    expect(titles).to_have_text(["Red Hat"])
    expect(page.locator(".card .badge")).to_have_text("Sold out")
    expect(page.locator(".card .tile")).to_be_visible()  # in place of the picture that failed

    page.get_by_label("Availability").select_option("yes")
    expect(page.get_by_text("No product matches")).to_be_visible()


def test_a_product_is_found_by_a_variants_sku_and_wildcards_are_text(boutique):
    def found(text):
        shelf = engine().shelf
        return shelf.products["title"].gather(find_rows(shelf, text)).to_list()

    assert found("9001") == ["Black Shirt"]
    assert found("birch HAT") == ["Red Hat", "Green Hat"]
    assert not found("%") and not found("_ \0") and not found(".*")
