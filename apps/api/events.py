"""Events that a storefront reports."""

from contextlib import nullcontext
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from rest_framework import serializers

from apps.activity import quotas
from apps.activity.pseudonyms import pseudonyms
from apps.activity.recording import NewEvent, record
from apps.api import wire
from apps.catalog.shelf import Shelf
from apps.core.errors import Refused
from apps.exchange import limits
from apps.experiments import counting, tickets
from apps.jobs.models import Pulse

MOST_EVENTS = 5000
EVENTS_A_CALL = 5  # count as one more call towards a publishable key's rate
RESPONSES = ("impression", "click")
CLOCK_SLACK = timedelta(days=1)
PAGE_CLOCK_SLACK, PAGE_DELAY = timedelta(minutes=5), timedelta(days=1)
PAST_THE_QUOTA = f"This address has reported {quotas.EVENTS_A_DAY:,} events today with publishable keys."


def _id(help_text: str) -> serializers.CharField:
    return serializers.CharField(max_length=500, default="", allow_blank=True, allow_null=True, help_text=help_text)


def _amount(help_text: str, most: int) -> serializers.FloatField:
    return serializers.FloatField(default=None, allow_null=True, max_value=most, help_text=help_text)


class EventSerializer(serializers.Serializer):
    type = serializers.ChoiceField(["view", "purchase", *RESPONSES])
    sku = _id("A product's SKU, or one of its variants'. An impression is of a whole list, and needs none.")
    time = serializers.DateTimeField(
        default=None, help_text="Now, if absent. Give it to make retries safe. From a page it must be in the last day."
    )
    shopper = _id("The shop's id for the shopper. It needs a secret key, and only a keyed hash of it is stored.")
    visitor = _id("A random id kept by the browser. With a purchase, it joins the browser's views to the shopper.")
    order = _id("The order that a purchase is part of.")
    quantity = _amount("How many were bought.", limits.QUANTITY)
    price = _amount("What one of them cost.", limits.PRICE)
    request_id = _id("That of the list which an impression or a click is of.")

    def validate_time(self, time: datetime | None) -> datetime | None:
        if time and time > timezone.now() + CLOCK_SLACK:
            raise serializers.ValidationError("It is in the future.")
        if time and time.year < 1970:
            raise serializers.ValidationError("It is before 1970.")
        return time

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs["sku"] and attrs["type"] != "impression":
            raise serializers.ValidationError({"sku": "Say which product."})
        if attrs["type"] in RESPONSES:
            if not attrs["request_id"]:
                raise serializers.ValidationError({"request_id": "Give the one that came with the list."})
        elif not attrs["shopper"] and not attrs["visitor"]:
            raise serializers.ValidationError({"shopper": "Give a shopper or a visitor."})
        return attrs


def checked(body: Any) -> list[dict[str, Any]]:
    """The body's events, or a refusal of them all that names the first fault."""
    return wire.checked(body, EventSerializer(), "Event", MOST_EVENTS)


def require_recent(events: list[dict[str, Any]]) -> None:
    """A page may give a time so that its retries are safe, but cannot choose where in a history an event stands."""
    now = timezone.now()
    for index, time in enumerate(event["time"] or now for event in events):
        if time > now + PAGE_CLOCK_SLACK:
            raise Refused(f"Event {index}, time: It is in the future.")
        if time < now - PAGE_DELAY:
            raise Refused(f"Event {index}, time: It is over a day ago. Older events need a secret key.")


def take(events: list[dict[str, Any]], address: str | None, *, shelf: Shelf, shopper_key: str) -> dict[str, Any]:
    """Stores a call's events, and gives its receipt. `address` is given if a page sent them.

    An unknown SKU or request_id costs only its own event: an order must not be lost for one product that is new.
    """
    found, skipped = dict[int, NewEvent | counting.Response](), {}
    for index, event in enumerate(events):
        try:
            found[index] = _response(event, shelf, shopper_key) if event["type"] in RESPONSES else _new(event, shelf)
        except Refused as reason:
            skipped[index] = str(reason)
    if found:
        stored = _store(list(found.values()), address, shopper_key)
        skipped |= dict.fromkeys(list(found)[stored:], PAST_THE_QUOTA)
    reasons = [{"index": index, "reason": reason} for index, reason in sorted(skipped.items())]
    return {"accepted": len(events) - len(skipped), "skipped": reasons}


def _store(events: list[NewEvent | counting.Response], address: str | None, shopper_key: str) -> int:
    """Returns how many of the events, from the first on, were within the address's quota."""
    group = None if address is None else pseudonyms(shopper_key).address_group(address)
    with nullcontext() if group is None else quotas.quota_of(group, len(events)) as quota:
        events = events[: quota.events_allowed] if quota else events
        if new := [event for event in events if isinstance(event, NewEvent)]:
            record(new, shopper_key=shopper_key, address_group=group)
        if responses := [event for event in events if isinstance(event, counting.Response)]:
            counting.count(responses, quota)
    if new:
        Pulse.mark("Events from the storefront", within=timedelta(days=1))
    return len(events)


def _new(event: dict[str, Any], shelf: Shelf) -> NewEvent:
    product_id, purchase = int(shelf.ids[shelf.find(event["sku"])]), event["type"] == "purchase"
    if purchase and event["quantity"] is not None and event["quantity"] <= 0:
        raise Refused("The quantity is not above zero, so nothing was bought.")
    told = {name: event[name] for name in ("time", "shopper", "visitor", "order", "quantity")}
    price = None if (event["price"] or 0) < 0 else event["price"]  # A discount's line has no price of its own.
    return NewEvent(product_id, purchase, variant=event["sku"], price=price, **told)


def _response(event: dict[str, Any], shelf: Shelf, shopper_key: str) -> counting.Response:
    ticket = tickets.read(event["request_id"], shopper_key=shopper_key)
    product_id = int(shelf.ids[shelf.find(event["sku"])]) if event["type"] == "click" else None
    visitor = pseudonyms(shopper_key).visitor(event["visitor"]) if event["visitor"] else 0
    return counting.Response(ticket, event["time"] or timezone.now(), product_id, visitor)
