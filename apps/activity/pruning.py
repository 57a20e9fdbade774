"""Deletes views that are too old to teach anything."""

from datetime import timedelta

from django.db import connection
from django.db.models import Max
from django.utils import timezone

from apps.activity.models import Event

KEEP_VIEWS_FOR = timedelta(days=400)  # a whole year of seasons
KEEP_NEWEST = 5_000_000  # views stay whatever their age, so a small shop or an old export loses nothing


def might_have_old_views() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT reltuples FROM pg_class WHERE oid = %s::regclass", [Event._meta.db_table])
        return cursor.fetchone()[0] > KEEP_NEWEST


def prune_views() -> int:
    """Purchases are never pruned."""
    views = Event.objects.filter(purchase=False)
    last_kept = views.order_by("-time").values_list("time", flat=True)[KEEP_NEWEST - 1 : KEEP_NEWEST].first()
    if last_kept is None:
        return 0
    newest = min(views.aggregate(newest=Max("time"))["newest"], timezone.now())
    return views.filter(time__lt=min(last_kept, newest - KEEP_VIEWS_FOR)).delete()[0]
