"""Four simulated weeks of the demo's storefront, with an A/B test in the middle two.

Simulated visitors get real lists, and click more readily on what the made-up stylist would put together.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache

import numpy as np
from django.db import transaction
from django.utils import timezone

from apps.activity.models import Event
from apps.demo.shop import generate
from apps.experiments import attribution, counting, splitting
from apps.experiments.models import Experiment, Placement
from apps.experiments.tickets import Serving, Ticket
from apps.recommend.complements import complements, query_for
from apps.recommend.engine import Engine, engine
from ml.strategies import BLEND

VISITORS, DAYS, ANCHORS = 6000, 27, 150
CONSENTING, IN_CART, BUYING = 0.8, 0.15, 0.2
CLICKING, CLICKING_IF_SUITED = 0.01, 0.04  # of each product in a list


@transaction.atomic
def simulate_storefront() -> None:
    shop, rng, now = engine(), np.random.default_rng(0), timezone.now()
    test = Experiment.objects.create(
        control="best-sellers", challenger=BLEND, starts=now - timedelta(weeks=3), ends=now - timedelta(weeks=1)
    )
    clicks_on, responses, purchases = _Lists(shop, rng), list[counting.Response](), []
    for time, serving in _lists_seen(rng, test, now):
        ticket = Ticket(time, len(responses), serving)
        responses.append(counting.Response(ticket, time))
        for product_id in clicks_on(serving.strategy):
            responses.append(counting.Response(ticket, time, product_id))
            if (who := serving.visitor) and rng.random() < BUYING:
                purchases.append(Event(shopper=who, visitor=who, time=time, product_id=product_id, purchase=True))
    counting.count(responses)
    Event.objects.bulk_create(purchases, ignore_conflicts=True)
    attribution.tally()


def _lists_seen(rng: np.random.Generator, test: Experiment, now: datetime) -> Iterator[tuple[datetime, Serving]]:
    for number in range(1, VISITORS + 1):
        visitor, time = number * (rng.random() < CONSENTING), now - timedelta(days=DAYS * rng.random())
        arm = splitting.arm_of(visitor, test)
        for _ in range(rng.geometric(0.4)):
            placement = (Placement.CART if rng.random() < IN_CART else Placement.PRODUCT).value
            if visitor and test.starts <= time < test.ends:
                yield time, Serving(placement, test.strategies[arm], visitor, test.pk, arm)
            else:
                yield time, Serving(placement, BLEND, visitor)


class _Lists:
    """Shows a strategy's list for some product, and gives the ids of the products that are clicked."""

    def __init__(self, shop: Engine, rng: np.random.Generator) -> None:
        self.shop, self.rng = shop, rng
        self.truth = generate(products=len(shop.shelf), shoppers=1)
        self.anchors = self.truth.products["sku"].sample(ANCHORS, with_replacement=True, seed=0).to_list()
        self.chances = cache(self._chances)

    def __call__(self, strategy: str) -> list[int]:
        ids, chances = self.chances(self.anchors[self.rng.integers(ANCHORS)], strategy)
        return ids[self.rng.random(len(ids)) < chances].tolist()

    def _chances(self, sku: str, strategy: str) -> tuple[np.ndarray, np.ndarray]:
        rows = [item.row for item in complements(self.shop, query_for(self.shop, [sku]), limit=5, strategy=strategy)]
        suited = self.truth.suits([sku] * len(rows), self.shop.shelf.products["sku"].gather(rows))
        return self.shop.shelf.ids[rows], np.where(suited, CLICKING_IF_SUITED, CLICKING)
