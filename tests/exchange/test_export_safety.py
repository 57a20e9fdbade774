"""An export cannot harm the shop, and does what its preview showed."""

import re
from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import F

from apps.core.changes import announce
from apps.core.errors import Refused
from apps.core.models import Topic
from apps.exchange.exporting import export
from apps.exchange.exports import plan
from apps.exchange.formats.shopify import COMPLEMENTS
from apps.exchange.models import Listing
from apps.exchange.storing.own_links import Update, pairs
from apps.exchange.views import exports as views
from apps.jobs import queue
from apps.jobs.models import Job
from apps.merchandising.models import Hide
from tests.exchange.samples import MAGENTO, SHOPIFY, pins, product, rows_of, text_of
from tests.exchange.test_commands import goeswith
from tests.exchange.test_exporting import applied
from tests.exchange.test_screens import work
from tests.tiny_shop import run_refresh

NAMES = ["teapot", "kettle", "mug", "tray", "spoon", "whisk"]
LINKS = {"shopify": COMPLEMENTS, "woocommerce": "Cross-sells", "magento": "related_skus"}


def shop(platform, names=NAMES):
    def row(name):
        title, kind = name.title(), f"{name.title()}s"
        return {
            "shopify": {"Handle": name, "Title": title, "Type": kind, "Option1 Name": "Size", "Option1 Value": "S"},
            "woocommerce": {"ID": str(sum(name.encode())), "Type": "simple", "SKU": name, "Name": title}
            | {"Categories": kind},
            "magento": {"sku": name, "store_view_code": "", "name": title, "categories": f"Root/{kind}"}
            | {"crosssell_skus": ""},
        }[platform] | {LINKS[platform]: ""}

    return list(map(row, names))


def without(column, rows):
    return [{name: cell for name, cell in row.items() if name != column} for row in rows]


def named(made):
    text = b"".join(content for name, content in made.files.items() if name != "changes.txt").decode()
    return {name for name in NAMES if name in text}


def new_links(made):
    return {change.sku: next(iter(change.new.values())) for change in made.changes}


def age():
    Listing.objects.update(confirmed=F("confirmed") - timedelta(hours=25))


@pytest.fixture
def start(bring, hasty, settings, tmp_path, monkeypatch):
    settings.HOME = tmp_path
    monkeypatch.setattr(queue, "nudge", lambda job: None)

    def import_and_refresh(rows):
        bring(shop=text_of(rows))
        run_refresh(quick=True)

    return import_and_refresh


@pytest.mark.parametrize("platform", LINKS)
def test_only_what_a_whole_export_of_the_last_day_had_is_named(start, bring, platform):
    rows = shop(platform)
    rows[1][LINKS[platform]] = "teapot"
    start(rows)
    rows = shop(platform)

    bring(first=text_of(rows[1:3]), second=text_of(rows[3:]))
    made = export(platform)
    assert {change.sku for change in made.changes} == set(NAMES[1:])
    assert "teapot" not in named(made)
    assert "did not confirm them: 1 (teapot)" in str(made)

    bring(few=text_of(rows[1:2]))
    with pytest.raises(Refused, match=r"lacked 4 of the products.*--partial-import"):
        export(platform)
    assert export(platform, answers=["partial-import"]).files == made.files

    age()
    with pytest.raises(Refused, match="Only 0 of the 5 products"):
        export(platform)
    bring(few=text_of(rows[1:2]))
    with pytest.raises(Refused, match="Only 1 of the 5 products"):
        export(platform, answers=["partial-import"])


def test_a_link_to_a_former_handle_is_written_with_the_present_one(start, bring):
    rows = [row | {"Variant SKU": row["Handle"].upper()} for row in shop("shopify")]
    start(rows)
    rows[0]["Handle"], rows[1][COMPLEMENTS] = "clay-pot", "teapot"
    bring(shop=text_of(rows))

    made = export("shopify")

    assert "teapot" not in named(made)
    assert rows_of(made.files["shopify_restore.csv"])[1][COMPLEMENTS] == "clay-pot"


def test_a_price_list_confirms_nothing_and_takes_away_only_what_it_contradicts(start, bring):
    start([*shop("shopify"), {"Handle": "whisk", "Option1 Value": "L"}])
    prices = "Handle,Title,Option1 Name,Option1 Value,Variant Price\n"

    bring(prices=prices + "whisk,Whisk,Size,L,5\nmug,Big Mug,Size,S,5\ntray,Tray,Size,XL,5")

    made = export("shopify")
    assert named(made) == set(NAMES) - {"mug", "tray"}
    assert [row["Option1 Value"] for row in rows_of(made.files["shopify.csv"]) if row["Handle"] == "whisk"] == [*"SL"]
    age()
    bring(prices=prices + "\n".join(f"{name},{name.title()},Size,S,5" for name in NAMES))
    with pytest.raises(Refused, match="Export all products with all columns"):
        export("shopify")


def test_a_product_is_left_alone_if_its_variants_or_its_own_links_may_be_incomplete(start, bring):
    rows = shop("shopify")
    rows[0][COMPLEMENTS] = "not-imported"
    start([*rows[:3], {"Handle": "", "Option1 Value": "L"}, *rows[3:]])
    assert set(new_links(export("shopify"))) == {"kettle", "spoon", "whisk"}

    rest = text_of([dict.fromkeys(rows[0], "") | {"Handle": "whisk", "Option1 Value": "L"}, rows[1]])
    bring(first=text_of(rows), second=rest)
    assert "whisk" not in named(export("shopify"))


def test_a_missing_column_of_links_is_asked_about_once(start, bring, tmp_path):
    rows = without(COMPLEMENTS, shop("shopify"))
    start(rows)
    command = "export", "--format", "shopify", tmp_path / "out"

    code = goeswith(*command, "--dry-run", "--no-own-links").stdout.split()[-1]
    refused = goeswith(*command)
    assert (refused.exit_code, "--no-own-links" in refused.stderr, (tmp_path / "out").exists()) == (1, True, False)
    assert "since the preview" in goeswith(*command, "--no-own-links", "--previewed", "other").stderr
    assert goeswith(*command, "--no-own-links", "--previewed", code).exit_code == 0
    bring(shop=text_of(rows))
    assert goeswith(*command).exit_code == 0

    bring(shop=text_of(shop("shopify")))
    bring(shop=text_of(rows))
    assert goeswith(*command).exit_code == 1


@pytest.mark.parametrize("platform", LINKS)
def test_links_set_by_hand_after_an_export_that_was_never_uploaded_are_restored(start, bring, platform):
    rows = shop(platform)
    start(rows)
    two = new_links(export(platform))["teapot"][:2]
    assert all(not any(change.before.values()) for change in export(platform, dry_run=True).changes)

    rows[0][LINKS[platform]] = ", ".join(two)
    bring(shop=text_of(rows))

    made = export(platform)
    restored = applied(platform, applied(platform, rows, made, restore=False), made, restore=True)
    assert re.findall(r"\w+", restored[0][LINKS[platform]]) == two
    assert pins() == [("teapot", sku) for sku in two]


@pytest.mark.parametrize("in_doubt", [False, True])
def test_an_earlier_export_that_is_uploaded_late_and_then_edited_is_still_ours(start, bring, in_doubt):
    rows = shop("woocommerce")
    start(rows)
    first = export("woocommerce")
    bring(shop=text_of(rows))
    ours = new_links(first)["teapot"]
    Hide.objects.create(product=product(ours[0]))
    announce(Topic.CURATION)
    later = new_links(export("woocommerce"))["teapot"]

    after = applied("woocommerce", rows, first, restore=False)
    by_hand = next(name for name in NAMES[1:] if name not in ours and (name in later) == in_doubt)
    after[0]["Cross-sells"] += f", {by_hand}"
    bring(shop=text_of(after))

    assert pins() == [("teapot", sku) for sku in ([ours[0], by_hand] if in_doubt else [by_hand])]


@pytest.mark.parametrize(("count", "ours"), [(4, False), (5, True)])
def test_one_long_list_is_ours_though_the_other_products_were_not_uploaded(count, ours):
    links = pairs({"complements": NAMES[:count]}, ["complements"])
    assert (Update(frozenset(), links, [links]).arrived(uploaded=False) == links) == ours


def test_files_are_not_made_if_an_import_ends_meanwhile(start, bring, monkeypatch):
    start(shop("shopify"))
    planning = plan.plan
    monkeypatch.setattr(plan, "plan", lambda *given: (planning(*given), bring(shop=text_of(shop("shopify"))))[0])
    with pytest.raises(Refused, match="An import ended"):
        export("shopify")


def test_shopify_gets_its_linked_options_back_and_no_new_link_to_a_back_ordered_product(start):
    stock = {"Variant Inventory Qty": "3", "Variant Inventory Policy": "continue"}
    rows = [row | stock for row in shop("shopify")]
    rows[0] |= {"Variant Inventory Qty": "0", "Option1 LinkedTo": "product.metafields.shopify.size"}
    rows[1][COMPLEMENTS] = "teapot"
    start(rows)

    made = export("shopify")

    assert [sku for sku, links in new_links(made).items() if "teapot" in links] == ["kettle"]
    assert rows_of(made.files["shopify.csv"])[0]["Option1 LinkedTo"] == "product.metafields.shopify.size"
    assert "1 (teapot). This is because they are on back order" in str(made)


@pytest.mark.parametrize("with_ids", [True, False])
def test_woocommerce_gets_two_cross_sells_and_no_sku_with_an_apostrophe(start, with_ids):
    rows = shop("woocommerce", ["-pot", *NAMES[1:]])
    start(rows if with_ids else without("ID", rows))

    written = rows_of(export("woocommerce").files["woocommerce.csv"])

    assert {len(row.pop("Cross-sells").split(", ")) for row in written} == {2}
    assert written == ([{"ID": row["ID"]} for row in rows] if with_ids else [{"SKU": name} for name in NAMES[1:]])


def test_google_is_given_only_ids_that_it_takes(start):
    items = [("pot 1.5", "pot"), ("pot-2", "pot"), ("mug:1", ""), ("tray_1", "")]
    start([{"id": id, "item_group_id": group, "title": id, "product_type": id[:3]} for id, group in items])

    written = {row["id"]: row["related_product"] for row in rows_of(export("google").files["google.tsv"], "\t")}

    assert (written["tray_1"], written["pot 1.5"]) == ("accessory:id:pot-2", "accessory:id:tray_1")


def test_the_preview_shows_magentos_cross_sells_and_warns_of_stock_sources(start, client_as):
    start(rows_of(MAGENTO))
    merchandiser = client_as("merchandiser")
    preview = merchandiser.post("/export/", {"format": "magento"}).url
    work()

    page = merchandiser.get(preview, {"q": "tee"}).text

    assert "Jacket" in page.partition("Cross-sells now")[2].partition("Cross-sells afterwards")[0]
    assert "Default Source" in page


def test_the_screen_shows_every_change_and_makes_only_what_it_showed(start, client_as, monkeypatch):
    start(without(COMPLEMENTS, shop("shopify")))
    monkeypatch.setattr(views, "PAGE", 4)
    merchandiser, yes = client_as("merchandiser"), {"answers": "no-own-links"}
    preview = merchandiser.post("/export/", {"format": "shopify"}).url
    work()
    pages = [merchandiser.get(preview, {"page": page}) for page in (1, 2)]
    assert [change["sku"] for page in pages for change in page.context["changes"]] == NAMES
    assert all(f">{name.title()}</a>" in pages[1].text for name in NAMES)
    merchandiser.post(preview)
    assert Job.objects.filter(kind="export").count() == 1

    Hide.objects.create(product=product("mug"))
    announce(Topic.CURATION)
    refused = merchandiser.post(preview, yes).url
    work()
    assert "changed since the preview" in merchandiser.get(refused).text
    assert not Listing.objects.exclude(sent={}).exists()

    preview = merchandiser.post("/export/", {"format": "shopify"}).url
    work()
    made = merchandiser.post(preview, yes).url
    work()
    assert "shopify_restore.csv" in merchandiser.get(made).text
    assert merchandiser.post(preview, yes).url == made


def test_an_export_from_before_the_upgrade_is_still_known_when_it_comes_back(start, bring):
    start(rows_of(SHOPIFY))
    own, after = pins(), applied("shopify", rows_of(SHOPIFY), export("shopify"), restore=False)
    loader = MigrationExecutor(connection).loader
    migration = next(each for key, each in loader.disk_migrations.items() if key[1].endswith("_exports"))
    state = loader.project_state(("exchange", migration.name), at_end=False)
    connection.check_constraints()
    with connection.schema_editor() as editor:
        migration.unapply(state.clone(), editor)
        migration.apply(state, editor)

    with pytest.raises(Refused, match="import those files together"):
        export("shopify")
    bring(shop=text_of(after))
    assert pins() == own
