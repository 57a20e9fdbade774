"""Feeds that are cut short, slow, or share a catalog. The server is on this machine's loopback."""

import gzip
import json
import socketserver
import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.catalog.models import Product
from apps.core.errors import Refused
from apps.core.models import Shop
from apps.exchange import feeds, fetching, remote_pictures
from apps.exchange.models import Feed
from apps.exchange.report import unwatched
from apps.jobs.models import Job
from apps.jobs.progress import Stopped
from apps.jobs.running import run_waiting
from apps.project.status import findings
from tests.exchange.samples import picture

OK = b"HTTP/1.1 200 OK\r\nConnection: close\r\n"


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        while self.rfile.readline().strip():
            pass
        self.wfile.write(self.server.answer)
        if self.server.stalls:
            self.server.over.wait()


@pytest.fixture
def site(db, monkeypatch):
    """It sends its `answer` as it is, and then hangs up, unless it `stalls`."""
    monkeypatch.setattr(fetching, "POLL_SECONDS", 0.01)
    Shop.objects.update_or_create(id=1, defaults={"private_addresses": True})
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.stalls, server.over = (
            f"http://127.0.0.1:{server.server_address[1]}",
            False,
            threading.Event(),
        )
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.fixture
def pull(site):
    def serve_and_import(body, name="a"):
        site.answer = OK + b"\r\n" + (body if isinstance(body, bytes) else body.encode())
        return feeds.import_feed(Feed.objects.get_or_create(url=f"{site.url}/{name}", full=True)[0], unwatched)

    return serve_and_import


def catalog(skus):
    return "id,title,price,availability\n" + "".join(f"{sku},Mug {sku},125.00 EUR,out of stock\n" for sku in skus)


def stored():
    return list(Product.objects.order_by("id").values_list("sku", "title", "price", "stock_share", "delisted"))


def delisted():
    return sorted(Product.objects.filter(delisted=True).values_list("sku", flat=True))


WHOLE = catalog(range(30))
AT = WHOLE.index("24,Mug")


@pytest.mark.parametrize("whole", [WHOLE, WHOLE.rstrip()], ids=["with a last line break", "without"])
def test_a_feed_that_is_cut_anywhere_changes_nothing(pull, whole):
    pull(whole)
    before = stored()
    records = json.dumps([{"sku": n, "title": "Cup"} for n in range(30)])
    items = "<rss>" + "".join(f"<item><id>{n}</id><title>Cup</title><link>/</link></item>" for n in range(25))
    cuts = [WHOLE[: AT + length] for length in (0, 1, 10, 12, 21, 27)]

    for cut in [*cuts, records[:-40], items, gzip.compress(WHOLE.encode())[:-20], b""]:
        Feed.objects.update(suspect_skus=None)
        with pytest.raises(Refused):
            pull(cut)
        assert stored() == before


def test_status_has_one_line_for_a_feed(pull):
    pull(WHOLE)

    assert [finding.fine for finding in findings() if finding.subject.startswith("Feed")] == [True]


@pytest.mark.parametrize("length", [10, 27])
def test_a_new_feed_that_is_cut_does_not_change_uploaded_products(pull, bring, length):
    bring(products=WHOLE)
    before = stored()

    with pytest.raises(Refused, match="nothing was imported"):
        pull(WHOLE[: AT + length])
    assert stored() == before


def test_a_feed_that_lost_its_last_products_is_believed_the_second_time(pull):
    pull(WHOLE)
    with pytest.raises(Refused, match="may be cut short"):
        pull(catalog(range(28)))

    pull(catalog(range(28)))
    assert delisted() == ["28", "29"]


def test_a_feed_delists_only_what_it_had_and_no_other_feed_has(pull, bring):
    bring(products="sku,title\nuploaded,Hat")
    pull(catalog(["own", "shared", *range(9)]))
    pull(catalog(["shared", "other", "last"]), "b")
    assert delisted() == []

    assert pull(catalog(range(9))).absent == ["own"]
    assert delisted() == ["own"]
    pull(catalog(["other", "last"]), "b")
    assert delisted() == ["own", "shared"]

    bring(products="sku,title\nown,Mug")
    pull(catalog(range(9)))
    assert delisted() == ["shared"]


def test_a_feed_with_a_refused_row_delists_only_once_that_is_mended(pull):
    pull(WHOLE)
    pull(catalog(range(1, 30)).replace("Mug 7,", "Mug, 7,"))
    assert delisted() == []

    pull(catalog(range(1, 30)))
    assert delisted() == ["0"]


def test_nothing_is_delisted_until_feeds_from_before_an_upgrade_have_shown_their_products(pull, site):
    Feed.objects.create(url=f"{site.url}/b", full=True, succeeded=timezone.now())
    pull(WHOLE)

    assert "Nothing is delisted until" in str(pull(catalog(range(2, 30))))
    pull(catalog([0]), "b")
    assert delisted() == []
    pull(catalog(range(2, 30)))
    assert delisted() == ["1"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (OK + b"Content-Length: 99\r\n\r\nid,title\n", "broke off before the end"),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n9\r\nid,title\n\r\n", "broke off before the end"),
        (OK + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(WHOLE.encode())[:-20], "broke off before the end"),
        (OK + b"Content-Encoding: gzip\r\n\r\nid,title\n", "sent compressed data that is damaged"),
        (b"", "closed the connection without an answer"),
        (b"Hello\r\n", "could not be reached, or is not a web server"),
        (b"HTTP/1.1 302 Found\r\nConnection: close\r\nLocation: /\r\n\r\n", "redirects too many times"),
    ],
    ids=lambda value: value if isinstance(value, str) else "answer",
)
def test_a_failed_download_names_its_cause(site, answer, cause):
    site.answer = answer

    with pytest.raises(Refused, match=f"^The feed at 127.0.0.1 {cause}.$"):
        feeds.download(Feed(url=site.url), unwatched)


def test_an_answer_in_gzip_is_unpacked(site):
    site.answer = OK + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(WHOLE.encode())

    assert feeds.download(Feed(url=site.url), unwatched) == WHOLE.encode()


@pytest.mark.parametrize("answer", [OK, OK + b"\r\nid"], ids=["in the headers", "in the body"])
def test_a_feed_that_stalls_can_be_cancelled_and_is_given_up(site, monkeypatch, answer):
    site.answer, site.stalls, calls = answer, True, []

    def cancelled_soon(share, step):
        calls.append(step)
        if len(calls) == 5:
            raise Stopped

    with pytest.raises(Stopped):
        feeds.download(Feed(url=site.url), cancelled_soon)
    monkeypatch.setattr(fetching, "SLOW_AFTER", 0)
    with pytest.raises(Refused, match="is too slow"):
        feeds.download(Feed(url=site.url), unwatched)


def test_a_download_gives_its_worker_up_to_an_upload(site, monkeypatch):
    monkeypatch.setattr("apps.jobs.courtesy.nudge", lambda job: None)
    site.answer = OK + b"\r\n" + WHOLE.encode()
    job = Job.objects.create(kind="import-feed", params={"feed": Feed.objects.create(url=site.url).pk})
    Job.objects.create(kind="preview-upload", created=timezone.now() - timedelta(minutes=1))

    run_waiting(job.pk)

    job.refresh_from_db()
    assert (job.state, job.attempt, Feed.objects.get().error) == (Job.State.WAITING, 1, "")


def test_a_first_catalog_by_feed_starts_a_refresh_and_a_later_import_does_not(site):
    feed, refreshes = Feed.objects.create(url=site.url), []
    for size in (9, 10):
        site.answer = OK + b"\r\n" + catalog(range(size)).encode()
        run_waiting(Job.objects.create(kind="import-feed", params={"feed": feed.pk}).pk)
        refreshes.append(Job.objects.filter(kind="refresh").delete()[0])

    assert (refreshes, Product.objects.count()) == ([1, 0], 10)


def test_a_slow_batch_of_pictures_ends_early_and_keeps_what_it_has(site, bring, monkeypatch):
    monkeypatch.setattr(remote_pictures, "BATCH_SECONDS", 0)
    site.answer = OK + b"\r\n" + picture()
    bring(products=f"sku,title,image\nA,Hat,{site.url}/a\nB,Cap,{site.url}/b\n")

    assert remote_pictures.fetch_batch(unwatched) == "Pictures fetched: 1. Not to be had: 0."
    assert remote_pictures.waiting().count() == 1
