"""Limits how often one address may do something in one web process."""

import threading
from collections import OrderedDict
from time import monotonic

MOST_ADDRESSES = 50_000


class RateLimiter:
    """A token bucket for each address, which holds one minute's tokens and refills steadily.

    One token admits a request of any cost. The bucket then goes into debt, and the address waits until that is paid.
    Only the addresses that were charged most recently are remembered.
    """

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self.buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()  # tokens, and when they were counted
        self._lock = threading.Lock()

    def seconds_to_wait(self, address: str) -> float:
        """How long it is until the address has a token, or 0 if it has one. Asking costs nothing."""
        return max(0, (1 - self._tokens(address, monotonic())) * 60 / self.per_minute)

    def charge(self, address: str, cost: int = 1) -> None:
        with self._lock:
            now = monotonic()
            self.buckets[address] = self._tokens(address, now) - cost, now
            self.buckets.move_to_end(address)
            if len(self.buckets) > MOST_ADDRESSES:
                self.buckets.popitem(last=False)

    def _tokens(self, address: str, now: float) -> float:
        tokens, counted = self.buckets.get(address, (self.per_minute, now))
        return min(self.per_minute, tokens + (now - counted) * self.per_minute / 60)


publishable_calls = RateLimiter(per_minute=600)
key_lookups = RateLimiter(per_minute=60)
