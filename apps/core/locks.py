"""Postgres advisory locks, which hold across processes and machines and end with their holder."""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum

from django.db import OperationalError, connection, transaction
from psycopg2.errorcodes import LOCK_NOT_AVAILABLE

from apps.core.errors import Conflict


class Lock(IntEnum):
    MIGRATE = 7_400_001
    CHANGES = 7_400_002
    CATALOG = 7_400_003  # whoever adds products or categories holds it, so ids are committed in order
    REFRESH = 7_400_004
    EDITS = 7_400_005
    ERASING = 7_400_006  # held alone by an erasure, and shared by whoever stores the shop's own events
    TALLY = 7_400_030
    DEMO = 7_400_021
    CHORES = 7_400_040  # held by the one scheduler that runs them
    JOB = 7_400_020  # with a job's id, held by whoever runs it


# Or Postgres would keep for two hours the locks of a machine that lost its power or its network.
_KEEPALIVE = ", ".join(
    f"set_config('tcp_keepalives_{name}', '{value}', false)"
    for name, value in {"idle": 30, "interval": 10, "count": 3}.items()
)


def hold_until_commit(lock: Lock) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [int(lock)])


def share_until_commit(lock: Lock) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock_shared(%s)", [int(lock)])


def hold_unless_importing(lock: Lock, *, seconds: float = 0.3) -> None:
    """Holds the lock until commit, or raises Conflict. Calls would queue behind a request that waited out an import."""
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL lock_timeout = %s", [f"{seconds}s"])
            hold_until_commit(lock)
            cursor.execute("SET LOCAL lock_timeout TO DEFAULT")
    except OperationalError as error:
        if getattr(error.__cause__, "pgcode", None) != LOCK_NOT_AVAILABLE:
            raise
        raise Conflict("An import is running. Try again when it has finished.") from error


def try_to_hold(lock: Lock) -> bool:
    """Until this connection ends."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_try_advisory_lock(%s), {_KEEPALIVE}", [int(lock)])
        return cursor.fetchone()[0]


@contextmanager
def held(lock: Lock, meanwhile: Callable[[], object] = lambda: None) -> Iterator[None]:
    """It waits by asking again, so that Ctrl-C is heard, and `meanwhile` can give up."""
    while not try_to_hold(lock):
        meanwhile()
        time.sleep(0.1)
    try:
        yield
    finally:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [int(lock)])


def show(subject: str, value: str) -> None:
    """Let all see a mark of this value, until this connection ends."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_advisory_lock_shared(%s, %s), {_KEEPALIVE}", [_mark(subject), _mark(value)])


def shown(subject: str, *, other_than: str | None = None) -> set[int]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT objid::bigint FROM pg_locks JOIN pg_database ON database = oid AND datname = current_database() "
            "WHERE locktype = 'advisory' AND classid = %s AND objsubid = 2",
            [_mark(subject)],
        )
        return {mark for (mark,) in cursor.fetchall() if other_than is None or mark != _mark(other_than)}


def _mark(text: str) -> int:
    return zlib.crc32(text.encode()) >> 1
