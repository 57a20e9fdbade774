"""Celery's SQLAlchemy transport, made to ride out a restart of Postgres, and a fork."""

import os
from typing import Any

from kombu.transport import sqlalchemy
from sqlalchemy.exc import DBAPIError


class Transport(sqlalchemy.Transport):
    polling_interval = 0.25
    connection_errors = (DBAPIError,)

    def establish_connection(self) -> Any:
        """Celery backs off only when connecting fails, and the stock transport connects at its first query."""
        connection = super().establish_connection()
        engine, _ = self.channels[-1]._open()
        with engine.connect() as database:
            database.exec_driver_sql("SELECT 1")
        return connection


def _leave_connections_to_parent() -> None:
    """A job's process that enqueued over the worker's connection could take the answer that the worker waits for."""
    for engine, _ in sqlalchemy.Channel._engines.values():
        engine.dispose(close=False)


os.register_at_fork(after_in_child=_leave_connections_to_parent)
