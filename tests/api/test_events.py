import pytest

from apps.activity.models import Event

BOUGHT = {"time": "2026-03-01T10:00:00Z", "shopper": "ann@example.com", "type": "purchase", "sku": "bag", "order": 17}
VIEWED = {"visitor": "v1", "type": "view", "sku": "hat-M"}


def post(api, body):
    return api.post("/api/v1/events", body, content_type="application/json")


def offered(api, shopper):
    answer = api.get("/api/v1/complements", {"sku": "hat", "shopper": shopper, "limit": 100}).json()
    return {item["sku"] for item in answer["items"]}


def test_a_reported_purchase_leaves_that_shoppers_lists_and_a_retry_adds_nothing(api):
    for _ in range(2):
        receipt = post(api, [BOUGHT | {"sku": "ghost"}, BOUGHT]).json()
    assert receipt == {"accepted": 1, "skipped": [{"index": 0, "reason": "No product has the SKU “ghost”."}]}
    assert Event.objects.count() == 1
    assert offered(api, "bo") - offered(api, "ann@example.com") == {"bag"}


def test_a_publishable_key_reports_views_but_no_purchase(public_api):
    assert post(public_api, [VIEWED, BOUGHT]).status_code == 403
    assert not Event.objects.exists()
    assert post(public_api, [VIEWED]).json()["accepted"] == 1


def test_5000_purchases_go_in(api):
    lines = [BOUGHT | {"time": f"2026-03-01T10:00:00.{line:04}Z", "order": line} for line in range(5000)]
    assert post(api, lines).json()["accepted"] == Event.objects.count() == 5000


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ([VIEWED, VIEWED | {"type": "wish"}], 400, "Event 1, type"),
        ([VIEWED | {"time": "yesterday"}], 400, "Event 0, time"),
        ([VIEWED | {"time": "2999-01-01T00:00:00Z"}], 400, "future"),
        ([{"type": "view", "sku": "hat"}], 400, "shopper or a visitor"),
        ([VIEWED, None], 400, "Event 1 is not an object"),
        (VIEWED, 400, "must be a list"),
        ("[{", 400, "not JSON"),
        pytest.param([VIEWED] * 5001, 400, "5,000 events at most", id="many"),
        pytest.param(" " * 2_000_001, 413, "bytes at most", id="large"),
    ],
)
def test_a_list_with_a_fault_is_refused_whole_and_the_fault_named(api, body, status, words):
    response = post(api, body)
    assert (response.status_code, Event.objects.count()) == (status, 0)
    assert words in response.json()["detail"]


def test_erasing_a_shopper_takes_their_browsers_views_and_nobody_elses(api, public_api):
    post(api, [BOUGHT | {"visitor": "v1"}, VIEWED, VIEWED | {"visitor": "v2"}, BOUGHT | {"shopper": "bo"}])
    assert public_api.delete("/api/v1/shopper?shopper=bo").status_code == 403
    assert api.delete("/api/v1/shopper?shopper=Ann@example.com").json() == {"erased": 2}
    assert Event.objects.count() == 2
    assert offered(api, "ann@example.com") - offered(api, "bo") == {"bag"}
