"""Made-up views from one address move no target into a first five, while honest ones improve the lists."""

from datetime import timedelta

import pytest
from django.utils import timezone

from apps.activity.models import Event, PageUsage
from apps.core.models import Shop
from apps.demo.shop import generate
from benchmarks.rigging import Storefront, attacks, first_fives, made_up_views, refreshed_lists, stock, suited


@pytest.mark.parametrize("browsed", [False, True], ids=["few views", "many views"])
def test_one_address_cannot_rig_the_lists(db, hasty, settings, tmp_path, browsed):
    settings.HOME = tmp_path
    Shop.objects.create(id=1, shopper_key="00" * 32)
    shop = generate(products=200, shoppers=400, end=timezone.localdate() - timedelta(days=1))
    stock(shop, tmp_path / "shop")
    storefront, lists = Storefront(), refreshed_lists()
    if browsed:
        storefront.browse(shop)
        before, lists = lists, refreshed_lists()
        assert suited(shop, lists) > suited(shop, before) + 0.03

    def rigged(pairs, visitors, address):
        began = timezone.now()
        storefront.post(made_up_views(pairs, visitors), address=address)
        shown = set(pairs) & set(first_fives(refreshed_lists()))
        Event.objects.filter(time__gte=began).delete()
        PageUsage.objects.all().delete()
        return shown

    planned = list(attacks(shop, lists))
    for name, pairs, visitors in planned:
        assert not rigged(pairs, visitors, address=0), name
    # The same views would do it if they were trusted, as those of the shop's own server are.
    assert len(rigged(planned[0][1], 30, address=None)) > 30
