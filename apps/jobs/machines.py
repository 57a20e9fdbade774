"""Which machines have a worker for each queue, at this moment."""

import socket

from django.conf import settings

from apps.core import locks
from apps.jobs.kinds import Queue


def own_name() -> str:
    """A machine is a data folder on a host."""
    return f"{socket.gethostname()}:{settings.HOME}"


def offer(queue: Queue) -> None:
    locks.show(f"works on {queue}", own_name())


def count(queue: Queue) -> int:
    return len(locks.shown(f"works on {queue}"))


def count_others(queue: Queue) -> int:
    return len(locks.shown(f"works on {queue}", other_than=own_name()))
