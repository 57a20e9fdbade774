"""Limits what the pages of one address may report in a day. Anyone can send such events, so none is verified."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import F, Q, Sum
from django.utils import timezone

from apps.activity.models import PageUsage
from apps.activity.page_views import DAILY_LIMITS

EVENTS_A_DAY = 10_000  # Further events are not stored.
IMPRESSIONS_A_DAY, CLICKS_A_DAY = 100, 20  # Once either is reached, the reports count neither.
KEPT_FOR = timedelta(days=7)

_ADD_EVENTS = """
    INSERT INTO activity_pageusage AS old (day, address_group, events) VALUES (%s, %s, %s)
    ON CONFLICT (day, address_group) DO UPDATE SET events = old.events + excluded.events
    RETURNING events, impressions, clicks
"""
_SET_LISTS = "UPDATE activity_pageusage SET impressions = %s, clicks = %s WHERE day = %s AND address_group = %s"


@dataclass
class Quota:
    """Where one address group stands against today's limits, during one of its calls."""

    address_group: int
    events_allowed: int  # how many of the call's events may be stored
    impressions: int
    clicks: int

    def take_list(self, impressions: int, clicks: int) -> tuple[int, int]:
        """Returns what the reports may count of one list. Both stop together, which keeps their ratio true."""
        if self.impressions + impressions > IMPRESSIONS_A_DAY or self.clicks >= CLICKS_A_DAY:
            return 0, 0
        clicks = min(clicks, CLICKS_A_DAY - self.clicks)
        self.impressions += impressions
        self.clicks += clicks
        return impressions, clicks


@contextmanager
def quota_of(address_group: int, events: int) -> Iterator[Quota]:
    """Counts a call's events, in a transaction for which the group's other calls wait so that none passes a limit."""
    day = timezone.localdate()
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(_ADD_EVENTS, [day, address_group, events])
        total, impressions, clicks = cursor.fetchone()
        quota = Quota(address_group, max(events - max(total - EVENTS_A_DAY, 0), 0), impressions, clicks)
        yield quota
        if (quota.impressions, quota.clicks) != (impressions, clicks):
            cursor.execute(_SET_LISTS, [quota.impressions, quota.clicks, day, address_group])


def recent_events() -> tuple[int, int]:
    """How many events pages reported in the last week, and how many of those came from addresses past a limit."""
    past_a_limit = Q(events__gt=EVENTS_A_DAY) | Q(impressions__gte=IMPRESSIONS_A_DAY) | Q(clicks__gte=CLICKS_A_DAY)
    past_a_limit |= Q(events__gt=F("impressions") + F("clicks") + DAILY_LIMITS["views"])
    sums = PageUsage.objects.aggregate(all=Sum("events"), limited=Sum("events", filter=past_a_limit))
    return sums["all"] or 0, sums["limited"] or 0


def prune() -> None:
    PageUsage.objects.filter(day__lte=timezone.localdate() - KEPT_FOR).delete()
