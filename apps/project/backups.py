"""A shop in one zip file: its tables as they were at one moment, its pictures and its releases.

Tables travel by COPY beside the names of the migrations that shaped them, so a backup opens in any later GoesWith,
on any version of Postgres, with no other program.
"""

import json
import os
import tempfile
import zipfile
import zlib
from io import BufferedWriter
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.exceptions import SuspiciousOperation
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from apps.core.bulk import one_moment
from apps.core.changes import announce
from apps.core.errors import Refused
from apps.core.locks import Lock, hold_until_commit
from apps.core.models import Topic
from apps.jobs.models import Job
from apps.project.backup_files import check_releases, read_files, write_files

FORMAT = 1
PASSING = ("django_session", "axes_")  # tables whose rows mean nothing later
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    KeyError,
    json.JSONDecodeError,
    DataError,
    IntegrityError,
    SuspiciousOperation,
)
_STORED_COLUMNS = """
    SELECT attname FROM pg_attribute
    WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum
"""


def backup(path: Path) -> None:
    """The file is readable by its owner alone, and has its name only once it is whole."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".goeswith-") as folder:
        draft = Path(folder, "draft")
        draft.touch(0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                _write_tables(archive)
                write_files(archive)  # A file is written before its row, so after the tables none is missing.
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def restore(path: Path) -> None:
    """Into a shop with no products and no people, whole or not at all."""
    try:
        with zipfile.ZipFile(path) as archive, transaction.atomic():
            hold_until_commit(Lock.MIGRATE)
            manifest = json.loads(archive.read("manifest.json"))
            _make_tables(manifest)
            _read_tables(archive, manifest["tables"])
            read_files(archive)
            _bring_up_to_date()
    except _DAMAGE as error:
        raise Refused(f"{path} is damaged, or is not a GoesWith backup.") from error
    check_releases()


def _tables() -> list[str]:
    return sorted(connection.introspection.django_table_names(only_existing=True))


def _copy(table: str, columns: list[str]) -> str:
    def quoted(name: str) -> str:
        return '"{}"'.format(name.replace('"', '""'))

    return f"COPY {quoted(table)} ({', '.join(map(quoted, columns))})"


def _write_tables(archive: zipfile.ZipFile) -> None:
    tables = {}
    with one_moment(), connection.cursor() as cursor:
        migrations = list(MigrationRecorder(connection).applied_migrations())
        for table in (table for table in _tables() if not table.startswith(PASSING)):
            cursor.execute(_STORED_COLUMNS, [table])
            tables[table] = [name for (name,) in cursor.fetchall()]
            with archive.open(f"tables/{table}", "w", force_zip64=True) as part, BufferedWriter(part, 1 << 20) as rows:
                cursor.copy_expert(f"{_copy(table, tables[table])} TO STDOUT", rows)
    archive.writestr("manifest.json", json.dumps({"format": FORMAT, "migrations": migrations, "tables": tables}))


def _make_tables(manifest: dict[str, Any]) -> None:
    """As they were when the backup was made."""
    graph = MigrationExecutor(connection).loader.graph
    applied = [(app, name) for app, name in manifest["migrations"]]
    if manifest["format"] != FORMAT or any(app in apps.app_configs and (app, n) not in graph for app, n in applied):
        raise Refused("A newer version of GoesWith made this backup. Upgrade, then restore it.")
    with connection.cursor() as cursor:
        for table in {"catalog_product", "core_user"}.intersection(_tables()):
            cursor.execute(f"SELECT EXISTS (SELECT FROM {table})")
            if cursor.fetchone()[0]:
                raise Refused("This shop is not empty. Restore into a new GOESWITH_HOME, or a new database.")
        cursor.execute(f"DROP TABLE IF EXISTS {', '.join([*_tables(), 'django_migrations'])} CASCADE")
    executor = MigrationExecutor(connection)
    order = dict.fromkeys(node for leaf in graph.leaf_nodes() for node in graph.forwards_plan(leaf))
    executor.migrate([], plan=[(executor.loader.graph.nodes[node], False) for node in order if node in applied])


def _read_tables(archive: zipfile.ZipFile, tables: dict[str, list[str]]) -> None:
    with connection.cursor() as cursor:
        for table, columns in tables.items():
            with archive.open(f"tables/{table}") as rows:
                cursor.copy_expert(f"{_copy(table, columns)} FROM STDIN", rows, size=1 << 20)
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), _models_in(tables)):
            cursor.execute(statement)
        cursor.execute("ANALYZE")


def _models_in(tables: dict[str, list[str]]) -> list[Any]:
    return [model for model in apps.get_models(include_auto_created=True) if model._meta.db_table in tables]


def _bring_up_to_date() -> None:
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    Job.objects.filter(state__in=Job.OPEN).update(state=Job.State.CANCELLED, finished=timezone.now())
    announce(*Topic.values)
