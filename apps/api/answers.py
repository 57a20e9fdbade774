"""The bodies of the storefront's answers: plain dicts, since serializers would halve the rate."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qs

import orjson
from django.conf import settings
from django.core.handlers.wsgi import get_bytes_from_wsgi
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest

from apps.activity.history import NO_HISTORY, History, histories
from apps.activity.pseudonyms import pseudonyms
from apps.api.bulkhead import Busy, blocking_requests
from apps.api.cards import cards_json
from apps.api.gate import Gate
from apps.core.errors import Refused
from apps.experiments import splitting, tickets
from apps.recommend import collections
from apps.recommend.complements import complements, query_for
from apps.recommend.engine import Engine, database_is_down
from ml.listing import Item, Origin

DEFAULT_LIMIT, MOST_ITEMS = 5, 100
LONGEST = {"sku": 100, "viewed": 400, "bought": 400}
PLACEMENTS = ("product", "cart")


class Question(NamedTuple):
    skus: list[str]
    viewed: list[str]
    bought: list[str]
    shopper: str
    visitor: str
    limit: int
    strategy: str
    placement: str


def question(request: HttpRequest) -> Question:
    query_string = get_bytes_from_wsgi(request.META, "QUERY_STRING", "").decode(errors="replace")
    try:  # Django's QueryDict takes three times as long.
        named = parse_qs(query_string, max_num_fields=settings.DATA_UPLOAD_MAX_NUMBER_FIELDS, keep_blank_values=True)
    except ValueError as error:
        raise Refused("The query has too many parameters.") from error
    lists, query = [named.get(name, []) for name in LONGEST], {name: given[-1] for name, given in named.items()}
    for (name, most), given in zip(LONGEST.items(), lists, strict=True):
        if len(given) > most:
            raise Refused(f"A call may give {name} {most} times at most.")
    if not lists[0]:
        raise Refused("Say which product, with sku=.")
    limit = query.get("limit") or str(DEFAULT_LIMIT)
    if not (limit.isdecimal() and len(limit) < 9 and 1 <= int(limit) <= MOST_ITEMS):
        raise Refused(f"limit must be a whole number from 1 to {MOST_ITEMS}.")
    shopper, visitor = query.get("shopper", "").strip(), query.get("visitor", "").strip()
    placement = query.get("placement") or PLACEMENTS[len(lists[0]) > 1]
    if placement not in PLACEMENTS:
        raise Refused(f"placement must be {' or '.join(PLACEMENTS)}.")
    return Question(lists[0], lists[1], lists[2], shopper, visitor, int(limit), query.get("strategy", ""), placement)


def complements_answer(engine: Engine, asked: Question, *, gate: Gate, site: str) -> dict[str, Any]:
    stored = _stored_history(asked.shopper, gate.shopper_key)
    query = query_for(engine, asked.skus, viewed=asked.viewed, bought=asked.bought, stored=stored)
    visitor = pseudonyms(gate.shopper_key).visitor(asked.visitor) if asked.visitor else 0
    serving = splitting.serve(engine, gate.test, placement=asked.placement, visitor=visitor, strategy=asked.strategy)
    items = complements(engine, query, limit=asked.limit, strategy=serving.strategy)
    return _answer(engine, items, site, tickets.issue(serving, shopper_key=gate.shopper_key))


def collection_answer(engine: Engine, skus: list[str], *, gate: Gate, site: str) -> dict[str, Any]:
    if len(skus) != 1:
        raise Refused("Say which product, with one sku=.")
    members = collections.approved(engine, engine.shelf.find(skus[0])).tolist()
    items = [Item(row, 1.0, Origin.COLLECTION.value, Origin.COLLECTION) for row in members]
    return _answer(engine, items, site, tickets.issue(tickets.LOOK, shopper_key=gate.shopper_key))


def _stored_history(shopper: str, shopper_key: str) -> History:
    if shopper and not database_is_down():
        # A list that is not personal is better than none.
        with suppress(OperationalError, InterfaceError, Busy), blocking_requests.slot():
            return histories([shopper], shopper_key=shopper_key)[shopper]
    return NO_HISTORY


def _answer(engine: Engine, items: Sequence[Item], site: str, request_id: str) -> dict[str, Any]:
    cards = orjson.Fragment(cards_json(engine.shelf, items, site))
    return {"release": engine.release and engine.release.id, "request_id": request_id, "items": cards}
