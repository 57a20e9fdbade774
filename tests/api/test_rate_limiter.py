from apps.api import rate_limiter
from apps.api.rate_limiter import RateLimiter, publishable_calls

CALL = "/api/v1/complements?sku=hat"


def report(client, count):
    views = [{"type": "view", "sku": "hat", "visitor": "v1"}] * count
    return client.post("/api/v1/events", views, content_type="application/json")


def test_the_limit_is_for_one_address_and_only_for_publishable_keys(api, public_api, clock, monkeypatch):
    monkeypatch.setattr(publishable_calls, "per_minute", 2)
    assert [public_api.get(CALL).status_code for _ in range(3)] == [200, 200, 429]
    assert public_api.get(CALL, headers={"X-Forwarded-For": "192.0.2.1"})["Retry-After"] == "30"
    assert public_api.get(CALL, REMOTE_ADDR="127.0.0.2").status_code == api.get(CALL).status_code == 200
    clock.now = 3600
    assert [public_api.get(CALL).status_code for _ in range(3)] == [200, 200, 429]


def test_the_largest_batch_is_taken_and_the_wait_after_it_is_as_stated(public_api, clock):
    assert report(public_api, 5000).json()["accepted"] == 5000

    refused = public_api.get(CALL)  # The batch counted as 1,001 calls, of which 600 were at hand and 10 come a second.
    assert (refused.status_code, refused["Retry-After"]) == (429, "41")
    assert refused["Access-Control-Expose-Headers"] == "Retry-After"
    clock.now = 40
    assert {report(public_api, 50).status_code for _ in range(20)} == {429}
    clock.now = 41
    assert report(public_api, 100).status_code == 200


def test_large_requests_get_no_more_than_the_rate_in_the_long_run(clock):
    limiter, admitted = RateLimiter(per_minute=600), 0
    for clock.now in range(6000):
        if not limiter.seconds_to_wait("a"):
            limiter.charge("a", 1000)
            admitted += 1000
    assert admitted == 100 * 600 + 1000


def test_only_the_addresses_that_were_charged_last_are_remembered(monkeypatch):
    monkeypatch.setattr(rate_limiter, "MOST_ADDRESSES", 2)
    limiter = RateLimiter(per_minute=1)
    for address in "abac":
        limiter.charge(address)
    assert list(limiter.buckets) == ["a", "c"]
