"""Made-up views from one address move no target into a first five, while honest ones improve the lists."""

from datetime import timedelta

import pytest
from django.utils import timezone

from apps.activity.models import Event, PageUsage
from apps.core.models import Shop
from apps.demo.shop import generate
from benchmarks import rigging


@pytest.mark.parametrize("browsed", [False, True], ids=["few views", "many views"])
def test_one_address_cannot_rig_the_lists(db, hasty, settings, tmp_path, browsed):
    settings.HOME = tmp_path
    Shop.objects.create(id=1, shopper_key="00" * 32)
    shop = generate(products=200, shoppers=500, end=timezone.localdate() - timedelta(days=1))
    shop, steps = rigging.split_shoppers(shop)
    rigging.stock(shop, tmp_path / "shop")
    storefront, lists = rigging.Storefront(), rigging.refreshed_lists()
    if browsed:
        storefront.browse(shop)
        before, lists = lists, rigging.refreshed_lists()
        assert rigging.hit_rate(steps, lists) > 1.2 * rigging.hit_rate(steps, before)

    def rigged(pairs, times, address):
        began = timezone.now()
        storefront.post(rigging.made_up_views(pairs, times), address=address)
        shown = set(pairs) & set(rigging.first_fives(rigging.refreshed_lists()))
        Event.objects.filter(time__gte=began).delete()
        PageUsage.objects.all().delete()
        return shown

    planned = list(rigging.attacks(shop, lists))
    for name, pairs, times in planned:
        assert not rigged(pairs, times, address=0), name
    # The same views would do it if they were trusted, as those of the shop's own server are.
    assert len(rigged(planned[0][1], 30, address=None)) > 30
