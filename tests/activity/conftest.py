import pytest

from apps.exchange.importing import import_files
from tests.api.conftest import api, products, public_api  # noqa: F401


def _poster(client):
    def post(*events, status=200, address="127.0.0.1"):
        response = client.post("/api/v1/events", list(events), content_type="application/json", REMOTE_ADDR=address)
        assert response.status_code == status, response.json()
        return response.json()

    return post


@pytest.fixture
def server(api):  # noqa: F811
    """`server(event, …)` posts events with a secret key, and gives the answer."""
    return _poster(api)


@pytest.fixture
def page(public_api):  # noqa: F811
    """`page(event, …)` posts events with a publishable key, and gives the answer."""
    return _poster(public_api)


@pytest.fixture
def bring(products, tmp_path):  # noqa: F811
    """`bring("time,shopper,…")` imports a file with that content, and gives its counts of events."""

    def write_and_import(*lines):
        (tmp_path / "file.csv").write_text("\n".join(lines))
        return import_files([tmp_path / "file.csv"]).files[0]

    return write_and_import
