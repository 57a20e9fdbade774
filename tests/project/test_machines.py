"""One shop on three machines that share Postgres, Redis and a bucket, and no folder. The tests tell one story."""

import io
import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import psycopg2
import pytest
import requests
from django.conf import settings
from PIL import Image

from apps.project.postgres.cluster import DATABASE, ROLE, cluster_in
from tests.installations import PASSWORD, Installation, eventually
from tests.servers import Redis
from tests.tiny_shop import write_shop


class Site:
    def __init__(self, folders, store):
        self.folders, self.store, self.machines = folders, store, []
        self.redis = Redis(folders.mktemp("redis"))
        self.shared = store.environment | {
            "DATABASE_URL": self._new_database(),
            "CELERY_BROKER_URL": self.redis.url,
            "GOESWITH_STORAGE": "s3://shop/site",
            "GOESWITH_SECRET_KEY": "the same on every machine",
        }
        self.front, self.first, self.second = (self.machine(name) for name in ("front", "first", "second"))

    def open(self):
        self.key = self.front.python(
            "from apps.api import keys; from apps.core import people\n"
            f"people.add(name='admin', role='admin', password='{PASSWORD}')\n"
            "print(keys.add(name='tests'))"
        )
        with ThreadPoolExecutor() as pool:
            workers = [pool.submit(self.first.work), pool.submit(self.second.work, "--only", "training")]
            self.web = self.front.serve("web")
            self.workers = [worker.result() for worker in workers]
        self.browser = requests.Session()
        self.browser.trust_env = False
        self.get("/sign-in/")
        self.post("/sign-in/", username="admin", password=PASSWORD)

    def _new_database(self):
        (cluster := cluster_in(settings.HOME)).attach()
        host = str(cluster.socket_folder).replace("/self/", f"/{os.getpid()}/")
        server = psycopg2.connect(host=host, user=ROLE, dbname=DATABASE)
        server.autocommit = True
        server.cursor().execute("CREATE DATABASE machines")
        server.close()
        self.database = psycopg2.connect(host=host, user=ROLE, dbname="machines")
        self.database.autocommit = True
        return f"postgres://{ROLE}@/machines?host={host}"

    def machine(self, name, **changes):
        self.machines.append(Installation(self.folders.mktemp(name), **self.shared | changes))
        return self.machines[-1]

    def rows(self, sql):
        with self.database.cursor() as cursor:
            cursor.execute(sql)
            return cursor.description and cursor.fetchall()

    def finished(self, kind):
        ended = f"SELECT state, error FROM jobs_job WHERE kind = '{kind}' AND finished IS NOT NULL"
        assert eventually(lambda: self.rows(ended), 280) == [("done", "")]

    def get(self, path):
        return self.browser.get(self.web.url + path, timeout=30)

    def post(self, path, files=None, **form):
        form["csrfmiddlewaretoken"] = self.browser.cookies["csrftoken"]
        response = self.browser.post(self.web.url + path, form, files=files, timeout=30)
        assert response.ok, response.text
        return response

    def complements(self):
        return self.web.call("/api/v1/complements", key=self.key, sku="Alven-Tap", limit=3)[1]

    def close(self):
        with ThreadPoolExecutor() as pool:
            list(pool.map(Installation.close, self.machines))
        self.redis.stop()
        self.database.close()


def name_of(machine):
    return f"{socket.gethostname()}:{machine.home}"


@pytest.fixture(scope="module")
def site(tmp_path_factory, object_store):
    site = Site(tmp_path_factory, object_store)
    try:
        site.open()
        yield site
    finally:
        site.close()


@pytest.fixture(scope="module")
def imported(site):
    """Files dropped on the web machine. Redis is down when the job is asked for, and comes back empty."""
    shop, picture = write_shop(site.front.folder / "shop", orders=20), io.BytesIO()
    Image.new("RGB", (40, 40), "teal").save(picture, "PNG")
    pl.read_csv(shop / "products.csv").with_columns(image=pl.lit("teal.png")).write_csv(shop / "products.csv")
    pl.read_csv(shop / "collections.csv").head(40).write_csv(shop / "collections.csv")  # too few for the twins
    files = {path.name: path.read_bytes() for path in shop.iterdir()} | {"teal.png": picture.getvalue()}
    site.post("/import/uploads/", [("files", file) for file in files.items()])
    site.finished("preview-upload")
    site.redis.stop()
    site.post("/import/uploads/1/decide/")
    site.redis.start()
    site.rows("UPDATE jobs_job SET heard = heard - interval '1 minute' WHERE state = 'waiting'")
    site.rows("BEGIN; LOCK refresh_part IN SHARE MODE")  # So small a refresh could end before its helper is up.
    site.finished("import-upload")


@pytest.fixture(scope="module")
def refreshed(site, imported):
    """The import brings a quick release and a full one. The helping worker is killed with a network in hand."""
    eventually(lambda: site.rows("SELECT id FROM jobs_job WHERE step = 'Waiting for a part'"), 200)
    site.rows("COMMIT")
    in_hand = "SELECT title, worker FROM refresh_part WHERE state = 'taken' AND work = 'fit_neural'"
    ((title, worker),) = eventually(lambda: site.rows(in_hand), 200)
    (helper,) = (machine for machine in (site.first, site.second) if name_of(machine) == worker)
    for process in helper.workers("training"):
        process.kill()
    site.finished("refresh")
    return title, worker


def test_an_upload_is_imported_by_another_machine_after_redis_lost_its_job(site, imported):
    assert site.rows("SELECT count(*) FROM catalog_product") == [(80,)]
    assert not [machine for machine in site.machines if any(machine.home.glob("exchange/*"))]


def test_both_workers_do_parts_and_the_part_of_one_that_is_killed_is_redone(site, refreshed):
    quick, full = (report["parts"] for (report,) in site.rows("SELECT report FROM releases_release ORDER BY id"))
    assert {part["worker"] for part in quick} == {name_of(site.first), name_of(site.second)}
    title, killed = refreshed
    assert [part["worker"] != killed for part in full if part["title"] == title] == [True]
    assert killed in site.get("/releases/1/sources/").text
    assert site.store.keys("site/parts/") == set()


def test_the_web_machine_serves_the_lists_and_pictures_that_others_made(site, refreshed):
    eventually(lambda: site.complements()["release"] == 2)
    items = site.complements()["items"]
    assert {item["sku"] for item in items} == {"Alven-Mirror", "Alven-Towel", "Alven-Shelf"}
    picture = site.get(items[0]["image"].removeprefix(site.web.url))
    assert Image.open(io.BytesIO(picture.content)).size == (40, 40)
    assert site.get("/pictures/no/such.jpg").status_code == 404
    assert "s3://shop/site answers." in site.get("/status/").text


def test_a_refresh_on_one_machine_makes_the_same_arrays_as_the_shared_one(site, refreshed):
    for worker in site.workers:
        worker.stop()
    assert "Parts done" not in site.first.run("refresh", "--quick").stdout
    shared, _, alone = (
        json.load(site.store.bucket.Object(f"site/releases/{folder}/manifest.json").get()["Body"])
        for (folder,) in site.rows("SELECT folder FROM releases_release ORDER BY id")
    )
    assert shared == alone


def test_the_storefront_answers_while_the_bucket_hangs(site, refreshed):
    picture = site.web.url + site.complements()["items"][0]["image"].removeprefix(site.web.url)
    with ThreadPoolExecutor(6) as pool, site.store.frozen():
        asked = [pool.submit(site.browser.get, picture, timeout=60) for _ in range(6)]
        eventually(lambda: sum(one.done() for one in asked) == 4)
        assert len(site.complements()["items"]) == 3
    assert sorted(one.result().status_code for one in asked) == [200, 200, 503, 503, 503, 503]


@pytest.mark.parametrize(
    ("variable", "command"), [("GOESWITH_SECRET_KEY", ["worker"]), ("GOESWITH_STORAGE", ["key", "add", "stray"])]
)
def test_a_machine_that_differs_from_those_running_is_refused(site, variable, command):
    refused = site.machine("stray", **{variable: ""}).run(*command, check=False)
    assert refused.returncode == 1
    assert refused.stderr.startswith(f"Error: GoesWith is running on this database with another {variable}.")
