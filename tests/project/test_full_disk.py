"""A served shop that runs out of room. Postgres has a disk of its own, so that a test says which write fails."""

from contextlib import closing

import psycopg2
import pytest

from tests.exchange.samples import picture
from tests.installations import PASSWORD, Installation, Visitor, eventually
from tests.small_disks import SmallDisk
from tests.tiny_shop import write_shop

SET_UP = """
from pathlib import Path
from apps.api import keys
from apps.core import people
from apps.core.models import Shop
from apps.exchange.importing import import_files
from apps.jobs.running import run_here
Shop.objects.update_or_create(id=1, defaults={{"daily_refresh": False}})
people.add(name="admin", role="admin", password={password!r})
import_files([Path({files!r})])
run_here("refresh", quick=True)
print(keys.add(name="Storefront"))
"""
REFRESH = "from apps.jobs.queue import enqueue; print(enqueue('refresh', quick=True).pk)"


class Cramped(Installation):
    def __init__(self, folder, disk, database_disk):
        super().__init__(folder, under=database_disk.under)
        self.disk, self.database_disk, self.cluster = disk, database_disk, database_disk.view
        self.key = self.python(SET_UP.format(password=PASSWORD, files=str(write_shop(folder / "shop", orders=30))))
        self.server = self.serve()
        self.admin = Visitor(self.server)
        self.admin.submit("/sign-in/", username="admin", password=PASSWORD)

    def complements(self, **query):
        status, answer = self.server.call("/api/v1/complements", key=self.key, sku="Alven-Tap", **query)
        assert (status, len(answer["items"])) == (200, 5)
        return answer["release"], answer["items"]

    def files(self, folder):
        return sorted(path for path in (self.disk.view / folder).rglob("*") if path.is_file())

    def outcome(self, job):
        ended = f"SELECT CASE WHEN finished IS NOT NULL THEN state || error END FROM jobs_job WHERE id = {job}"
        return eventually(lambda: self.ask(ended), 120)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cramped")
    with (
        closing(SmallDisk(folder / "home")) as disk,
        closing(SmallDisk(folder / "home" / "postgres", inside=disk)) as database_disk,
        closing(Cramped(folder, disk, database_disk)) as shop,
    ):
        yield shop


def test_a_release_that_does_not_fit_fails_on_the_status_page_and_the_old_one_serves(shop):
    before, files = shop.complements(), shop.files("releases")
    with shop.disk.full(but=50_000):
        assert shop.outcome(shop.python(REFRESH)).startswith("failed")
        assert (shop.complements(), shop.files("releases")) == (before, files)
        assert "The disk is full" in shop.admin.get(f"{shop.server.url}/status/").text


def test_an_upload_that_does_not_fit_is_refused_and_leaves_nothing(shop):
    with shop.disk.full(but=150_000):
        page = shop.admin.upload("products.csv", "sku,title\n" + "A,Hat\n" * 100_000)
    assert (page.status_code, "The disk is full" in page.text) == (200, True)
    assert (shop.files("exchange"), shop.ask("SELECT count(*) FROM exchange_upload")) == ([], 0)


def test_a_backup_that_does_not_fit_leaves_the_one_before_it(shop):
    (shop.disk.view / "backups").mkdir()
    (earlier := shop.disk.view / "backups" / "shop.zip").write_text("yesterday's")
    with shop.disk.full(but=20_000):
        failed = shop.run("backup", shop.home / "backups" / "shop.zip", check=False)
    assert (failed.returncode, failed.stderr.startswith("Error: The disk is full")) == (1, True)
    assert (shop.files("backups"), earlier.read_text()) == ([earlier], "yesterday's")


def test_a_picture_that_does_not_fit_is_not_kept_in_part(shop):
    (shop.folder / "tap.png").write_bytes(picture((640, 640)))
    (shop.folder / "pictured.csv").write_text("sku,title,image\nElsk-Tap,Elsk tap,tap.png")
    with shop.disk.full(but=4096):
        failed = shop.run("import", shop.folder / "pictured.csv", check=False)
    assert "The disk is full" in failed.stderr
    assert shop.files("pictures") == []


def test_when_postgres_has_no_room_lists_go_on_and_all_is_well_again_once_there_is(shop):
    before, events = shop.complements(), shop.ask("SELECT count(*) FROM activity_event")
    views = [{"type": "view", "sku": "Alven-Tap", "shopper": f"viewer-{n}"} for n in range(2000)]
    with shop.connect() as database, shop.disk.full(), shop.database_disk.full():
        assert shop.server.call("/api/v1/events", key=shop.key, body=views)[0] == 503
        with pytest.raises(psycopg2.OperationalError):
            for _ in range(9):  # Postgres stops altogether when it cannot begin the next file of its journal.
                database.cursor().execute("SELECT pg_logical_emit_message(true, '', ''), pg_switch_wal()")
        eventually(lambda: not shop.server.call("/healthz")[1]["database"])
        for _ in range(10):
            assert shop.complements() == shop.complements(shopper="anyone") == before
            assert shop.server.call("/api/v1/events", key=shop.key, body=views[:1])[0] == 503

    eventually(lambda: shop.server.call("/healthz")[1]["database"])
    assert shop.server.call("/api/v1/events", key=shop.key, body=views)[0] == 200
    assert shop.ask("SELECT count(*) FROM activity_event") == events + len(views)
    assert shop.outcome(shop.python(REFRESH)) == "done"
    eventually(lambda: shop.complements()[0] > before[0])
