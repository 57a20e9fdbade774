"""The usual call for complements, answered without Django's and DRF's handling.

It only ever says yes. A call that would be refused, that fails, or that needs the database is left to the view.
"""

from contextlib import suppress

import orjson
from django.http import HttpRequest

from apps.api import answers
from apps.api.gate import bearer, gate_for
from apps.api.keys import digest
from apps.api.rate_limiter import publishable_calls
from apps.core.clients import address_of, site_of
from apps.recommend.engine import recent_engine


def complements(request: HttpRequest) -> tuple[dict[str, str], bytes] | None:
    """The answer's headers and body, or None."""
    with suppress(Exception):
        gate = gate_for(engine := recent_engine())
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
    return None
