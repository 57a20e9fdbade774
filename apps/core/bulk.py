"""Whole tables in and out of Postgres by COPY, as polars frames."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl
from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import Model, QuerySet

FEW_ROWS = 5_000  # as many as one API call may bring


def read_frame(queryset: QuerySet[Any], schema: Mapping[str, Any]) -> pl.DataFrame:
    """The queryset's columns or annotations that `schema` names, with those polars types."""
    sql, params = queryset.values_list(*schema).query.sql_with_params()
    buffer = io.BytesIO()
    with connection.cursor() as cursor:
        cursor.copy_expert(b"COPY (%s) TO STDOUT (FORMAT csv, HEADER)" % cursor.mogrify(sql, params), buffer)
    flags = [name for name, kind in schema.items() if kind == pl.Boolean]
    frame = pl.read_csv(buffer.getvalue(), schema={**schema, **dict.fromkeys(flags, pl.String)})
    return frame.with_columns(pl.col(flags) == "t")


def copy_into(table: str, frame: pl.DataFrame) -> None:
    """Append the frame to the table's columns of the same names."""
    quote = connection.ops.quote_name
    statement = f"COPY {quote(table)} ({', '.join(map(quote, frame.columns))}) FROM STDIN (FORMAT csv)"
    with connection.cursor() as cursor:
        for part in frame.iter_slices(500_000):
            buffer = io.BytesIO()
            part.write_csv(buffer, include_header=False, quote_style="non_numeric")
            buffer.seek(0)
            cursor.copy_expert(statement, buffer, size=1 << 20)


@contextmanager
def staged(model: type[Model], frame: pl.DataFrame) -> Iterator[CursorWrapper]:
    """The frame as the temporary table `incoming`, with the model's column types."""
    columns = ", ".join("0::bigint AS _place" if name == "_place" else f'"{name}"' for name in frame.columns)
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE incoming AS SELECT {columns} FROM {model._meta.db_table} WITH NO DATA")
        copy_into("incoming", frame)
        cursor.execute(f'ANALYZE incoming ("{frame.columns[0]}")')  # for its size; every column would take long
        yield cursor
        cursor.execute("DROP TABLE incoming")


@contextmanager
def as_table(model: type[Model], frame: pl.DataFrame) -> Iterator[tuple[CursorWrapper, str]]:
    """Gives a cursor, and SQL that stands for the frame after FROM. An API call's few rows need no temporary table."""
    if len(frame) > FEW_ROWS:
        with staged(model, frame) as cursor:
            yield cursor, "incoming"
    else:
        with connection.cursor() as cursor:
            rows = cursor.mogrify("%s", [frame.write_json()]).decode()
            yield cursor, f"json_populate_recordset(NULL::{model._meta.db_table}, {rows})"


def delete(model: type[Model], frame: pl.DataFrame) -> int:
    """Deletes the rows that equal one of the frame's in all of its columns, and says how many."""
    if not len(frame):
        return 0
    same = " AND ".join(f'old."{name}" = new."{name}"' for name in frame.columns)
    with as_table(model, frame) as (cursor, incoming):
        cursor.execute(f"DELETE FROM {model._meta.db_table} old USING {incoming} new WHERE {same}")
        return int(cursor.rowcount)


def update_rows(rows: Sequence[Model], names: Sequence[str]) -> None:
    """`bulk_update`, which spends a third of a millisecond on each row's CASE."""
    if not rows:
        return
    meta, quote = rows[0]._meta, connection.ops.quote_name
    written = [field.attname for field in meta.fields if field.name in names and not field.primary_key]
    records = json.dumps(
        [{name: getattr(row, name) for name in (meta.pk.attname, *written)} for row in rows], default=str
    )
    table, key = quote(meta.db_table), quote(meta.pk.attname)
    columns = ", ".join(f"{name} = new.{name}" for name in map(quote, written))
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {table} old SET {columns} FROM jsonb_populate_recordset(NULL::{table}, %s) new "
            f"WHERE old.{key} = new.{key}",
            [records],
        )


@contextmanager
def one_moment() -> Iterator[None]:
    """Every read inside sees the database as it was at the first."""
    outermost = not connection.in_atomic_block
    with transaction.atomic():
        if outermost:
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield
