"""What every call of the storefront API shares: the key, the rate limit, CORS and the shop as it is now."""

import threading
from contextlib import ExitStack
from functools import cached_property
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.api import wire
from apps.api.bodies import buffer_body
from apps.api.bulkhead import blocking_requests
from apps.api.gate import Gate, bearer, find_key, recent_gate
from apps.api.models import Key
from apps.api.rate_limiter import publishable_calls
from apps.core.clients import address_of
from apps.recommend.engine import Engine, recent_engine

PREFLIGHT = {
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Max-Age": "7200",
}
LARGE_BODY_BYTES = 50_000

# Large calls that share the GIL all finish late, and would make the bulkhead take a busy process for a stuck one.
_one_large_call_at_a_time = threading.Lock()


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Key] | None:
        if (secret := bearer(request)) is None:
            return None
        key = find_key(request.parser_context["view"].gate, secret, address_of(request))
        if key is None:
            raise exceptions.AuthenticationFailed("That key is unknown or revoked.")
        return None, key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class Call(APIView):
    authentication_classes = [KeyAuthentication]
    parser_classes = [wire.Parser]
    renderer_classes = [wire.Renderer]
    content_negotiation_class = wire.AlwaysJson
    methods_using_database: tuple[str, ...] = ("POST", "DELETE")

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self._held:
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """Only a call that has passed the checks of its key and rate takes a slot, or has its body read."""
        super().initial(request, *args, **kwargs)
        if request.method in self.methods_using_database:
            self._held.enter_context(blocking_requests.slot())
        if request.method == "POST" and buffer_body(request._request, wire.MOST_BYTES) > LARGE_BODY_BYTES:
            self._held.enter_context(_one_large_call_at_a_time)

    @cached_property
    def engine(self) -> Engine:
        return recent_engine()

    @cached_property
    def gate(self) -> Gate:
        return recent_gate(self.engine)

    @property
    def publishable(self) -> bool:
        return self.request.auth.publishable  # type: ignore[union-attr]

    def need_secret_key(self, action: str) -> None:
        if self.publishable:
            raise exceptions.PermissionDenied(f"A publishable key cannot {action}.")

    def spend(self, cost: int) -> None:
        """Count so many more calls against a publishable key's rate. That can delay later calls, but not this one."""
        if self.publishable:
            publishable_calls.charge(address_of(self.request), cost)

    def check_permissions(self, request: Request) -> None:
        self.headers |= self.gate.cors_headers(request)
        if request.method == "OPTIONS":
            return
        if request.auth is None:
            raise exceptions.NotAuthenticated("Send a key, as “Authorization: Bearer KEY”.")

    def check_throttles(self, request: Request) -> None:
        if request.method == "OPTIONS" or not self.publishable:
            return
        if wait := publishable_calls.seconds_to_wait(address_of(request)):
            self.headers["Access-Control-Expose-Headers"] = "Retry-After"
            raise exceptions.Throttled(wait, "This address has made too many calls with a publishable key.")
        self.spend(1)

    def perform_authentication(self, request: Request) -> None:
        """Left to `check_permissions`, so that a page may read why its key was refused."""

    def options(self, request: Any, *args: Any, **kwargs: Any) -> Response:
        return Response(status=204, headers=PREFLIGHT)
