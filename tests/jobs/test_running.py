import threading
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from apps.core.errors import Refused
from apps.core.models import Shop
from apps.jobs import sweeper
from apps.jobs.kinds import job
from apps.jobs.models import Job
from apps.jobs.queue import cancel, enqueue
from apps.jobs.running import run_here, run_waiting

pytestmark = pytest.mark.django_db


@job("rename", title="Rename the shop")
def rename(progress, name, meanwhile=None):
    progress(0.5, "Renaming")
    if name == "":
        raise Refused("A shop needs a name.")
    if meanwhile:
        Job.objects.filter(pk=progress.job.pk).update(**meanwhile)
    with transaction.atomic():
        Shop.objects.update_or_create(id=1, defaults={"name": Shop.get().name + name})
        result = progress.confirm({"summary": name})
    if name == "and die":
        raise SystemExit
    return result


@job("endless", title="Go on for ever")
def endless(progress):
    while True:
        progress(0.25, "Going")
        threading.Event().wait(0.01)


def stored(job):
    return Job.objects.get(pk=job.pk)


def running(*, silent_for, **columns):
    heard = timezone.now() - timedelta(seconds=silent_for)
    columns = {"attempt": 1, **columns}
    return Job.objects.create(kind="rename", params={"name": "!"}, state="running", heard=heard, **columns)


def test_a_job_delivered_twice_runs_once():
    job = enqueue("rename", name="!")
    run_waiting(job.pk)
    run_waiting(job.pk)
    assert Shop.get().name == "My shop!"
    assert (stored(job).state, stored(job).result) == ("done", {"summary": "!"})


def test_an_identical_waiting_job_is_reused_but_a_finished_one_is_not():
    first = enqueue("rename", name="a")
    assert enqueue("rename", name="a") == first != enqueue("rename", name="b")
    run_waiting(first.pk)
    assert enqueue("rename", name="a") != first


def test_a_refusal_becomes_the_jobs_sentence_and_a_bug_is_named():
    refused, broken = enqueue("rename", name=""), enqueue("rename", name=1)
    run_waiting(refused.pk)
    run_waiting(broken.pk)
    assert (stored(refused).state, stored(refused).error) == ("failed", "A shop needs a name.")
    assert "TypeError" in stored(broken).error


@pytest.mark.parametrize(("meanwhile", "state"), [({"attempt": 2}, "running"), ({"stopping": True}, "cancelled")])
def test_an_attempt_that_was_replaced_or_cancelled_publishes_nothing(meanwhile, state):
    job = enqueue("rename", name="!", meanwhile=meanwhile)
    run_waiting(job.pk)
    assert (Shop.get().name, stored(job).state) == ("My shop", state)


def test_a_job_cancelled_while_it_waits_never_runs():
    job = enqueue("rename", name="!")
    cancel(job)
    run_waiting(job.pk)
    assert (Shop.get().name, stored(job).state) == ("My shop", "cancelled")


def test_a_command_gets_the_result_and_talks_on_standard_error(capsys):
    assert run_here("rename", name="!") == {"summary": "!"}
    said = capsys.readouterr()
    assert (said.out, "Renaming" in said.err) == ("", True)
    assert Job.objects.get().state == "done"


@pytest.mark.django_db(transaction=True)
def test_a_running_job_shows_progress_outlives_the_sweeper_and_stops_when_cancelled(monkeypatch):
    monkeypatch.setattr(sweeper, "DEAD_AFTER", timedelta(0))
    job = enqueue("endless")
    worker = threading.Thread(target=lambda: (run_waiting(job.pk), connection.close()), daemon=True)
    worker.start()
    while stored(job).step != "Going" and worker.is_alive():
        worker.join(0.05)
    sweeper.sweep()
    assert (stored(job).state, stored(job).share) == ("running", 0.25)
    cancel(job)
    worker.join(30)
    assert stored(job).state == "cancelled"


def test_a_job_whose_worker_dies_just_after_its_commit_is_done_and_not_run_again():
    job = enqueue("rename", name="and die")
    with pytest.raises(SystemExit):
        run_waiting(job.pk)
    assert Job.objects.filter(state="running").update(heard=timezone.now() - timedelta(minutes=1))
    sweeper.sweep()
    assert (stored(job).state, stored(job).result) == ("done", {"summary": "and die"})


def test_attempts_that_gave_way_do_not_count_against_a_job():
    job = running(silent_for=60, attempt=5)
    sweeper.sweep()
    assert stored(job).state == "waiting"


def test_the_sweeper_restarts_a_dead_job_but_not_for_ever():
    fresh, dead, hopeless = running(silent_for=0), running(silent_for=60), running(silent_for=60, cut_off=2)
    command = running(silent_for=60, by_command=True)
    sweeper.sweep()
    assert [stored(job).state for job in (fresh, dead, hopeless, command)] == ["running", "waiting", "failed", "failed"]
    run_waiting(dead.pk)
    assert (stored(dead).state, stored(dead).attempt) == ("done", 2)


@pytest.mark.django_db(transaction=True)
def test_the_broker_hears_of_a_job_on_commit_and_again_if_it_goes_on_waiting():
    from apps.jobs.celery import app

    with app.connection() as broker, broker.SimpleQueue("general", no_ack=True) as queue:
        queue.clear()
        with transaction.atomic():
            job = enqueue("rename", name="!")
            assert queue.qsize() == 0
        assert queue.get_nowait().payload[0] == [job.pk]
        Job.objects.update(heard=timezone.now() - timedelta(minutes=1))
        sweeper.sweep()
        assert queue.get_nowait().payload[0] == [job.pk]
