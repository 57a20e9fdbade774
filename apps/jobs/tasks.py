from datetime import timedelta

from apps.catalog.models import Product
from apps.core.models import Shop
from apps.jobs import sweeper
from apps.jobs.kinds import chore
from apps.jobs.models import Pulse
from apps.jobs.queue import enqueue_daily

chore(every=timedelta(seconds=2), urgent=True)(sweeper.sweep)
chore(every=timedelta(hours=1))(sweeper.forget_old)


@chore(every=timedelta(seconds=20), urgent=True)
def show_life() -> None:
    Pulse.mark("The scheduler", within=timedelta(minutes=2))


@chore(every=timedelta(minutes=10))
def refresh_daily() -> None:
    if Shop.get().daily_refresh and Product.objects.exists():
        enqueue_daily("refresh")
