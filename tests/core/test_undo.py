"""Undo obeys the permissions and the checks of the action that it takes back."""

from datetime import timedelta

import pytest
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from apps.api import keys
from apps.api.models import Key
from apps.catalog import arranging, suppliers
from apps.catalog.models import Category, SupplierCollection
from apps.core import people
from apps.core.edits import revert
from apps.core.errors import Refused
from apps.core.locks import Lock
from apps.core.models import Edit, User
from apps.experiments import planning
from apps.experiments.models import Experiment
from apps.jobs.queue import enqueue
from apps.jobs.running import run_waiting
from apps.merchandising import hides
from apps.merchandising.models import Collection, Hide
from apps.recommend.engine import engine
from apps.releases import choices, live
from apps.releases.models import Release
from tests.tiny_shop import damage

pytestmark = pytest.mark.django_db

PLAN = {"control": "blend", "challenger": "blend", "weeks": 1}


def latest():
    return Edit.objects.latest("id")


def undo(client, edit):
    return client.post(f"/edits/{edit.pk}/undo/", {"next": "/history/"}, follow=True)


def outcome(job):
    run_waiting(job.pk)
    job.refresh_from_db()
    return job.state, job.error


@pytest.fixture
def wait(monkeypatch):
    """`wait(weeks=1)` puts the clock that far ahead."""
    start = timezone.now()
    return lambda **time: monkeypatch.setattr(timezone, "now", lambda: start + timedelta(**time))


def test_undo_cannot_remove_the_last_admin(client_as, person):
    owner, nina = person("admin"), person("validator")
    client = client_as("validator")
    people.change(nina, role="admin", active=True, author=owner)
    promotion = latest()
    people.change(owner, role="librarian", active=True, author=nina)
    assert "at least one admin" in undo(client, promotion).text
    assert people.named("validator").role == "admin"


def test_people_lose_the_undo_of_their_own_steps_with_their_role(client_as, person):
    client, step = client_as("merchandiser"), choices.set_waiting(True, person("merchandiser"))
    assert "Revert" in client.get("/history/").text
    User.objects.update(role="librarian")
    assert "Revert" not in client.get("/history/").text
    assert undo(client, step).status_code == 403


@pytest.mark.parametrize("change", [{"role": "librarian"}, {"is_active": False}])
def test_a_job_is_refused_if_its_author_has_lost_the_role_while_it_waited(boutique, person, change):
    author, hat = person("merchandiser"), boutique["Red Hat"]
    jobs = [
        enqueue("undo", author=author, edit_id=hides.hide(author, None, hat).pk),
        enqueue("approve", author=author, anchor_ids=[boutique["Black Shirt"].pk], release_id=engine().release.id),
    ]
    User.objects.update(**change)
    assert {outcome(job) for job in jobs} == {("failed", "merchandiser may no longer make this change.")}
    assert Hide.objects.exists() and not Collection.objects.exists()


def test_a_merchandiser_undoes_the_start_and_the_stop_of_a_test(client_as):
    client = client_as("merchandiser")
    client.post("/ab-tests/new/", PLAN)
    start = latest()
    client.post(f"/ab-tests/{Experiment.objects.get().pk}/stop/")
    assert undo(client_as("librarian"), latest()).status_code == 403
    assert "Stopped testing" in client.get("/history/").text
    undo(client, latest())
    assert Experiment.objects.get().running
    undo(client, start)
    assert not Experiment.objects.exists()
    undo(client, latest())
    assert Experiment.objects.get().running


def test_steps_stored_without_a_role_get_the_role_of_their_action():
    roles = {
        ("catalog", "catalog.category"): "librarian",
        ("rules", "rules.categorypair"): "librarian",
        ("curation", "merchandising.pin"): "merchandiser",
        ("release", "core.shop"): "merchandiser",
        ("access", "experiments.experiment"): "merchandiser",
        ("access", "api.key"): "admin",
        ("access", "core.user"): "admin",
        ("access curation", "core.shop"): "admin",
    }
    stored = MigrationExecutor(connection).migrate([("core", "0001_initial")]).apps.get_model("core", "Edit")
    for topics, label in roles:
        stored.objects.create(topics=topics.split(), rows=[[label, 1, None, {}]])
    connection.check_constraints()  # Postgres alters no table that has checks pending.
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes("core"))
    assert [edit.role for edit in Edit.objects.order_by("id")] == list(roles.values())


@pytest.mark.parametrize("stopped", [True, False])
def test_whether_a_test_was_stopped_cannot_change_after_its_planned_end(person, wait, stopped):
    author = person("merchandiser")
    planning.start(engine(), **PLAN, author=author)
    step = planning.stop(Experiment.objects.get(), author)
    step = step if stopped else revert(step, author)
    wait(days=8)
    with pytest.raises(Refused, match="planned end"):
        revert(step, author)


def test_undo_resumes_no_test_of_a_strategy_that_cannot_answer(person):
    now, author = timezone.now(), person("merchandiser")
    test = Experiment.objects.create(control="blend", challenger="cf-c", starts=now, ends=now + timedelta(7))
    with pytest.raises(Refused, match="cf-c cannot answer"):
        revert(planning.stop(test, author), author)


def test_undo_makes_no_unreadable_release_live(boutique, person):
    old = Release.objects.get()
    boutique.publish()
    damage(old)
    with pytest.raises(Refused, match=f"{old} cannot go live. Its file"):
        revert(latest(), person("merchandiser"))


def test_undo_leaves_no_shop_without_a_live_release(boutique, person):
    with pytest.raises(Refused, match="no release was live before"):
        revert(Edit.objects.get(topics=["release"]), person("merchandiser"))


def test_redo_cannot_mark_one_release_live_while_another_serves(boutique, person):
    author, first = person("merchandiser"), Release.objects.get()
    boutique.publish()
    second = Release.objects.latest("id")
    boutique.publish()
    undone = revert(live.publish(first, author), author)
    third = Release.objects.get(state="live")
    for release in (second, third):
        live.publish(release, author)
    with pytest.raises(Refused, match="later changes"):
        revert(undone, author)
    assert engine().release.id == third.pk


def test_a_revoked_key_can_be_brought_back_only_at_once(person, wait):
    keys.add(name="Till")
    admin = person("admin")
    revert(keys.revoke(Key.objects.get(), admin), admin)
    revoking = keys.revoke(Key.objects.get(revoked=None), admin)
    wait(minutes=6)
    with pytest.raises(Refused, match="Make a new key"):
        revert(revoking, admin)


def test_undo_changes_no_category_during_an_import(person, monkeypatch):
    monkeypatch.setattr("apps.core.edits.IMPORT_WAIT_SECONDS", 0.001)
    librarian = person("librarian")
    rows = [["catalog.category", Category.objects.create(name="Hats", path="Hats").pk, None, {"name": "Hats"}]]
    # Taking the step itself would leave this test's transaction holding the catalog's lock.
    step = Edit.objects.create(author=librarian, topics=["catalog"], role="librarian", rows=rows)
    importer = connections.create_connection("default")
    try:
        importer.cursor().execute("SELECT pg_advisory_lock(%s)", [int(Lock.CATALOG)])
        with pytest.raises(Refused, match="An import is running"):
            revert(step, librarian)
        with pytest.raises(Refused, match="An import is running"):
            arranging.add_category(librarian, name="Caps", parent=None)
    finally:
        importer.close()


def test_an_undo_job_says_so_when_a_row_that_it_needs_is_gone(boutique, person):
    author, collection = person("librarian"), SupplierCollection.objects.create(name="Alven")
    suppliers.add_member(author, collection, boutique["Red Hat"])
    step = suppliers.remove_member(author, collection, boutique["Red Hat"])
    suppliers.delete_collection(author, collection)
    job = enqueue("undo", author=author, edit_id=step.pk)
    assert outcome(job) == ("failed", "That cannot be undone, because later changes depend on it.")
