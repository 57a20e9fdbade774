"""The demo as pip installs it, outside the checkout, and what it does when its processes fail."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
import urllib.request
from contextlib import contextmanager

import pytest

from apps.core.locks import Lock
from tests.installations import ROOT, Installation, Visitor, eventually

SHIPPED = ["apps", "ml", "templates", "static"]


def installed_from_git(folder):
    """pip builds a wheel from a clone, and installs that. What it depends on is here already."""
    source = folder / "source"
    for name in SHIPPED:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements.txt", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    git = ["git", "-C", source, "-c", "user.name=Tests", "-c", "user.email=tests@example.com"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "--message", "All"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--target", folder / "installed"]
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *options, f"git+{source.as_uri()}"], check=True)
    shutil.rmtree(source)
    for compiled in (ROOT / "ml").rglob("*.nb[ic]"):  # numba takes these if their source has its old time
        module = (compiled.parents[1] / f"{compiled.name.partition('.')[0]}.py").relative_to(ROOT)
        if (ROOT / module).exists():
            shutil.copystat(ROOT / module, folder / "installed" / module)
            shutil.copy(compiled, folder / "installed" / compiled.relative_to(ROOT))
    return folder / "installed"


class Demo:
    def __init__(self, folder):
        self.installed = installed_from_git(folder)
        nowhere = f"postgres://real@/real?host={folder}"
        self.shop = Installation(folder, PYTHONPATH=str(self.installed), DATABASE_URL=nowhere)
        self.server = self.shop.serve("demo", "--products", "60")
        self.shop.environment["GOESWITH_DEMO"] = "1"
        self.shop.cluster = self.shop.home / "demo" / "postgres"
        self.key = self.shop.add_key()
        self.sku = self.shop.ask("SELECT min(sku) FROM catalog_product")

    def complements(self, server=None, **query):
        status, answer = (server or self.server).call("/api/v1/complements", key=self.key, sku=self.sku, **query)
        assert (status, len(answer["items"])) == (200, 5)
        return answer["release"], [(item["sku"], item["score"]) for item in answer["items"]]

    def kill_worker(self, queue):
        os.killpg(os.getpgid(self.shop.workers(queue)[0].pid), signal.SIGKILL)

    @contextmanager
    def killing_before_the_commit(self, queue):
        """A job that is started inside writes all its rows, is held up at the change log, and is killed there."""
        with self.shop.connect() as database, database.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [int(Lock.CHANGES)])
            yield
            waiting = f"SELECT count(*) FROM pg_locks WHERE objid = {int(Lock.CHANGES)} AND NOT granted"
            eventually(lambda: self.shop.ask(waiting), 120)
            self.kill_worker(queue)

    def attempts_of(self, job):
        """Once it is done."""
        state = f"SELECT state FROM jobs_job WHERE id = {job}"
        eventually(lambda: self.shop.ask(state) not in ("waiting", "running"), 240)
        assert self.shop.ask(state) == "done"
        return self.shop.ask(f"SELECT attempt FROM jobs_job WHERE id = {job}")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    demo = Demo(tmp_path_factory.mktemp("demo"))
    yield demo
    demo.shop.close()


def files_in(folder):
    paths = (path for name in SHIPPED for path in (folder / name).rglob("*"))
    return {
        path.relative_to(folder)
        for path in paths
        if path.is_file() and path.parent.name != "__pycache__" and path.stem[0] != "."
    }


def test_the_wheel_holds_every_file_and_the_demo_keeps_to_its_own_folder(demo):
    assert files_in(demo.installed) == files_in(ROOT)
    assert [path.name for path in demo.shop.home.iterdir()] == ["demo"]
    assert demo.shop.python("from django.conf import settings; print(settings.BASE_DIR)") == str(demo.installed)
    said = demo.shop.start(demo.installed / "bin" / "goeswith", "--help", stdout=subprocess.PIPE).communicate()[0]
    assert "what goes with each product" in said


def test_one_click_signs_in_and_a_refresh_outlives_its_worker_and_the_database(demo, page):
    before = demo.complements()
    page.goto(demo.server.url)
    page.get_by_role("button", name="Sign in as merchandiser").click()
    page.get_by_text("This is a simulated shop").wait_for()

    with (demo.shop.cluster / "start.lock").open() as restarts:
        fcntl.flock(restarts, fcntl.LOCK_EX)  # or the first process to miss Postgres would start it again
        os.kill(int((demo.shop.cluster / "data" / "postmaster.pid").read_text().split()[0]), signal.SIGQUIT)
        eventually(lambda: demo.server.call("/healthz") == (200, {"release": before[0], "database": False}))
        assert demo.complements() == demo.complements(shopper="anyone") == before
    eventually(lambda: demo.server.call("/healthz")[1]["database"])

    job = demo.shop.python("from apps.jobs.queue import enqueue; print(enqueue('refresh', quick=True).pk)")
    eventually(lambda: demo.shop.ask(f"SELECT state = 'running' FROM jobs_job WHERE id = {job}"))
    demo.kill_worker("training")
    page.goto(f"{demo.server.url}/jobs/{job}/")
    assert demo.complements() == before
    page.get_by_text(" is live.").wait_for(timeout=240_000)
    assert demo.shop.ask(f"SELECT attempt FROM jobs_job WHERE id = {job}") == 2
    eventually(lambda: demo.complements()[0] > before[0])


def test_a_worker_killed_as_it_publishes_leaves_the_old_release_live_and_then_makes_one_new_one(demo):
    before, releases = demo.complements(), "SELECT count(*) FROM releases_release"
    count = demo.shop.ask(releases)
    with demo.killing_before_the_commit("training"):
        job = demo.shop.python("from apps.jobs.queue import enqueue; print(enqueue('refresh', quick=True).pk)")
    assert len(list((demo.shop.home / "demo" / "releases").iterdir())) == count + 1
    assert (demo.shop.ask(releases), demo.complements()) == (count, before)

    assert demo.attempts_of(job) == 2
    assert demo.shop.ask(releases) == len(list((demo.shop.home / "demo" / "releases").iterdir())) == count + 1
    eventually(lambda: demo.complements()[0] > before[0])


def test_a_job_that_is_delivered_three_times_runs_once(demo):
    job = demo.shop.python(
        "from apps.jobs.queue import enqueue, nudge\n"
        "job = enqueue('export', format='native', preview=False); nudge(job); nudge(job); print(job.pk)"
    )
    after = demo.shop.python("from apps.jobs.queue import enqueue; print(enqueue('prune-views').pk)")
    assert demo.attempts_of(after) == demo.attempts_of(job) == 1
    assert demo.server.log.read_text().count(f"(job {job}) started") == 1


def test_a_backup_made_while_serving_restores_to_the_same_answers_and_rows(demo, installation):
    backup, before = demo.shop.folder / "shop.zip", demo.complements()
    demo.shop.run("backup", backup)
    assert backup.stat().st_mode & 0o077 == 0
    (installation.folder / "cut.zip").write_bytes(backup.read_bytes()[:-9000])
    assert "is damaged" in installation.run("restore", "cut.zip", check=False).stderr
    installation.run("restore", backup)
    assert "not empty" in installation.run("restore", backup, check=False).stderr
    installation.add_key()  # New rows get ids after the restored ones.

    restored = installation.serve()
    assert demo.complements(restored) == before
    picture = restored.call("/api/v1/complements", key=demo.key, sku=demo.sku)[1]["items"][0]["image"]
    assert "immutable" in urllib.request.urlopen(picture).headers["Cache-Control"]
    counts = "from django.apps import apps; print([apps.get_model(m).objects.count() for m in {}])"
    counts = counts.format(["activity.Event", "catalog.Variant", "rules.CategoryPair", "core.Edit", "core.User"])
    assert installation.python(counts) == demo.shop.python(counts)


def test_a_release_damaged_before_a_start_or_while_serving_gives_way_to_the_one_before(demo, installation):
    if demo.shop.ask("SELECT count(*) FROM releases_release") == 1:  # when this test runs alone
        demo.shop.run("refresh", "--quick")
    demo.shop.run("backup", backup := installation.folder / "shop.zip")
    installation.run("restore", backup)
    newest = "SELECT {} FROM releases_release ORDER BY published DESC OFFSET {}"
    live, before = demo.shop.ask(newest.format("folder", 0)), demo.shop.ask(newest.format("id", 1))
    next((installation.home / "releases" / live).glob("*.npy")).write_bytes(b"")

    server = installation.serve()

    assert demo.complements(server)[0] == before
    eventually(lambda: installation.ask("SELECT count(*) FROM jobs_job WHERE kind = 'refresh' AND state = 'running'"))

    mapped = installation.home / "releases" / demo.shop.ask(newest.format("folder", 1))
    with max(mapped.glob("*.npy"), key=lambda file: file.stat().st_size).open("r+b") as file:
        file.write(b"damage")
    eventually(lambda: f"Release {before} is passed over" in server.log.read_text())
    eventually(lambda: demo.complements(server)[0] != before)


def test_metrics_count_the_calls_and_the_log_holds_no_key_or_shopper(demo):
    demo.complements(shopper="ann@example.com")
    demo.server.call("/api/v1/complements", key="gw_sk_mistyped", shopper="ann@example.com")
    demo.server.call("/api/v1/events", key=demo.key, body=[{"shopper": "ann@example.com", "type": "wish"}])
    request = urllib.request.Request(f"{demo.server.url}/metrics", headers={"Authorization": f"Bearer {demo.key}"})
    metrics = urllib.request.urlopen(request).read().decode()
    assert 'goeswith_call_seconds_count{call="api-complements",status="401"} 1.0' in metrics
    assert 'goeswith_check_fine{check="Release"} 1.0' in metrics

    log = demo.server.log.read_text()
    assert not any(secret in log for secret in ("gw_sk_", "ann@", "ann%40"))
    assert all("message" in json.loads(line) for line in log.splitlines() if line.startswith("{"))


def test_a_worker_killed_during_an_import_stores_nothing_and_then_all_of_it_once(demo):
    before, admin = demo.complements(), Visitor(demo.server)
    admin.submit("/sign-in/demo/", role="admin")
    files = {
        "products.csv": "sku,title\nnew-1,Hat\nnew-2,Cap",
        "events.csv": "time,shopper,type,sku\n2026-01-01,ann,purchase,new-1\n2026-01-01,ann,purchase,new-2",
    }
    page = admin.submit("/import/uploads/", files=[("files", file) for file in files.items()]).url
    job, stored = "SELECT job_id FROM exchange_upload", "SELECT count(*) FROM catalog_product WHERE sku LIKE 'new-_'"
    demo.attempts_of(demo.shop.ask(job))
    events = demo.shop.ask("SELECT count(*) FROM activity_event")

    with demo.killing_before_the_commit("general"):
        admin.submit(f"{page}decide/")
    assert (demo.shop.ask(stored), demo.shop.ask("SELECT count(*) FROM activity_event")) == (0, events)
    assert demo.complements() == before

    assert demo.attempts_of(demo.shop.ask(job)) == 2
    assert (demo.shop.ask(stored), demo.shop.ask("SELECT count(*) FROM activity_event")) == (2, events + 2)
    eventually(lambda: demo.server.call("/api/v1/complements", key=demo.key, sku="new-1")[0] == 200)
