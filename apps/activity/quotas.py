"""Limits what the pages of one address may report in a day. Anyone can send such events, so none is verified."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import Q, Sum
from django.utils import timezone

from apps.activity.models import PageUsage

EVENTS_A_DAY = 10_000  # Further events are not stored.
IMPRESSIONS_A_DAY, CLICKS_A_DAY = 100, 20  # Once either is reached, the reports count neither.
KEPT_FOR = timedelta(days=7)

_LOCK = """
    INSERT INTO activity_pageusage (day, address_group) VALUES (%s, %s)
    ON CONFLICT (day, address_group) DO UPDATE SET day = excluded.day
    RETURNING day, address_group, events, impressions, clicks
"""


class Quota:
    """What is left of today's limits for one address group."""

    def __init__(self, usage: PageUsage) -> None:
        self.usage = usage
        self.address_group = usage.address_group

    def take_events(self, count: int) -> int:
        """Returns how many of this many events may be stored."""
        room = max(EVENTS_A_DAY - self.usage.events, 0)
        self.usage.events += count
        return min(count, room)

    def take_list(self, impressions: int, clicks: int) -> tuple[int, int]:
        """Returns what the reports may count of one list. Both stop together, which keeps their ratio true."""
        if self.usage.impressions + impressions > IMPRESSIONS_A_DAY or self.usage.clicks >= CLICKS_A_DAY:
            return 0, 0
        clicks = min(clicks, CLICKS_A_DAY - self.usage.clicks)
        self.usage.impressions += impressions
        self.usage.clicks += clicks
        return impressions, clicks


@contextmanager
def quota_of(address_group: int) -> Iterator[Quota]:
    """Opens a transaction in which the group's other calls wait, so that together they cannot pass a limit."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(_LOCK, [timezone.localdate(), address_group])
        usage = PageUsage(*cursor.fetchone())
        yield Quota(usage)
        usage.save(update_fields=["events", "impressions", "clicks"])


def recent_events() -> tuple[int, int]:
    """How many events pages reported in the last week, and how many of those came from addresses past a limit."""
    past_a_limit = Q(events__gt=EVENTS_A_DAY) | Q(impressions__gte=IMPRESSIONS_A_DAY) | Q(clicks__gte=CLICKS_A_DAY)
    sums = PageUsage.objects.aggregate(all=Sum("events"), limited=Sum("events", filter=past_a_limit))
    return sums["all"] or 0, sums["limited"] or 0


def prune() -> None:
    PageUsage.objects.filter(day__lte=timezone.localdate() - KEPT_FOR).delete()
