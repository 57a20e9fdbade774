import sys

import pytest

pytest_plugins = [
    "tests.accessibility",
    "tests.boutique",
    "tests.browsers",
    "tests.installations",
    "tests.servers",
    "tests.tiny_shop",
]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Files that start servers go first, so that quick ones are left to even out the test processes at the end."""
    slow = {item.path for item in items if {"installation", "browser"} & set(item.fixturenames)}
    items.sort(key=lambda item: (item.path.parent.name != "project", item.path not in slow))


@pytest.fixture(autouse=True)
def fresh_engine():
    """Each test's database is new, and so must be what the process holds of it."""
    yield
    if engine := sys.modules.get("apps.recommend.engine"):
        engine.forget()


@pytest.fixture
def person(django_user_model):
    """`person("librarian")` is the user of that role, who is named after it."""
    return lambda role: django_user_model.objects.get_or_create(username=role, role=role)[0]


@pytest.fixture
def client_as(person):
    """`client_as("librarian")` is a test client that is signed in with that role."""
    from django.test import Client

    def signed_in(role):
        client = Client()
        client.force_login(person(role))
        return client

    return signed_in
