"""Who may call, and the running A/B test. Read again only when the change log moves, so that a call makes no query."""

import weakref
from contextlib import suppress
from dataclasses import dataclass

from django.db import Error
from django.http import HttpRequest

from apps.api.bulkhead import Busy, blocking_requests
from apps.api.keys import digest
from apps.api.models import Key
from apps.api.rate_limiter import key_lookups
from apps.core.models import Shop
from apps.experiments.models import Experiment
from apps.experiments.splitting import running_test
from apps.recommend.engine import Engine, database_is_down, is_followed


@dataclass(frozen=True)
class Gate:
    keys: dict[str, Key]  # by digest
    origins: frozenset[str]
    shopper_key: str
    test: Experiment | None
    read_for: "weakref.ref[Engine]"

    def cors_headers(self, request: HttpRequest) -> dict[str, str]:
        origin = request.META.get("HTTP_ORIGIN")
        allowed = {"Access-Control-Allow-Origin": str(origin)} if origin in self.origins else {}
        return {"Vary": "Origin"} | allowed if origin else {}


_gate: Gate | None = None


def recent_gate(shop_now: Engine) -> Gate:
    """The gate for a request. In a web process only the thread that follows the change log reads it again."""
    return _gate if _gate and is_followed() else gate_for(shop_now)


def gate_for(shop_now: Engine) -> Gate:
    global _gate
    if _gate and (_gate.read_for() is shop_now or database_is_down()):
        return _gate
    try:
        shop, keys = Shop.get(), {key.digest: key for key in Key.objects.filter(revoked=None)}
        test = running_test()
    except Error:
        if _gate is None:
            raise
        return _gate
    _gate = Gate(keys, frozenset(shop.allowed_origins), shop.shopper_key, test, weakref.ref(shop_now))
    return _gate


def bearer(request: HttpRequest) -> str | None:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def find_key(gate: Gate, secret: str, address: str) -> Key | None:
    """A key that the gate lacks may have been made a moment ago, so it is looked up, at a limited rate."""
    key = gate.keys.get(hashed := digest(secret))
    if key or not secret.startswith("gw_") or database_is_down() or key_lookups.seconds_to_wait(address):
        return key
    key_lookups.charge(address)
    with suppress(Error, Busy), blocking_requests.slot():
        if key := Key.objects.filter(digest=hashed, revoked=None).first():
            gate.keys[hashed] = key
    return key
