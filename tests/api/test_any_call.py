"""Calls that schemathesis makes up from our OpenAPI description, well formed and not, get the answers it describes."""

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from apps.api import keys
from apps.exchange import fetching
from tests.exchange.test_any_input import seeded

CALLS = {"complements": "GET", "collection": "GET", "events": "POST", "products": "POST", "stock": "POST"}
CALLS |= {"shopper": "DELETE"}
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def description(boutique, monkeypatch):
    """Calls go straight to the application. No worker sees this database, so no made-up picture URL is fetched."""
    monkeypatch.setattr(fetching, "HTTPSession", lambda config: pytest.fail("A call fetched something."))
    for signal in (request_started, request_finished):  # as Django's own test client does
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/openapi.json", WSGIHandler())
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def with_real_skus(value, sku):
    """Or nearly every call would end at an unknown product."""
    if isinstance(value, list):
        return [with_real_skus(item, sku) for item in value]
    if isinstance(value, dict) and isinstance(value.get("sku"), str | list):
        return value | {"sku": sku if isinstance(value["sku"], str) else [sku]}
    return value


def test_every_described_call_is_tried(description):
    assert {(path, method.upper()) for path in description for method in description[path]} == {
        (f"/api/v1/{call}", method) for call, method in CALLS.items()
    }


@pytest.mark.parametrize("call", CALLS)
def test_no_made_up_call_gets_a_500_or_an_answer_that_is_not_described(description, call):
    operation, statuses = description[f"/api/v1/{call}"][CALLS[call]], set()
    headers = {"Authorization": f"Bearer {keys.add(name='Server')}"}

    for mode in schemathesis.GenerationMode:

        @settings(seeded, max_examples=4 * seeded.max_examples, suppress_health_check=list(HealthCheck))
        @given(case=operation.as_strategy(mode), sku=st.sampled_from(["SHIRT-0", "9001", None]))
        def attempt(case, sku):
            if sku:
                case.query, case.body = with_real_skus(case.query, sku), with_real_skus(case.body, sku)
            statuses.add(case.call_and_validate(headers=headers, checks=CHECKS).status_code)

        attempt()
    assert {200, 400} <= statuses
