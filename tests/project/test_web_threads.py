"""Whatever a stranger or a page sends to a real web process, it keeps a thread for lists and collections."""

import http.client
import json
import select
import socket
from contextlib import ExitStack, closing, contextmanager, suppress

import psutil
import pytest

from tests.installations import PASSWORD, Installation, Visitor, eventually

SET_UP = f"""
from apps.api.keys import add
from apps.core.models import User
from apps.exchange.updates import update_products
User.objects.create_user("admin", password="{PASSWORD}", role="admin")
update_products([dict(sku=sku, title=sku, category=sku) for sku in ("hat", "bag")])
print(add(name="Server"), add(name="Pages", publishable=True))
"""
VIEW = json.dumps([{"type": "view", "sku": "hat", "visitor": "v1"}]).encode()
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Shop(Installation):
    def open(self):
        self.secret, self.publishable = self.python(SET_UP).split()
        self.server = self.serve("web")

    def send(self, path, body=None, *, key="", headers=None, address="127.0.0.1"):
        """Sends a request without waiting for its answer. A body that is an iterator is sent in chunks."""
        connection = http.client.HTTPConnection(self.server.url.removeprefix("http://"), None, 20, (address, 0))
        self.connections.enter_context(closing(connection))
        with suppress(ConnectionError):  # The server may answer and hang up before it has the whole body.
            method = "GET" if body is None else "POST"
            connection.request(method, path, body, {"Authorization": f"Bearer {key}"} | (headers or {}))
        return connection

    def status(self, *arguments, **options):
        response = self.send(*arguments, **options).getresponse()
        response.read()
        return response.status

    def serves_the_storefront(self):
        paths = ["/api/v1/complements?sku=hat", "/api/v1/collection?sku=hat", "/static/widget.js", "/healthz"]
        return {self.status(path, key=self.publishable) for path in paths} == {200}

    @contextmanager
    def database_frozen(self):
        postmaster = psutil.Process(int((self.cluster / "data" / "postmaster.pid").read_text().split()[0]))
        postmaster.suspend()
        processes = [postmaster, *postmaster.children()]
        try:
            for process in processes:
                process.suspend()
            eventually(lambda: {process.status() for process in processes} <= {"stopped", "zombie"})
            yield
        finally:
            for process in processes:
                process.resume()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with closing(Shop(tmp_path_factory.mktemp("threads"))) as shop:
        shop.open()
        yield shop


@pytest.fixture
def shop(running):
    with ExitStack() as running.connections:
        eventually(lambda: running.status("/api/v1/events", VIEW, key=running.secret) == 200)
        yield running


def first_statuses(connections, count):
    """The statuses of the connections that have been answered, once `count` of them have."""

    def answered():
        ready = [one for one in connections if select.select([one.sock], [], [], 0)[0]]
        return ready if len(ready) >= count else None

    return [one.getresponse().status for one in eventually(answered, 20)]


def test_lists_go_on_while_the_database_is_frozen_and_what_needs_it_is_refused(shop):
    with shop.database_frozen():
        reports = [shop.send("/api/v1/events", VIEW, key=shop.publishable, address=f"127.0.0.{n}") for n in range(1, 9)]
        assert first_statuses(reports, 5) == [503] * 5
        for path in ("/api/v1/complements?sku=hat", "/metrics"):
            assert shop.status(path, key="gw_sk_wrong") == 401
        assert shop.status("/metrics", key=shop.secret) == 503
        assert shop.status("/api/v1/complements?sku=hat&shopper=ann", key=shop.secret) == 200
        assert (
            shop.status("/sign-in/") == shop.status("/static/none", headers={"Cookie": f"goeswith={'a' * 32}"}) == 503
        )
        assert shop.serves_the_storefront()
    eventually(lambda: shop.status("/sign-in/") == 200)


def test_many_reports_at_once_are_all_stored_while_the_database_is_well(shop):
    reports = [shop.send("/api/v1/events", VIEW, key=shop.publishable) for _ in range(20)]
    assert first_statuses(reports, 20) == [200] * 20


def test_bodies_that_never_end_hold_up_neither_the_lists_nor_other_addresses(shop):
    unfinished = {"key": shop.publishable, "headers": FORM | {"Content-Length": "99"}}
    slow = [shop.send(path, b"[", **unfinished) for path in ("/api/v1/events", "/sign-in/", "/static/widget.js") * 2]
    assert set(first_statuses(slow, 4)) <= {503, 405}
    assert shop.serves_the_storefront()
    assert shop.status("/api/v1/events", VIEW, key=shop.publishable, address="127.0.0.2") == 200


def test_large_static_files_that_nobody_reads_do_not_hold_up_the_lists(shop):
    request = (
        b"GET /static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js HTTP/1.1\r\nHost: localhost\r\n\r\n"
    )
    for _ in range(5):
        reader = shop.connections.enter_context(socket.socket())
        # Small segments keep the kernel's buffers small, as they are for a distant client.
        reader.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        reader.settimeout(20)
        reader.connect(("127.0.0.1", int(shop.server.url.rpartition(":")[2])))
        reader.sendall(request)
        assert reader.recv(12) == b"HTTP/1.1 200"
    assert shop.serves_the_storefront()


@pytest.mark.parametrize(("size", "status"), [(2_000_000, 200), (2_000_001, 413)])
def test_a_call_may_come_in_chunks_up_to_the_limit(shop, size, status):
    assert shop.status("/api/v1/events", iter([VIEW, b" " * (size - len(VIEW))]), key=shop.publishable) == status


def test_a_form_may_come_in_chunks_up_to_the_limit_and_an_upload_must_state_its_length(shop):
    admin = Visitor(shop.server)
    headers = FORM | {"X-CSRFToken": admin.cookies["csrftoken"]}
    fields = iter([b"username=admin", f"&password={PASSWORD}".encode()])
    assert admin.post(f"{admin.url}/sign-in/", fields, headers=headers, allow_redirects=False).status_code == 302
    assert shop.status("/sign-in/", iter([bytes(25 << 20), b"x"]), headers=FORM) == 413

    answer = admin.post(
        f"{admin.url}/import/uploads/", iter([b"--x--"]), headers={"Content-Type": "multipart/form-data"}
    )
    assert (answer.status_code, "Content-Length" in answer.text) == (411, True)


@pytest.mark.parametrize("charset", ["charset=utf-7", "charset=hex", "charset*=utf-8''%00"])
def test_a_query_is_read_as_utf8_whatever_charset_the_request_names(shop, charset):
    options = {"key": shop.secret, "headers": {"Content-Type": f"text/plain; {charset}"}}
    surrogate_in_utf7 = "%2B2AA-"
    for call in ("complements", "collection"):
        assert shop.status(f"/api/v1/{call}?sku={surrogate_in_utf7}", **options) == 404
