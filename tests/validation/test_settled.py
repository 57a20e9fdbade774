import numpy as np
import pytest

from apps.catalog.models import Product
from apps.core.edits import revert
from apps.core.errors import Refused
from apps.merchandising import hides
from apps.merchandising.models import Hide
from apps.recommend.engine import engine
from apps.refresh.snapshot import read_snapshot
from apps.rules.models import CategoryPair
from apps.validation import labels, settled, suggestions
from ml.source import Query
from tests.validation.judging import NO, SKIP, YES, judge


def shown_for(anchor):
    shop = engine()
    items = shop.answers.complements(Query(np.array([shop.shelf.find(anchor.sku)])), 5)
    return [Product.objects.get(pk=shop.shelf.ids[item.row]) for item in items]


@pytest.fixture
def pair(release):
    anchor = Product.objects.filter(for_sale=True).first()
    return anchor, shown_for(anchor)[0]


def learned():
    return settled.settled_labels()["relevant"].to_list()


def test_a_rejected_pair_leaves_the_list_and_is_learned_from_until_it_is_undone(pair, validators):
    [ann], (anchor, product) = validators(1), pair
    asked = judge(ann, *pair, NO)
    assert product not in shown_for(anchor)
    shelf, snapshot = read_snapshot()
    assert (shelf.ids[snapshot.labels.other].tolist(), snapshot.labels.positive.tolist()) == ([product.pk], [False])
    labels.record(ann, asked.pk, "")
    assert product in shown_for(anchor)
    assert learned() == []


def test_a_merchandiser_overrules_validators_for_good(pair, validators):
    ann, bob = validators(2)
    judge(ann, *pair, NO)
    Hide.objects.update(overruled=True)
    judge(ann, *pair, YES)
    judge(ann, *pair, NO)
    judge(bob, *pair, NO)
    assert Hide.objects.get().overruled
    assert learned() == []


@pytest.mark.parametrize(
    ("answers", "wanted", "expected", "disputed"),
    [([NO], 2, [], 0), ([NO, YES], 2, [], 1), ([NO, YES, NO], 3, [False], 0), ([SKIP, SKIP, YES], 3, [True], 0)],
)
def test_two_in_three_settle_a_pair_once_it_has_its_labels(pair, validators, answers, wanted, expected, disputed):
    for validator, answer in zip(validators(3), answers, strict=False):
        judge(validator, *pair, answer, wanted=wanted)
    assert (learned(), settled.disagreements().count()) == (expected, disputed)
    assert Hide.objects.exists() == (expected == [False])


def test_a_merchandiser_settles_a_disagreement_and_can_undo_it(pair, validators, client_as, person):
    (ann, bob), (anchor, product), client = validators(2), pair, client_as("merchandiser")
    judge(ann, *pair, YES, wanted=2)
    judge(bob, *pair, NO, reason="color")
    assert "Wrong colour" in client.get("/disagreements/").text
    form = f"/disagreements/{settled.disagreements().get().pk}/", {"answer": NO, "next": "/disagreements/"}
    assert "No disagreements" in client.post(*form, follow=True).text
    assert (product in shown_for(anchor), learned()) == (False, [False])
    assert "settled already" in client.post(*form, follow=True).text

    revert(person("merchandiser").edits.get(), person("merchandiser"))
    assert (product in shown_for(anchor), settled.disagreements().count()) == (True, 1)


def test_undoing_a_decision_settles_the_pair_by_the_labels_that_it_has_now(pair, validators, person):
    (ann, bob), merchandiser = validators(2), person("merchandiser")
    asked = judge(ann, *pair, YES, wanted=2)
    judge(bob, *pair, NO)
    decision = settled.decide(settled.disagreements().get(), relevant=True, author=merchandiser)
    labels.record(ann, asked.pk, NO)
    revert(decision, merchandiser)
    assert (learned(), settled.disagreements().count(), Hide.objects.count()) == ([False], 0, 1)


def test_undo_brings_back_the_validators_hide_only_while_they_reject_the_pair(pair, validators, person):
    [ann], merchandiser = validators(1), person("merchandiser")
    asked = judge(ann, *pair, NO)
    revert(hides.unhide(merchandiser, *pair), merchandiser)
    overruling = hides.unhide(merchandiser, *pair)
    labels.record(ann, asked.pk, YES)
    with pytest.raises(Refused, match="no longer"):
        revert(overruling, merchandiser)


@pytest.fixture
def across(release):
    """Nine pairs between two categories that the rules let meet."""
    bath = Product.objects.filter(category__path__startswith="Bath").order_by("id")
    kinds = [list(bath.filter(category=kind)[:3]) for kind in dict.fromkeys(bath.values_list("category", flat=True))]
    first, second, *_ = (kind for kind in kinds if len(kind) == 3)
    CategoryPair.objects.all().delete()
    return [(first[n % 3], second[(n + n // 3) % 3]) for n in range(9)]


def test_repeated_rejections_suggest_a_rule_with_the_evidence_and_an_undo_withdraws_it(across, validators):
    [ann] = validators(1)
    asked = [judge(ann, *pair, NO) for pair in across[:6]]
    rule = CategoryPair.objects.get()
    assert (rule.state, rule.origin, rule.rule) == ("suggested", "labels", "never")
    assert {rule.a, rule.b} == {product.category for product in across[0]}
    assert rule.reason.startswith(f"Validators rejected 6 of 6 such pairs, among them “{across[0][0].title}”")
    labels.record(ann, asked[-1].pk, "")
    assert not CategoryPair.objects.exists()


def test_the_regular_review_follows_what_no_label_set_off(across, validators):
    [ann] = validators(1)
    for anchor, product in across[:3] + [pair[::-1] for pair in across[3:6]]:
        judge(ann, anchor, product, NO)
    CategoryPair.objects.all().delete()
    suggestions.review_all()
    assert CategoryPair.objects.get().state == "suggested"
    Hide.objects.update(overruled=True)
    suggestions.review_all()
    assert not CategoryPair.objects.exists()


def test_a_suggestion_that_the_librarian_dismissed_stays_dismissed(across, validators):
    [ann] = validators(1)
    for pair in across:
        judge(ann, *pair, NO)
        CategoryPair.objects.update(state="removed")
    assert CategoryPair.objects.get().state == "removed"


@pytest.mark.parametrize("answers", [[(NO, "color")] * 9, [(YES, "")] * 3 + [(NO, "")] * 6])
def test_rejections_for_colour_or_among_acceptances_suggest_nothing(across, validators, answers):
    [ann] = validators(1)
    for pair, (answer, reason) in zip(across, answers, strict=True):
        judge(ann, *pair, answer, reason=reason)
    assert not CategoryPair.objects.exists()
