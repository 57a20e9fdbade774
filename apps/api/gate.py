"""Who may call, and the running A/B test. Read again only when the change log moves, so that a call makes no query."""

import weakref
from contextlib import suppress
from dataclasses import dataclass

from django.db import Error
from django.http import HttpRequest

from apps.api.keys import digest
from apps.api.models import Key
from apps.core.models import Shop
from apps.experiments.models import Experiment
from apps.experiments.splitting import running_test
from apps.recommend.engine import Engine, database_is_down, engine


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


def find_key(gate: Gate, secret: str) -> Key | None:
    key = gate.keys.get(hashed := digest(secret))
    if key is None and secret.startswith("gw_") and not database_is_down():
        with suppress(Error):  # It may have been made a moment ago.
            key = gate_for(engine()).keys.get(hashed)
    return key
