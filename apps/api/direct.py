"""Answers the usual call for complements without Django's and DRF's handling."""

import logging
import traceback

import orjson
from django.core.exceptions import DisallowedHost
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest

from apps.api import answers
from apps.api.gate import bearer, recent_gate
from apps.api.keys import digest
from apps.api.rate_limiter import publishable_calls
from apps.core.clients import address_of, site_of
from apps.core.errors import Refused
from apps.recommend.engine import recent_engine

log = logging.getLogger(__name__)


def complements(request: HttpRequest) -> tuple[dict[str, str], bytes] | None:
    """Returns the answer's headers and body.

    Returns None if the call is refused, fails or needs the database; the view then handles it.
    """
    try:
        gate = recent_gate(engine := recent_engine())
        key = gate.keys.get(digest(bearer(request) or ""))
        if (
            request.method != "GET"
            or key is None
            or (key.publishable and publishable_calls.seconds_to_wait(address_of(request)))
        ):
            return None
        if (asked := answers.question(request)).shopper:
            return None
        body = orjson.dumps(answers.complements_answer(engine, asked, gate=gate, site=site_of(request)))
        if key.publishable:
            publishable_calls.charge(address_of(request))
        return {"Content-Type": "application/json", **gate.cors_headers(request)}, body
    except (Refused, DisallowedHost, OperationalError, InterfaceError):
        return None
    except Exception as error:
        # The error's message is left out, since it may quote a key or a visitor's id.
        frames = "".join(traceback.format_tb(error.__traceback__))
        log.error("A call for complements is left to the view after a %s:\n%s", type(error).__name__, frames)
        return None
