"""The two sides of a shared refresh, taking turns in one process. tests/project/test_machines.py has real workers."""

import numpy as np
import pytest

from apps.jobs import queue
from apps.jobs.models import Job
from apps.jobs.running import run_waiting
from apps.refresh import helping
from apps.refresh.models import Part
from apps.refresh.parcels import Parcels, remove_leftovers
from apps.refresh.sharing import crew_for
from ml.crew import part
from ml.stages import Stage


@pytest.fixture
def refresh(db, settings, tmp_path, in_bucket, monkeypatch):
    """A running refresh, beside one other machine."""
    settings.HOME = tmp_path
    monkeypatch.setattr("apps.jobs.machines.count_others", lambda queue: 1)
    monkeypatch.setattr(helping, "CHECK_SECONDS", 0)
    return Job.objects.create(kind="refresh", state="running", attempt=1)


def let_help():
    run_waiting((helper := Job.objects.get(kind="help")).pk)
    helper.refresh_from_db()
    return helper


@part
def cancelled_meanwhile(values, stage):
    queue.cancel(Job.objects.get(kind="refresh"))
    stage.step("Going on")
    pytest.fail("It went on.")


@part
def failing_elsewhere(values, stage):
    if Part.objects.filter(state="taken").exists():
        raise MemoryError("no room")
    return 2 * values


def test_cancelling_a_refresh_stops_its_helper_and_leaves_nothing(refresh, object_store, in_bucket):
    with crew_for(refresh) as crew:
        crew.start("Some work", cancelled_meanwhile, np.arange(3))
        assert len(object_store.keys(in_bucket)) == 1
        assert let_help().state == "cancelled"
    assert (Part.objects.count(), object_store.keys(in_bucket)) == (0, set())


def test_a_part_that_fails_on_a_helper_is_done_by_the_refresh(refresh):
    with crew_for(refresh) as crew:
        made = crew.start("Some work", failing_elsewhere, np.arange(3))
        assert let_help().error == "It stopped on MemoryError: no room"
        assert made(Stage()).tolist() == [0, 2, 4]


def test_a_worker_with_other_code_takes_no_part(refresh, monkeypatch):
    with crew_for(refresh) as crew:
        crew.start("Some work", failing_elsewhere, np.arange(3))
        monkeypatch.setattr(helping, "code_version", lambda: "newer")
        assert "runs another version of GoesWith" in let_help().error
        assert Part.objects.get().state == "offered"


def test_a_refresh_waits_for_no_helper_that_never_comes(refresh):
    with crew_for(refresh) as crew:
        assert crew.start("Some work", failing_elsewhere, np.arange(3))(Stage()).tolist() == [0, 2, 4]
    assert not Job.objects.filter(kind="help").exists()


def test_the_files_of_a_refresh_that_was_cut_off_are_removed(refresh, object_store, in_bucket):
    for attempt in (0, 1):
        Parcels(refresh.pk, attempt).send(np.arange(3))
    remove_leftovers()
    assert {key.split("/")[0] for key in object_store.keys(f"{in_bucket}parts/")} == {f"{refresh.pk}-1"}


def test_a_second_refresh_gives_its_worker_up_to_helping_the_first(refresh, monkeypatch):
    monkeypatch.setattr("apps.core.locks.try_to_hold", lambda lock: False)
    monkeypatch.setattr("apps.jobs.courtesy.nudge", (sent := []).append)
    with crew_for(refresh):
        run_waiting((second := queue.enqueue("refresh")).pk)
    assert [job.kind for job in sent] == ["help", "refresh"]
    assert Job.objects.get(pk=second.pk).state == "waiting"
