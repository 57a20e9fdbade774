"""Made-up views from one address move no target into a first five, while honest ones improve the lists."""

from datetime import timedelta

import pytest
from django.utils import timezone

from apps.core.models import Shop
from apps.demo.shop import generate
from benchmarks import rigging


@pytest.mark.parametrize("browsed", [False, True], ids=["few views", "many views"])
def test_one_address_cannot_rig_the_lists(db, hasty, settings, tmp_path, browsed):
    settings.HOME = tmp_path
    Shop.objects.create(id=1, shopper_key="00" * 32)
    shop = generate(products=200, shoppers=1000, end=timezone.localdate() - timedelta(days=1))
    shop, steps = rigging.split_shoppers(shop)
    rigging.stock(shop, tmp_path / "shop")
    storefront, lists = rigging.Storefront(), rigging.refreshed_lists()
    if browsed:
        storefront.browse(shop)
        before, lists = lists, rigging.refreshed_lists()
        assert rigging.hit_rate(steps, lists) > 1.2 * rigging.hit_rate(steps, before)

    planned = list(rigging.attacks(shop, lists))
    assert [rigging.rigged(storefront, pairs, times) for _, pairs, times in planned] == [0] * 4
    # The same views would do it if they were trusted, as those of the shop's own server are.
    assert rigging.rigged(storefront, planned[-1][1], 1, address=None) > 2
