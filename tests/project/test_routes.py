"""Every URL, tried as everyone. A new route fails here until it is listed with those who may open it."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from apps.api import keys

PEOPLE = {"admin", "merchandiser", "librarian", "validator"}
KEYS = {"secret key", "publishable key"}

ACCESS = [
    (
        {"nobody", *PEOPLE, *KEYS},
        """
        healthz picture api-unknown api-schema api-docs sign-in demo-sign-in sign-out first-run
        storefront storefront-product storefront-cart storefront-order
        """,
    ),
    (KEYS, "api-complements api-collection api-events"),
    ({"secret key"}, "api-products api-stock api-shopper metrics"),
    (PEOPLE, "home own-password undo product-options category-options"),
    ({"admin", "validator"}, "label label-task label-answer"),
    (
        {"admin", "merchandiser", "librarian"},
        "products product compare-strategies jobs job job-progress cancel-job history history-step insights",
    ),
    (
        {"admin", "librarian"},
        """
        categories new-category category rename-category move-category merge-category uncategorised refile genders
        rules rule decide-rules matrix download-rules upload-rules constraints edit-constraints colors edit-color
        supplier-collections new-supplier-collection supplier-collection delete-supplier-collection
        """,
    ),
    (
        {"admin", "merchandiser"},
        """
        sales ab-tests new-ab-test ab-test stop-ab-test
        start-refresh export export-job export-download
        releases releases-wait release release-changes release-sources publish-release evaluation evaluate
        studies new-study study-plan study end-study simulate-labels study-export disagreements settle
        curate pins pin-dates hides hide-dates boosts new-boost boost remove-boost
        collections approve-all start-collection look alternatives reopen-collection collection-step
        """,
    ),
    (
        {"admin"},
        """
        people person keys revoke-key settings erase-shopper status widget
        import receive-upload upload decide-upload refused-rows absent-products change-feed forget-match fetch-pictures
        match-columns upload-changes
        """,
    ),
]
ALLOWED = {name: callers for callers, names in ACCESS for name in names.split()}


def routes(patterns, prefix="/"):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield pattern.name, re.sub(r"<[^>]+>", "0", prefix + str(pattern.pattern).strip("^$"))


def gets_in(client, path):
    """By any method. Rows that do not exist are asked for, so a 404 means that the guard was passed."""
    passed = False
    for method in (client.get, client.post, client.delete):
        response = method(path)
        sent_to_sign_in = response.get("Location", "").startswith("/sign-in/?next=")
        passed |= response.status_code not in (401, 403, 405) and not sent_to_sign_in
    return passed


def test_every_route_is_listed():
    assert {name for name, _ in routes(get_resolver().url_patterns)} == set(ALLOWED)


@pytest.mark.django_db
@pytest.mark.parametrize("caller", ["nobody", *sorted(PEOPLE), *sorted(KEYS)])
def test_each_caller_gets_into_their_routes_and_no_others(caller, client_as):
    client = client_as(caller) if caller in PEOPLE else Client()
    if caller in KEYS:
        secret = keys.add(name="Test", publishable=caller == "publishable key")
        client = Client(headers={"Authorization": f"Bearer {secret}"})
    sign_out_last = sorted(routes(get_resolver().url_patterns), key=lambda route: route[0] == "sign-out")
    opened = {(name, path) for name, path in sign_out_last if gets_in(client, path)}
    assert opened == {(name, path) for name, path in sign_out_last if caller in ALLOWED.get(name, ())}


@pytest.mark.django_db
@pytest.mark.parametrize("path", ["/sign-in/", "/no-such-page/", "/api/docs/"])
def test_pages_forbid_inline_code_and_frames(client, path):
    policy = client.get(path)["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize("name", ["../secret-key", "%2e%2e/secret-key", "{home}/secret-key", "a%00", ".", "a" * 300])
def test_a_picture_path_stays_in_its_folder(client, settings, name):
    settings.MEDIA_ROOT.mkdir(exist_ok=True)
    assert client.get("/pictures/" + name.format(home=settings.HOME)).status_code == 404


@pytest.mark.django_db
def test_a_nul_character_is_refused_before_it_reaches_the_database(client_as):
    assert client_as("admin").get("/people/?q=%00").status_code == 400
