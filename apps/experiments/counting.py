"""Counts impressions and clicks as they are reported, each once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.utils import timezone
from psycopg2.extras import execute_values

from apps.activity.quotas import Quota
from apps.experiments.tickets import Ticket

_IMPRESSIONS = "INSERT INTO experiments_impression (issued, nonce) VALUES %s ON CONFLICT DO NOTHING RETURNING nonce"
_CLICKS = """
    INSERT INTO experiments_click (issued, nonce, product_id, time, visitor, day, placement, strategy, experiment_id)
    VALUES %s ON CONFLICT DO NOTHING RETURNING nonce
"""
_PARTICIPANTS = """
    INSERT INTO experiments_participant AS held
        (visitor, experiment_id, arm, impressions, clicks, replaced, address_group) VALUES %s
    ON CONFLICT (visitor, experiment_id) DO UPDATE SET impressions = held.impressions + excluded.impressions,
        clicks = held.clicks + excluded.clicks, replaced = held.replaced + excluded.replaced,
        address_group = coalesce(held.address_group, excluded.address_group)
"""
_TOTALS = """
    INSERT INTO experiments_total AS held (day, placement, strategy, impressions, clicks) VALUES %s
    ON CONFLICT (day, placement, strategy) DO UPDATE SET impressions = held.impressions + excluded.impressions,
        clicks = held.clicks + excluded.clicks
"""


class Response(NamedTuple):
    """A list was seen or, with a product, clicked."""

    ticket: Ticket
    time: datetime
    product_id: int | None = None
    visitor: int = 0  # for a visitor who consented only after the list was made


@transaction.atomic(savepoint=False)
def count(responses: Sequence[Response], quota: Quota | None = None) -> None:
    """A click also counts its list's impression, in case that report was lost.

    A page's reports come with a `quota`. Those beyond it stay out of the totals, but can still be credited with orders.
    """
    tickets = {one.ticket.nonce: one.ticket for one in responses}
    seen = Counter(_write(_IMPRESSIONS, [(ticket.issued, nonce) for nonce, ticket in tickets.items()]))
    clicks = {(one.ticket.nonce, one.product_id): _click(one) for one in responses if one.product_id}
    clicked = Counter(_write(_CLICKS, clicks.values()))

    totals, participants = defaultdict[Any, Counter[str]](Counter), defaultdict[Any, Counter[str]](Counter)
    for nonce in seen | clicked:
        serving = tickets[nonce].serving
        news = {"impressions": seen[nonce], "clicks": clicked[nonce], "replaced": seen[nonce] * serving.replaced}
        counted = quota.take_list(seen[nonce], clicked[nonce]) if quota else (seen[nonce], clicked[nonce])
        totals[_total_of(tickets[nonce])].update(impressions=counted[0], clicks=counted[1])
        if serving.experiment:
            participants[serving.visitor, serving.experiment, serving.arm].update(news)
    _write(_PARTICIPANTS, [(*key, *news.values(), quota and quota.address_group) for key, news in participants.items()])
    # Last, since every report waits for these few rows.
    _write(_TOTALS, [(*key, news["impressions"], news["clicks"]) for key, news in totals.items()])


def _click(response: Response) -> tuple[Any, ...]:
    issued, nonce, serving = response.ticket
    time = max(issued, min(response.time, timezone.now()))
    visitor = serving.visitor or response.visitor or None
    return issued, nonce, response.product_id, time, visitor, *_total_of(response.ticket), serving.experiment or None


def _total_of(ticket: Ticket) -> tuple[date, str, str]:
    return timezone.localdate(ticket.issued), ticket.serving.placement, ticket.serving.strategy


def _write(statement: str, rows: Iterable[tuple[Any, ...]]) -> list[int]:
    """In the key's order, or two batches that overlap could deadlock. Gives what the statement returns."""
    returns = "RETURNING" in statement
    with connection.cursor() as cursor:
        found = execute_values(cursor, statement, sorted(rows), page_size=5000, fetch=returns)
    return [row[0] for row in found or ()]
