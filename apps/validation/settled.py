"""From validators' labels to one word on each pair, and the hide that follows from it."""

from collections import Counter, defaultdict
from collections.abc import Collection
from fractions import Fraction
from typing import Any

import polars as pl
from django.db.models import Exists, OuterRef, Q, QuerySet

from apps.core.bulk import read_frame
from apps.core.changes import announce
from apps.core.edits import editing
from apps.core.errors import Conflict
from apps.core.models import Edit, Topic, User
from apps.merchandising.models import Hide
from apps.validation.models import Label, Pair, Settlement

Key = tuple[int, int]  # an anchor's id and a product's

MAJORITY = Fraction(2, 3)


def settled() -> QuerySet[Settlement]:
    """The pairs that count: not those in dispute, nor rejections that a merchandiser overruled."""
    overruled = Hide.objects.filter(anchor=OuterRef("anchor"), product=OuterRef("product"), overruled=True)
    return Settlement.objects.filter(relevant__isnull=False).exclude(Exists(overruled), relevant=False)


def settled_labels() -> pl.DataFrame:
    """What the next ranker learns from."""
    return read_frame(settled().order_by("id"), {"anchor_id": pl.Int64, "product_id": pl.Int64, "relevant": pl.Boolean})


def disagreements() -> QuerySet[Settlement]:
    return Settlement.objects.filter(disputed=True).order_by("id")


def close_pairs(pairs: QuerySet[Pair]) -> None:
    """They will get no more labels, so those that they have settle them."""
    begun = set(pairs.filter(labels__answer__in=Label.VOTES).values_list("anchor", "product"))
    pairs.update(closed=True)
    settle(begun)


def any_simulated() -> bool:
    return Settlement.objects.filter(simulated=True).exists()


def votes_on(keys: Collection[Key]) -> QuerySet[Label]:
    """Each validator's latest word on these pairs, from every study and the open queue. It may hold other pairs too."""
    votes = Label.objects.filter(_around(keys, "pair__"), pair__closed=True, answer__in=Label.VOTES)
    voter = "pair__anchor_id", "pair__product_id", "validator_id"
    return votes.order_by(*voter, "-at").distinct(*voter)


def settle(keys: Collection[Key]) -> None:
    """Bring these pairs' settlements and hides up to date with their labels. The caller holds the lock on edits."""
    votes: dict[Key, list[Any]] = defaultdict(list)
    columns = "pair__anchor", "pair__product", "answer", "reason", "simulated"
    for vote in votes_on(keys).values_list(*columns, named=True):
        votes[vote[:2]].append(vote)
    stored = Settlement.objects.filter(_around(keys)).values_list("anchor", "product", "decided_by")
    decider = {(anchor, product): person for anchor, product, person in stored}
    found = [_settlement(key, votes[key]) for key in keys if (votes[key] or key in decider) and not decider.get(key)]
    Settlement.objects.bulk_create(
        found,
        update_conflicts=True,
        unique_fields=["anchor", "product"],
        update_fields=["relevant", "disputed", "reason", "simulated"],
    )
    _follow_with_hides(found)


def decide(settlement: Settlement, *, relevant: bool, author: User) -> Edit:
    """A merchandiser's last word on a disagreement."""
    word = "relevant" if relevant else "not relevant"
    with editing(author, f"Settled {settlement.product} as {word} for {settlement.anchor}", Topic.CURATION) as editor:
        settlement.refresh_from_db()
        if not settlement.disputed:
            raise Conflict("That pair has been settled already.")
        settlement.relevant, settlement.disputed, settlement.decided_by = relevant, False, author
        editor.save(settlement, fields=["relevant", "disputed", "decided_by"])
        if not relevant:
            key = {"anchor": settlement.anchor, "product": settlement.product, "origin": Hide.Origin.VALIDATORS}
            hide = Hide.objects.filter(**key).first() or Hide(**key)
            hide.overruled, hide.simulated = False, settlement.simulated
            editor.save(hide)
    return editor.edit


def _around(keys: Collection[Key], via: str = "") -> Q:
    return Q(**{f"{via}anchor__in": {key[0] for key in keys}, f"{via}product__in": {key[1] for key in keys}})


def _settlement(key: Key, votes: list[Any]) -> Settlement:
    answers, reasons = Counter(vote.answer for vote in votes), Counter(vote.reason for vote in votes if vote.reason)
    majority = [answer == Label.Answer.RELEVANT for answer, count in answers.items() if count >= MAJORITY * len(votes)]
    return Settlement(
        anchor_id=key[0],
        product_id=key[1],
        relevant=majority[0] if majority else None,
        disputed=bool(votes) and not majority,
        reason=reasons.most_common(1)[0][0] if reasons else "",
        simulated=any(vote.simulated for vote in votes),
    )


def _follow_with_hides(settlements: list[Settlement]) -> None:
    """An overruled hide stays, so that no later label brings it back."""
    by_key = {(one.anchor_id, one.product_id): one for one in settlements}
    stored = Hide.objects.filter(_around(by_key), origin=Hide.Origin.VALIDATORS)
    hides = {(hide.anchor_id, hide.product_id): hide for hide in stored}
    new, lifted = [], []
    for key, one in by_key.items():
        if one.relevant is False and key not in hides:
            new.append(
                Hide(anchor_id=key[0], product_id=key[1], origin=Hide.Origin.VALIDATORS, simulated=one.simulated)
            )
        elif one.relevant is not False and key in hides and not hides[key].overruled:
            lifted.append(hides[key])
    if new or lifted:
        Hide.objects.bulk_create(new)
        Hide.objects.filter(id__in=[hide.pk for hide in lifted]).delete()
        announce(Topic.CURATION, products={hide.anchor_id for hide in new + lifted if hide.anchor_id})
