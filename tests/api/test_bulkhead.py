import threading

import pytest

from apps.api import bulkhead, calls, events
from apps.api.bulkhead import Bulkhead, Busy
from tests.installations import eventually


def test_after_one_wait_in_vain_nobody_waits_until_a_holder_has_been_quick(monkeypatch):
    waits, now, guard = [], [0], Bulkhead(slots=1, wait_seconds=2)
    monkeypatch.setattr(bulkhead, "monotonic", lambda: now[0])
    slots = threading.Semaphore(1)
    monkeypatch.setattr(guard._slots, "acquire", lambda timeout: waits.append(timeout) or slots.acquire(False))
    monkeypatch.setattr(guard._slots, "release", slots.release)

    def wait_of_a_second_thread(*, held_for):
        with guard.slot():
            with pytest.raises(Busy), guard.slot():
                pass
            now[0] += held_for
        return waits[-1]

    assert [wait_of_a_second_thread(held_for=seconds) for seconds in (5, 5, 1, 1)] == [2, 0, 0, 2]


@pytest.mark.parametrize(("padding", "alone"), [(0, False), (calls.LARGE_BODY_BYTES, True)])
def test_only_large_calls_take_turns(api, monkeypatch, padding, alone):
    monkeypatch.setattr(events, "take", lambda *_, **__: {"alone": calls._one_large_call_at_a_time.locked()})
    assert api.post("/api/v1/events", "[]" + " " * padding, content_type="application/json").json()["alone"] == alone


def test_a_thread_that_frees_a_slot_does_not_take_it_back_from_one_that_waits():
    guard, order = Bulkhead(slots=1, wait_seconds=30), []

    def enter(name):
        with guard.slot():
            order.append(name)

    with guard.slot():
        (waiter := threading.Thread(target=enter, args=["waiter"])).start()
        eventually(lambda: guard._slots._cond._waiters)
    enter("newcomer")
    waiter.join()
    assert order == ["waiter", "newcomer"]
