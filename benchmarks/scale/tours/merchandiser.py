from apps.catalog.models import Product
from apps.core.edits import version
from apps.core.models import Edit
from apps.experiments.models import Experiment
from apps.merchandising.models import Boost, Collection, Hide, Pin
from apps.recommend.engine import engine
from apps.review.board import Board, Status
from apps.review.queue import Queue
from benchmarks.scale.visitor import Visitor, at

LATE = 10**6  # the last page


def tour(person: Visitor) -> None:
    board = Board(shop := engine())
    anchors = Queue(board).anchors
    waiting = shop.shelf.ids[anchors[board.undecided[anchors]]].tolist()
    anchor, other = (Product.objects.get(pk=pk) for pk in waiting[:2])
    person.see("Home", at("home"))
    _browse(person, anchor, other)
    _queue(person, anchor)
    _look(person, anchor)
    _curate(person, anchor, other)
    _sales(person)


def _browse(person: Visitor, anchor: Product, other: Product) -> None:
    person.see("Products", at("products"))
    person.see("Products, last page", at("products"), page=LATE)
    person.see("Products, one letter searched", at("products"), q="e", page=LATE)
    person.see(
        "Products, searched in a category", at("products"), q=anchor.brand, category=anchor.category_id, sale="yes"
    )
    person.see("Products, a SKU searched", at("products"), q=anchor.sku)
    person.see("Product picker", at("product-options"), q="bl")
    person.see("Category picker", at("category-options"), q="s")
    person.see("Product", at("product", anchor.pk))
    person.see("Product, why not", at("product", anchor.pk), why=other.pk, viewed=other.pk)
    person.see("Product, strategies compared", at("compare-strategies", anchor.pk))


def _queue(person: Visitor, anchor: Product) -> None:
    for status in Status:
        person.see(f"Collections, {status.label.lower()}", at("collections"), status=status)
    person.see("Collections, last page", at("collections"), page=LATE)
    person.see("Collections, searched", at("collections"), q="e", confidence="medium")
    for what, query in (("a category", f"?category={anchor.category_id}"), ("everything", "")):
        person.see(f"Approve {what}: the form", at("approve-all") + query)
        person.here = at("collections")
        person.do(
            f"Approve {what}", at("approve-all") + query, count=person.field("count"), release=person.field("release")
        )
        if query:
            person.undo(f"approve {what}")
    bulk = Edit.objects.filter(summary__endswith="at once").only("id").earliest("id")
    person.see("History, a step of thousands", at("history-step", bulk.pk))
    person.do("Undo: a step of thousands", at("undo", bulk.pk))


def _look(person: Visitor, anchor: Product) -> None:
    queue = f"?status={Status.WAITING}"

    def step(name: str, /, **form: object) -> None:
        person.do(f"Collection, {name}", at("collection-step", name) + queue, shown=person.field("shown"), **form)

    person.see("Collection", at("look", anchor.pk) + queue)
    step("describe", name="Weekend")
    member, shown = Collection.objects.get(pk=anchor.pk).members[0], person.field("shown")
    step("move", member=member, step=1)
    step("remove", member=member)
    step("place", product=member)
    step("remove", member=member)
    step("fill")
    step("approve")
    step("reject", reason="Out of season")
    person.undo("reject")
    person.see("Collection, alternatives", at("alternatives"), shown=shown, member=member)
    person.see("Collection, approved", at("look", anchor.pk))
    for name in ("accept_stand_ins", "take_suggestion", "dismiss_suggestion", "insist"):
        person.do(f"Collection, {name}", at("collection-step", name), shown=person.field("shown"))
    person.do("Collection, reopen", at("reopen-collection"), shown=person.field("shown"))
    person.do("Collection, start", at("start-collection"), anchor=anchor.pk)
    person.undo("start a collection")


def _curate(person: Visitor, anchor: Product, other: Product) -> None:
    pair, third = {"anchor": anchor.pk, "product": other.pk}, Product.objects.latest("id").pk
    person.see("Product", at("product", anchor.pk))
    person.do("Pin", at("curate", "pin"), **pair)
    person.do("Pin", at("curate", "pin"), anchor=anchor.pk, product=third)
    person.do("Reorder pins", at("curate", "exchange"), **pair, other=third)
    person.do("Unpin", at("curate", "unpin"), **pair)
    person.do("Hide", at("curate", "hide"), **pair)
    person.do("Unhide", at("curate", "unhide"), **pair)
    person.do("Hide everywhere", at("curate", "hide"), product=other.pk)
    person.undo("hide everywhere")
    for name, model in (("pin", Pin), ("hide", Hide)):
        person.see(f"List of {name}s, searched", at(f"{name}s"), q="e")
        person.see(f"List of {name}s, last page", at(f"{name}s"), page=LATE)
        person.submit(f"Dates of a {name}", at(f"{name}-dates", model.objects.latest("id").pk), starts="2020-01-01")
    person.see("Boosts", at("boosts"))
    person.submit("New boost", at("new-boost"), effect="bury", tag="denim")
    person.submit("Change a boost", at("boost", Boost.objects.latest("id").pk), effect="hide", brand=anchor.brand)
    boost = Boost.objects.latest("id")
    person.do("Remove a boost", at("remove-boost", boost.pk), seen=version(boost))


def _sales(person: Visitor) -> None:
    person.see("Clicks and orders", at("sales"))
    person.see("Clicks and orders, 90 days", at("sales"), days=90, by="strategy")
    person.see("Clicks and orders, a year", at("sales"), days=364)
    person.see("A/B tests", at("ab-tests"))
    person.see("A/B test", at("ab-test", Experiment.objects.earliest("starts").pk))
    person.submit("Start an A/B test", at("new-ab-test"), control="blend", challenger="best-sellers", weeks=2)
    person.do("Stop an A/B test", at("stop-ab-test", Experiment.objects.latest("starts").pk))
