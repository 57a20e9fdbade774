from datetime import UTC, datetime, timedelta

import pytest

from apps.activity.history import histories
from apps.activity.models import Event
from apps.activity.pseudonyms import pseudonyms
from apps.core.models import Shop

pytestmark = pytest.mark.django_db


def store(name, events, purchase=False):
    shopper, start = pseudonyms(Shop.get().shopper_key).shopper(name), datetime(2019, 1, 1, tzinfo=UTC)
    Event.objects.bulk_create(
        Event(shopper=shopper, time=start + timedelta(days=day), product_id=product, purchase=purchase)
        for day, product in events
    )


def test_an_old_export_still_gives_recent_views_and_every_purchase_oldest_first():
    store("ann", [(0, 1), (395, 3), (400, 2)])
    store("ann", [(1, 9), (2, 8), (399, 9)], purchase=True)
    store("bo", [(5, 7)])
    found = histories(["bo", "nobody", "ann", "bo"])
    assert found == {"ann": ([3, 2], [8, 9], [9]), "bo": ([7], [], []), "nobody": ([], [], [])}


def test_of_many_views_the_last_fifteen_count():
    store("bot", [(number / 1000, number) for number in range(1000)])
    assert histories(["bot"])["bot"].viewed_ids == list(range(985, 1000))
