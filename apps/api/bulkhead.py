"""Limits how many of a web process's threads may wait for something that can hang (the bulkhead pattern)."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic


class Busy(Exception):
    """A bulkhead has no free slot."""


class Bulkhead:
    """A semaphore that refuses instead of queueing once its holders seem to be stuck.

    A thread waits a short while for a slot, so that a burst of quick requests is served in full. After one has waited
    in vain, no other waits until a holder has finished quickly again.
    """

    def __init__(self, slots: int, wait_seconds: float = 2) -> None:
        self._slots, self._wait_seconds, self._stuck = threading.Semaphore(slots), wait_seconds, False
        self._next_in_line = threading.Lock()  # A semaphore alone lets newcomers overtake a thread that waits.

    @contextmanager
    def slot(self) -> Iterator[None]:
        with self._next_in_line:
            if not self._slots.acquire(timeout=0 if self._stuck else self._wait_seconds):
                self._stuck = True
                raise Busy
        began = monotonic()
        try:
            yield
        finally:
            if monotonic() - began < self._wait_seconds:
                self._stuck = False
            self._slots.release()


# A web process has four threads. Whatever uses the database or reads a request's body takes one of these slots,
# so that one thread is always left for lists and collections.
blocking_requests = Bulkhead(slots=3)
