"""NULs and lone surrogates, which Postgres cannot store, get an answer and never a 500."""

import json

import pytest

ODD = ["a\0b", "a\ud800b"]
EVENT = {"type": "click", "sku": "hat", "time": "2026-01-01", "shopper": "a", "visitor": "b", "order": "c"}
PRODUCT = dict.fromkeys(["sku", "title", "category", "description", "brand", "color", "url", "style", "image"], "hat")
PRODUCT |= {"gender": "", "age_group": "", "price": 1, "in_stock": True}
ITEMS = {"events": EVENT | {"request_id": "d"}, "products": PRODUCT, "stock": {"sku": "hat", "in_stock": True}}


def post(api, call, item):
    return api.post(f"/api/v1/{call}", json.dumps([item]), content_type="application/json")


@pytest.mark.parametrize("odd", ODD, ids=["NUL", "surrogate"])
def test_a_body_with_one_in_a_value_or_an_attributes_name_is_refused(api, odd):
    items = [(call, item | {field: odd}) for call, item in ITEMS.items() for field in item]
    nested = [{"tags": [odd]}, {"variants": [odd]}, {"attributes": {"Fit": odd}}, {"attributes": {odd: "Low"}}]
    items += [("products", PRODUCT | fields) for fields in nested]
    assert [(call, item) for call, item in items if post(api, call, item).status_code != 400] == []


@pytest.mark.parametrize("odd", ["a%00b", "a%ED%A0%80b"])
def test_a_query_may_have_one_in_any_name_or_value(api, odd):
    names = ["sku", "viewed", "bought", "shopper", "visitor", "limit", "strategy", "placement", odd]
    statuses = [api.get(f"/api/v1/complements?sku=hat&{name}={odd}").status_code for name in names]
    assert statuses == [404, 200, 200, 200, 200, 400, 400, 400, 200]
    assert api.get(f"/api/v1/collection?sku={odd}").status_code == 404
    assert api.delete(f"/api/v1/shopper?shopper={odd}").status_code == 200


@pytest.mark.django_db
def test_a_multipart_form_with_a_nul_is_refused(client_as):
    assert client_as("admin").post("/keys/", {"name": "a\0b"}).status_code == 400
