"""Fills the shop with a simulated year of people's work: decisions, rules, studies and storefront traffic."""

from datetime import timedelta

import numpy as np
from django.db import connection, transaction
from django.utils import timezone

from apps.catalog.models import Product
from apps.core.changes import announce
from apps.core.models import Edit, Role, Topic, User
from apps.experiments import attribution, counting
from apps.experiments.models import Experiment, Placement
from apps.experiments.tickets import Serving, Ticket
from apps.merchandising.models import Boost, Hide, Pin
from apps.recommend.engine import Engine, engine
from apps.releases.models import Release
from apps.review.board import Board
from apps.review.proposals import approve_all, proposed
from apps.review.queue import Queue
from apps.rules.models import CategoryPair
from apps.validation import ending, sampling, studies
from apps.validation.models import Label, Study
from ml.strategies import BLEND

NAME = "benchmark"
APPROVALS, PINS, HIDES, RULES, UNFILED, STEPS, LISTS_SEEN = 10_000, 5_000, 3_000, 2_000, 2_000, 20_000, 50_000
STUDY_ANCHORS, VALIDATORS = 500, 3
rng = np.random.default_rng(0)


def put_to_work() -> User:
    """Once a shop. Returns the admin who did it."""
    if admin := User.objects.filter(username=NAME).first():
        return admin
    with transaction.atomic():
        admin = User.objects.create(username=NAME, role=Role.ADMIN)
        summaries = (Edit(author=admin, summary=f"Step {n}", topics=[Topic.CURATION], rows=[]) for n in range(STEPS))
        Edit.objects.bulk_create(summaries)
        _merchandise(admin, engine())
        _keep_the_library(engine())
        announce(*Topic.values)
        _validate()
        _sell(engine())
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")  # as autovacuum would have, long since
    return admin


def _merchandise(admin: User, shop: Engine) -> None:
    board, ids = Board(shop), shop.shelf.ids
    waiting = Queue(board).anchors
    approve_all(admin, proposed(board, waiting[::2][:APPROVALS]))

    def pairs(count: int) -> list[dict[str, int]]:
        anchors, products = ids[rng.choice(waiting, count)].tolist(), rng.choice(ids, count).tolist()
        return [{"anchor_id": a, "product_id": b} for a, b in set(zip(anchors, products, strict=True)) if a != b]

    Pin.objects.bulk_create(Pin(**pair, position=0) for pair in pairs(PINS))
    Hide.objects.bulk_create(Hide(**pair) for pair in pairs(HIDES))
    Hide.objects.bulk_create(Hide(product_id=pk) for pk in rng.choice(ids, len(ids) // 500, replace=False).tolist())
    for product in Product.objects.filter(pk__in=rng.choice(ids, 5).tolist()):
        Boost.objects.create(effect=Boost.Effect.BOOST, brand=product.brand)
        Boost.objects.create(effect=Boost.Effect.BURY, category=product.category, price_above=3)
        Boost.objects.create(effect=Boost.Effect.BOOST, tag=next(iter(product.tags), "sale"))


def _keep_the_library(shop: Engine) -> None:
    stocked = shop.shelf.products["category_id"].drop_nulls().unique().sort()
    ends = np.sort(rng.choice(stocked, (RULES, 2))).tolist()
    CategoryPair.objects.bulk_create((CategoryPair(a_id=a, b_id=b) for a, b in ends), ignore_conflicts=True)
    ids = shop.shelf.ids
    unfiled, doubted = rng.choice(ids, (2, min(UNFILED, len(ids) // 20)), replace=False).tolist()
    Product.objects.filter(pk__in=unfiled).update(category=None)
    Product.objects.filter(pk__in=doubted).update(gender_doubt="male by its tags, female by its title")


def _validate() -> None:
    """One study that has ended, and one that is half done."""
    crew = [User.objects.create(username=f"simulated-{n}", role=Role.VALIDATOR) for n in range(VALIDATORS)]
    live = Release.objects.get(state=Release.State.LIVE)
    for share in (1, 0.5):
        methods = [studies.method(live, strategy) for strategy in (BLEND, "cf-c", "best-sellers")]
        study = studies.create(Study(name="Three methods", size=STUDY_ANCHORS, validators=VALIDATORS), methods)
        sampling.freeze(study)
        pairs = list(study.pairs.order_by("id").values_list("id", flat=True))
        judged = pairs[: int(share * len(pairs))]
        Label.objects.bulk_create(
            Label(pair_id=pair, validator=person, answer=Label.VOTES[rng.random() < 0.4], simulated=True)
            for pair in judged
            for person in crew[: 2 + pair % 2]
        )
        if share == 1:
            ending.end(study)


def _sell(shop: Engine) -> None:
    now = timezone.now()
    period = {"starts": now - timedelta(weeks=3), "ends": now - timedelta(weeks=1)}
    test, responses = Experiment.objects.create(control="best-sellers", challenger=BLEND, **period), []
    for number, days in enumerate(rng.uniform(0, 364, LISTS_SEEN).tolist(), 1):
        time, arm, placement = now - timedelta(days), number % 2, Placement.values[number // 2 % 2]
        tested = (test.strategies[arm], number, test.pk, arm) if test.starts <= time < test.ends else (BLEND, number)
        ticket = Ticket(time, number, Serving(placement, *tested))
        clicked = int(rng.choice(shop.shelf.ids)) if rng.random() < 0.1 else None
        responses.append(counting.Response(ticket, time, clicked))
    counting.count(responses)
    attribution.tally()
