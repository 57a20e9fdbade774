import threading
from dataclasses import replace
from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from apps.activity import pruning
from apps.activity.models import Event
from apps.catalog.models import Product
from apps.core import changes
from apps.core.locks import Lock, held
from apps.core.models import Change, Shop, Topic
from apps.jobs import scheduler, sweeper
from apps.jobs.kinds import Chore, all_chores
from apps.jobs.models import Job
from apps.jobs.tasks import refresh_daily
from tests.installations import eventually

pytestmark = pytest.mark.django_db


def ago(days):
    return timezone.now() - timedelta(days=days)


def test_a_shop_with_products_is_refreshed_once_a_day_unless_that_is_turned_off():
    def new_jobs():
        before = Job.objects.count()
        refresh_daily()
        return Job.objects.count() - before

    assert new_jobs() == 0
    Product.objects.create(sku="hat", title="Hat")
    assert new_jobs() == 1
    Job.objects.update(state="done")
    assert new_jobs() == 0
    Job.objects.update(created=ago(1.1))
    Shop.objects.update(daily_refresh=False)
    assert new_jobs() == 0
    Shop.objects.update(daily_refresh=True)
    assert new_jobs() == 1


@pytest.mark.parametrize(
    ("earlier", "asked"),
    [
        ({"by_command": True, "state": "failed"}, True),
        ({"by_command": True, "state": "cancelled"}, True),
        ({"by_command": True, "state": "done", "params": {"quick": True}}, True),
        ({"by_command": True, "state": "done"}, False),
        ({"state": "failed"}, False),
        ({"state": "cancelled"}, False),
    ],
)
def test_a_command_that_fell_short_does_not_stand_in_for_the_daily_refresh(earlier, asked):
    Product.objects.create(sku="hat", title="Hat")
    Job.objects.create(kind="refresh", **earlier)
    refresh_daily()
    assert Job.objects.filter(state="waiting").exists() == asked


@pytest.mark.parametrize(
    ("ahead", "resent"),
    [({"kind": "refresh"}, False), ({"kind": "refresh", "by_command": True}, True), ({"kind": "prune-views"}, True)],
)
def test_a_waiting_job_is_not_sent_again_while_its_worker_is_busy(ahead, resent, django_capture_on_commit_callbacks):
    Job.objects.create(state="running", **ahead)
    Job.objects.create(kind="refresh", heard=ago(1))
    with django_capture_on_commit_callbacks() as messages:
        sweeper.sweep()
    assert len(messages) == resent


def test_old_jobs_and_changes_go_but_open_jobs_and_the_newest_change_stay():
    Job.objects.create(kind="refresh", state="done", finished=ago(91))
    waiting = Job.objects.create(kind="refresh", created=ago(91))
    changes.announce(Topic.RULES, Topic.CATALOG)
    Change.objects.update(at=ago(2))
    sweeper.forget_old()
    changes.prune()
    assert (Job.objects.get(), Change.objects.get().topic) == (waiting, "catalog")


@pytest.mark.parametrize(("keep", "left"), [(1, [1000, 1300, 9000]), (3, [1000, 1300, 1500, 9000]), (9, None)])
def test_views_are_pruned_back_from_the_newest_and_only_beyond_a_count(monkeypatch, keep, left):
    monkeypatch.setattr(pruning, "KEEP_NEWEST", keep)
    ages = [1000, 1300, 1500, 2000, 9000]
    Event.objects.bulk_create(Event(shopper=age, time=ago(age), product_id=1, purchase=age == 9000) for age in ages)
    pruning.prune_views()
    assert sorted(Event.objects.values_list("shopper", flat=True)) == (left or ages)


def test_a_waiting_job_is_sent_again_while_one_of_two_machines_is_free(monkeypatch, django_capture_on_commit_callbacks):
    monkeypatch.setattr("apps.jobs.machines.count", lambda queue: 2)
    Job.objects.create(state="running", kind="refresh")
    Job.objects.create(kind="refresh", heard=ago(1))
    with django_capture_on_commit_callbacks() as messages:
        sweeper.sweep()
    assert len(messages) == 1


def test_the_shops_chores_wait_while_another_machine_leads_and_a_machines_own_do_not(monkeypatch):
    done, stop = [], threading.Event()
    chores = [Chore(timedelta(hours=1), partial(done.append, name), name == "own") for name in ("shop's", "own")]
    monkeypatch.setattr(scheduler, "all_chores", lambda: chores)
    thread = threading.Thread(target=scheduler.run_chores, args=[stop, partial(done.append, "introduced")])
    try:
        with held(Lock.CHORES):
            thread.start()
            eventually(lambda: "own" in done)
            assert done == ["introduced", "own"]
        eventually(lambda: "shop's" in done)
    finally:
        stop.set()
        thread.join()
    assert done == ["introduced", "own", "shop's"]


@pytest.mark.django_db(transaction=True)
def test_the_sweeper_goes_on_during_a_slow_chore_which_is_not_started_twice(monkeypatch):
    runs, stop = [], threading.Event()

    def slow():
        runs.append(Job.objects.create(kind="refresh", state="running", by_command=True, heard=ago(1)))
        stop.wait()

    sweep = next(chore for chore in all_chores() if chore.routine is sweeper.sweep)
    chores = [replace(sweep, every=timedelta(0)), Chore(timedelta(0), slow, False)]
    monkeypatch.setattr(scheduler, "all_chores", lambda: chores)
    thread = threading.Thread(target=scheduler.run_chores, args=[stop, list])
    thread.start()
    try:
        eventually(Job.objects.filter(state="failed").exists, 20)
        Job.objects.update(state="running")
        eventually(Job.objects.filter(state="failed").exists, 20)
        assert len(runs) == 1
    finally:
        stop.set()
        thread.join()
