from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from apps.core.changes import announce
from apps.core.models import Edit, Shop
from apps.core.views import undoing
from apps.jobs.models import Job
from apps.jobs.running import run_waiting
from apps.merchandising.models import Collection, Hide
from apps.recommend.engine import engine
from apps.review.views import queue
from apps.rules.models import CategoryPair, CollectionConstraints


@pytest.fixture
def listed(boutique, client_as):
    def anchors(**filters):
        looks = client_as("merchandiser").get("/collections/", filters).context["looks"]
        return [look.anchor.product.title for look in looks]

    return anchors


def test_the_queue_has_the_best_sellers_first_and_follows_its_filters(boutique, listed):
    confidence = np.full(32, 0.9, np.float32)
    confidence[[1, 2]] = 0.7, 0.2
    boutique.publish(confidence=confidence)
    boutique.change("Black Trousers", delisted=True)

    assert listed()[:3] == ["Black Shirt", "Black Coat", "Black Boots"]
    assert listed(confidence="medium") == ["Navy Shirt"]
    assert listed(confidence="low") == ["Red Shirt"]
    assert listed(q="hat", brand="Birch") == ["Red Hat", "Green Hat"]
    assert listed(q="nothing like it") == listed(status="approved") == []


def test_no_release_changes_an_approved_collection_or_brings_back_a_rejected_one(boutique, editor, listed):
    shirt = editor("Black Shirt")
    shirt.step("approve")
    editor("Black Coat").step("reject", reason="Not now")

    boutique.publish(proposals=np.roll(engine().digest.proposals, 1, axis=0), confidence=np.full(32, 2, np.float32))

    assert boutique.collection("Black Shirt") == shirt.members
    assert boutique.collection("Black Coat") == []
    assert not {"Black Shirt", "Black Coat"} & set(listed())
    assert "Black Coat" not in listed(status="suggested")


def test_what_is_approved_is_what_was_on_screen(boutique, editor):
    shirt = editor("Black Shirt")
    seen = shirt.members
    boutique.publish(proposals=np.roll(engine().digest.proposals, 5, axis=0))
    assert editor("Black Shirt").members != seen

    shirt.step("approve")

    assert boutique.collection("Black Shirt") == seen


def test_a_proposal_that_is_only_different_or_only_surer_is_not_suggested(boutique, editor, listed):
    boutique.publish(confidence=np.full(32, 0.5, np.float32))
    editor("Black Shirt").step("approve")
    boutique.approve("Black Coat", "Red Hat", confidence=0.85)

    boutique.publish(confidence=np.full(32, 0.9, np.float32))

    assert listed(status="suggested") == []


def test_a_proposal_follows_the_rules_and_labels_that_came_after_its_release(boutique, editor):
    sold_out, irrelevant, *rest = editor("Black Shirt").members
    boutique.change(sold_out, stock_share=0)
    Hide.objects.create(anchor=boutique["Black Shirt"], product=boutique[irrelevant], origin="validators")
    announce("curation")

    members = editor("Black Shirt").members

    assert members[:3] == rest
    assert len(set(members) - {sold_out, irrelevant}) == 5


def test_a_member_drops_out_until_it_can_return(boutique, editor, listed):
    boutique.approve("Black Shirt", "Red Coat", "Red Hat")
    pair = CategoryPair.objects.create(a=boutique["Red Coat"].category, b=boutique["Red Hat"].category)
    announce("rules")
    assert boutique.collection("Black Shirt") == ["Red Coat"]
    assert listed(status="flagged") == ["Black Shirt"]
    assert "It clashes with Red Coat. A rule says" in editor("Black Shirt").page.text

    pair.delete()
    announce("rules")
    assert boutique.collection("Black Shirt") == ["Red Coat", "Red Hat"]
    assert listed(status="flagged") == []


def test_a_setting_lets_stand_ins_in_until_the_member_is_back(boutique):
    boutique.approve("Black Shirt", "Red Coat", "Red Hat")
    boutique.change("Red Coat", stock_share=0)
    assert boutique.collection("Black Shirt") == ["Red Hat"]

    Shop.objects.update_or_create(id=1, defaults={"stand_ins_unasked": True})
    announce("access")
    assert boutique.collection("Black Shirt") == ["Black Coat", "Red Hat"]
    assert boutique.complements("Black Shirt")[:2] == ["Black Coat", "Red Hat"]

    boutique.change("Red Coat", stock_share=1)
    assert boutique.collection("Black Shirt") == ["Red Coat", "Red Hat"]


def test_a_collection_is_served_from_its_first_day_to_its_last(boutique, editor):
    boutique.approve("Black Shirt", "Red Coat")
    shirt, today, day = editor("Black Shirt"), timezone.localdate(), timedelta(days=1)

    shirt.step("describe", starts=today + day)
    assert boutique.collection("Black Shirt") == []
    shirt.step("describe", starts=today, ends=today)
    assert boutique.collection("Black Shirt") == ["Red Coat"]
    assert "before the first" in shirt.step("describe", starts=today, ends=today - day)
    shirt.step("describe", ends=today - day)
    assert boutique.collection("Black Shirt") == []


def test_a_step_that_would_break_a_collection_is_refused_with_the_cause(boutique, editor):
    boutique.approve("Black Shirt", "Black Coat")
    CollectionConstraints.objects.create(root=boutique["Black Shirt"].category.parent, size=2, same_color=True)
    announce("rules")
    shirt = editor("Black Shirt")

    assert "needs a product" in shirt.step("remove", member=boutique["Black Coat"].pk)
    assert "keep to the anchor’s colour" in shirt.step("place", product=boutique["Red Hat"].pk)
    assert "already" in shirt.step("place", product=boutique["Black Coat"].pk)
    assert "Added" in shirt.step("place", product=boutique["Black Hat"].pk)
    assert "room for 2" in shirt.step("place", product=boutique["Black Bag"].pk)
    assert "Reason: This field is required" in shirt.step("reject")
    assert boutique.collection("Black Shirt") == ["Black Coat", "Black Hat"]


def test_going_back_to_the_proposal_puts_the_anchor_in_the_queue_again(boutique, editor, listed):
    shirt = editor("Black Shirt")
    shirt.step("reject", reason="No")
    shirt.client.post("/collections/reopen/", {"shown": shirt.page.context["shown"]})
    assert listed()[0] == "Black Shirt"


def test_approving_all_is_refused_if_the_proposals_changed_after_the_count(boutique, client_as):
    client = client_as("merchandiser")
    counted = client.get("/collections/approve-all/").context
    boutique.publish()

    client.post("/collections/approve-all/", {"count": counted["count"], "release": counted["release"].id})

    assert not Collection.objects.exists()


def test_a_job_approves_many_as_one_step_and_keeps_a_decision_made_meanwhile(boutique, client_as, editor, monkeypatch):
    monkeypatch.setattr(queue, "WHILE_WAITING", 10)
    client_as("merchandiser").post("/collections/approve-all/", {"count": 32, "release": engine().release.id})
    editor("Red Hat", role="admin").step("reject", reason="No")

    run_waiting(Job.objects.get(kind="approve").pk)

    assert Collection.objects.filter(state="approved").count() == 31
    assert Collection.objects.get(anchor=boutique["Red Hat"]).state == "rejected"
    assert len(Edit.objects.get(author__username="merchandiser").rows) == 31


def test_a_large_step_is_shown_in_a_few_queries_and_undone_by_a_job(
    boutique, client_as, monkeypatch, django_assert_max_num_queries
):
    monkeypatch.setattr(undoing, "WHILE_WAITING", 10)
    client = client_as("merchandiser")
    client.post("/collections/approve-all/", {"count": 32, "release": engine().release.id})
    step = Edit.objects.latest("id").pk
    with django_assert_max_num_queries(10):
        page = client.get(f"/history/{step}/")
    assert "Black Shirt" in page.text and page.context["more"] == 2

    client.post(f"/edits/{step}/undo/")
    assert Collection.objects.count() == 32
    run_waiting(Job.objects.get(kind="undo").pk)
    assert not Collection.objects.exists() and not engine().curation.approved


def test_only_merchandisers_decide(boutique, client_as, editor):
    shown = editor("Black Shirt").page.context["shown"]
    pair = {"anchor": boutique["Red Hat"].pk, "product": boutique["Red Bag"].pk}
    for role in ("librarian", "validator"):
        for path in ("/collections/steps/approve/", "/collections/approve-all/", "/curate/pin/", "/boosts/new/"):
            assert client_as(role).post(path, {"shown": shown, **pair}).status_code == 403
    assert "Hide everywhere" not in client_as("librarian").get(f"/products/{pair['anchor']}/").text


@pytest.mark.parametrize("path", ["/collections/", "/products/{}/", "/collections/{}/?status=waiting", "/"])
def test_a_screen_makes_a_few_queries_however_many_products_it_shows(
    boutique, client_as, django_assert_max_num_queries, path
):
    client, path = client_as("merchandiser"), path.format(boutique["Black Shirt"].pk)
    client.get(path)
    with django_assert_max_num_queries(18):
        assert client.get(path).status_code == 200


def test_two_people_who_approve_the_same_proposal_are_not_in_conflict(editor):
    first, second = editor("Black Shirt"), editor("Black Shirt", role="admin")
    first.step("approve")
    assert second.step("approve") == "Nothing changed."
