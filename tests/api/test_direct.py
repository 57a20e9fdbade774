"""The direct way to complements gives what the view gives, and leaves every refusal to the view."""

import json

import pytest

from apps.api import answers, direct, keys
from apps.api.rate_limiter import publishable_calls
from apps.core.models import Shop
from apps.recommend import engine

PATH, SHOP = "/api/v1/complements", "https://shop.example"


@pytest.fixture
def both(learned, rf, client):
    Shop.objects.update(allowed_origins=[SHOP])
    made = {"secret": keys.add(name="Server"), "publishable": keys.add(name="Page", publishable=True)}
    sku = engine.engine().shelf.products["sku"][0]

    def ask(key="secret", method="get", origin=SHOP, host="testserver", **query):
        headers = {"Authorization": f"Bearer {made.get(key, key)}", "Origin": origin, "Host": host}
        path = f"{PATH}?sku={sku}&" + "&".join(f"{name}={value}" for name, value in query.items())
        quick = direct.complements(getattr(rf, method)(path, headers=headers))
        return quick, getattr(client, method)(path, headers=headers)

    return ask


@pytest.mark.parametrize("asked", [{}, {"key": "publishable", "limit": 30}, {"origin": "https://other.example"}])
def test_the_answer_is_the_views(both, asked):
    (headers, body), view = both(**asked)
    assert json.loads(body)["items"] == view.json()["items"] != []
    names = ("Content-Type", "Vary", "Access-Control-Allow-Origin")
    assert [headers.get(name) for name in names] == [view.get(name) for name in names]


def test_refusals_and_stored_shoppers_are_quietly_left_to_the_view(both, caplog):
    cases = [
        ({"key": "gw_sk_wrong"}, 401),
        ({"key": ""}, 401),
        ({"method": "post"}, 405),
        ({"host": "elsewhere.example"}, 400),
        ({"limit": 0}, 400),
        ({"sku": "unknown"}, 404),
        ({"key": "publishable", "shopper": "ann"}, 403),
        ({"shopper": "ann"}, 200),
    ]
    answered = [both(**asked) for asked, _ in cases]
    assert [(quick, view.status_code) for quick, view in answered] == [(None, status) for _, status in cases]
    assert direct.__name__ not in [record.name for record in caplog.records]


def test_an_unexpected_failure_is_logged_without_what_the_call_held(products, rf, caplog, monkeypatch):
    def broken(engine, asked, **_):
        raise KeyError(asked.visitor)

    monkeypatch.setattr(answers, "complements_answer", broken)
    secret = keys.add(name="Server")
    assert direct.complements(rf.get(f"{PATH}?sku=hat&visitor=v-1041", HTTP_AUTHORIZATION=f"Bearer {secret}")) is None
    assert "KeyError" in caplog.text and "in broken" in caplog.text
    assert secret not in caplog.text and "v-1041" not in caplog.text


def test_a_publishable_keys_rate_limit_holds(both, clock, monkeypatch):
    monkeypatch.setattr(publishable_calls, "per_minute", 2)
    quick, view = both(key="publishable")
    assert quick and view.status_code == 200
    quick, view = both(key="publishable")
    assert (quick, view.status_code) == (None, 429)
