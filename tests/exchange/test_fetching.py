"""Feeds and pictures, from servers on this machine's loopback."""

import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.utils import timezone
from requests_hardened import ip_filter_adapter

from apps.catalog.models import Product
from apps.core.errors import Refused
from apps.core.models import Shop
from apps.exchange import feeds, limits, remote_pictures
from apps.exchange.fetching import fetch
from apps.exchange.models import Feed, MissedPicture
from apps.exchange.report import unwatched
from tests.exchange.samples import GOOGLE, picture, product


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        page = self.server.pages.get(self.path)
        self.send_response(404 if page is None else 302 if isinstance(page, str) else 200)
        if isinstance(page, str):
            self.send_header("Location", page)
        self.end_headers()
        self.wfile.write(page if isinstance(page, bytes) else b"")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(db):
    """Its `pages` has bytes for a file, and a URL for a redirect."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def allowed(db):
    Shop.objects.update_or_create(id=1, defaults={"private_addresses": True})


def test_a_private_address_is_not_reached_by_default(site):
    feed = Feed.objects.create(url=f"{site.url}/feed?secret=1")

    with pytest.raises(Refused, match="leads to a private address"):
        feeds.import_feed(feed, unwatched)

    assert site.asked == []
    assert "secret" not in Feed.objects.get().error


def test_a_redirect_to_a_private_address_is_not_followed(site, monkeypatch):
    real = ip_filter_adapter.filter_host

    def with_a_public_shop(host, port, **options):
        return "127.0.0.1" if host == "shop.test" else real(host, port, **options)

    monkeypatch.setattr(ip_filter_adapter, "filter_host", with_a_public_shop)
    site.pages = {"/out": f"{site.url}/inside", "/inside": b"secret"}

    with pytest.raises(Refused, match="leads to a private address"):
        fetch(f"http://shop.test:{site.server_port}/out", private_addresses=False, most_bytes=99, most_seconds=9)
    assert site.asked == ["/out"]


def test_a_feed_is_imported_when_due_and_delists_a_few_products_but_not_many(site, allowed, bring):
    many = GOOGLE + "".join(f"{n}\t\tMug {n}\t5.00 EUR\tin stock\n" for n in range(9))
    site.pages = {"/feed": f"{site.url}/moved", "/moved": f"{many}old\t\tOld\t5.00 EUR\tin stock\n".encode()}
    feed = Feed.objects.create(url=f"{site.url}/feed", hours=1, full=True)
    assert (feeds.claim_due(), feeds.claim_due()) == ([feed], [])
    feeds.import_feed(feed, unwatched)

    site.pages["/moved"] = many.encode()
    feeds.import_feed(feed, unwatched)
    assert list(Product.objects.filter(delisted=True)) == [product("old")]

    site.pages["/moved"] = (GOOGLE.replace("30.00", "31.00") + many.splitlines(keepends=True)[-1]).encode()
    with pytest.raises(Refused, match="lacks 8 of 12 products"):
        feeds.import_feed(feed, unwatched)
    assert (Product.objects.filter(delisted=True).count(), product("bag").price) == (1, 30)
    Feed.objects.update(tried=timezone.now() - timedelta(hours=1))
    assert feeds.claim_due() == [feed]


def test_pictures_are_fetched_once_and_again_when_their_url_changes(site, allowed, bring, monkeypatch):
    monkeypatch.setattr(limits, "PICTURE_BYTES", limits.MB)
    site.pages = {"/a": picture(), "/b": picture((9, 9)), "/page": b"<html>", "/huge": bytes(limits.MB + 1)}
    products = "sku,title,image\n" + "\n".join(
        f"{name},Hat,{site.url}/{name}" for name in ("a", "page", "huge", "dead")
    )
    bring(products=products)

    assert remote_pictures.fetch_batch(unwatched) == "Pictures fetched: 1. Not to be had: 3."
    causes = dict(MissedPicture.objects.values_list("product__sku", "cause"))
    assert causes == {"page": "is not a picture", "huge": "is larger than 1 MB", "dead": "answered 404"}
    first = product("a").picture
    bring(products=products)
    assert not remote_pictures.waiting().exists()

    bring(products=products.replace("/a\n", "/b\n"))
    remote_pictures.fetch_batch(unwatched)
    assert product("a").picture not in ("", first)
