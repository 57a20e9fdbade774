"""After an edit a process reads only what changed, and comes to the same as one that starts afresh."""

from dataclasses import asdict

import numpy as np

from apps.catalog import arranging, corrections
from apps.catalog.models import Gender
from apps.catalog.search import find_rows, of_brand, tagged
from apps.core.edits import revert, version
from apps.core.models import Edit, User
from apps.merchandising import decisions, hides, pins
from apps.merchandising.models import Collection
from apps.recommend.engine import engine, forget
from apps.review.flagging import flagged
from apps.rules import merging, pairs


def held():
    shop = engine()
    shelf, curation = shop.shelf, shop.curation
    by_anchor = curation.pins, curation.approved, curation.not_relevant, shop.rules.hidden_here
    return {
        "catalog": asdict(shop.rules.catalog),
        "tree": [shop.rules.tree.relations(node) for node in range(len(shelf.categories))],
        "decisions": [dict(each) for each in by_anchor],
        "flagged": flagged(shop),
        "hidden": shop.rules.hidden,
        "frames": [frame.rows() for frame in (shelf.products, shelf.categories, shop.collections.sort("anchor"))],
        "colors": corrections.colors_in_use(shelf).rows(),
        "found": [find_rows(shelf, "red"), of_brand(shelf, "birch"), tagged(shelf, "clearance")],
    }


def test_each_edit_and_its_undoing_leave_what_a_fresh_process_would_read(boutique):
    author = User.objects.create(username="ann", role="admin")
    shirt, hat, belt, bag = (boutique[f"Red {kind}"] for kind in ("Shirt", "Hat", "Belt", "Bag"))
    approved = Collection(anchor=shirt, state="approved", members=[hat.pk, belt.pk])
    edits = [
        lambda: pins.pin(author, shirt, hat),
        lambda: pins.pin(author, shirt, belt),
        lambda: pins.exchange(author, shirt, hat, belt),
        lambda: hides.hide(author, hat, bag),
        lambda: hides.hide(author, None, belt),
        lambda: decisions.decide(author, approved, seen="", summary="Approved"),
        lambda: hides.unhide(author, None, belt),
        lambda: hides.hide(author, shirt, hat),
        lambda: hides.unhide(author, shirt, hat),
        lambda: corrections.refile(author, {hat.pk: bag.category_id}, out_of=hat.category_id),
        lambda: corrections.settle_gender(author, [belt.pk], Gender.MALE),
        lambda: corrections.name_color(author, "navy", families=["black"], seen=""),
        lambda: pairs.set_pairs(author, {(shirt.category_id, belt.category_id): pairs.Ruling("never")}, seen=None),
        lambda: arranging.move(author, bag.category_id, parent=shirt.category, seen=version(bag.category)),
        lambda: merging.merge(author, belt.category_id, into=hat.category, seen=version(belt.category)),
    ]

    def check(change):
        held()
        skus = engine().shelf.rows_by_sku
        change()
        followed = held()
        assert engine().shelf.rows_by_sku is skus  # so the catalog was not read whole
        forget()
        np.testing.assert_equal(followed, held())

    for edit in edits:
        check(edit)
    for edit in list(Edit.objects.filter(author=author).order_by("-id")):
        check(lambda edit=edit: revert(edit, author))
    check(lambda: boutique.change("Navy Coat", title="Red Cape", brand="Birch", tags=["Clearance"], color="Pink"))


def test_a_decision_on_one_anchor_leaves_the_others_unread(boutique):
    author = User.objects.create(username="ann", role="admin")
    boutique.approve("Black Shirt", "Red Hat")
    [members] = engine().curation.approved.values()
    pins.pin(author, boutique["Red Shirt"], boutique["Red Hat"])
    assert next(iter(engine().curation.approved.values())) is members
