"""Adds the rows that a table lacks and updates those that differ, in a few statements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl
from django.contrib.postgres.fields import ArrayField
from django.db import connection
from django.db.models import JSONField, Model, TextField

from apps.core.bulk import copy_into, staged
from apps.exchange.report import ROW

ANALYZE_FROM = 1_000  # rows
WORDY = TextField, JSONField, ArrayField  # they take most of an ANALYZE's time, and are left to autovacuum
NONE: Mapping[str, str] = {}
DIFFERENCE = pl.Schema({"_place": pl.UInt32, "field": pl.String, "old": pl.String, "new": pl.String})


@dataclass(frozen=True)
class Merged:
    added: pl.DataFrame  # the frame's rows that were new
    changed: pl.DataFrame  # those that differed, with the names of the columns that did in `columns`
    unchanged: int
    differences: pl.DataFrame  # for each value that differed, the columns named by `describe`, field, old and new

    @property
    def counts(self) -> dict[str, int]:
        return {"added": len(self.added), "changed": len(self.changed), "unchanged": self.unchanged}


def merge(
    model: type[Model],
    frame: pl.DataFrame,
    keys: Sequence[str],
    updates: Mapping[str, str] = NONE,
    inserts: Mapping[str, str] = NONE,
    describe: Sequence[str] = (),
) -> Merged:
    """`updates` and `inserts` have SQL over `old` and `new` for the columns that are not simply taken.

    The old and new values are read only if `describe` names the frame's columns that are to come with them.
    """
    differences = DIFFERENCE.to_frame()

    def described() -> pl.DataFrame:
        return frame[differences["_place"]].select(describe).hstack(differences.drop("_place"))

    table, columns = model._meta.db_table, [name for name in frame.columns if name != ROW]
    if inserts.keys().isdisjoint(columns) and not model._default_manager.exists():
        with connection.wrap_database_errors:
            copy_into(table, frame.select(columns))
        analyze(model, len(frame))
        return Merged(frame, frame.clear().with_columns(columns=pl.lit("")), 0, described())
    values = {name: updates.get(name, f'new."{name}"') for name in columns if name not in keys}
    same = " AND ".join(f'old."{name}" = new."{name}"' for name in keys)
    tests = [f"CASE WHEN old.\"{name}\" IS DISTINCT FROM {sql} THEN '{name}' END" for name, sql in values.items()]
    differing = f"concat_ws(' ', {', '.join(tests) or 'NULL'})"
    with staged(model, frame.select(columns).with_row_index("_place")) as cursor:
        cursor.execute(f"SELECT _place, {differing} FROM incoming new JOIN {table} old ON {same}")
        known = pl.DataFrame(cursor.fetchall(), {"_place": pl.UInt32, "columns": pl.String}, orient="row")
        changed = known.filter(pl.col("columns") != "").sort("_place")
        if len(changed) and describe:
            pairs = ", ".join(
                f"""('{name}', old."{name}"::text, ({sql})::text, old."{name}" IS DISTINCT FROM {sql})"""
                for name, sql in values.items()
            )
            cursor.execute(
                f"SELECT _place, field, was, becomes FROM incoming new JOIN {table} old ON {same}, "
                f"LATERAL (VALUES {pairs}) pair (field, was, becomes, differs) WHERE differs AND {differing} <> ''"
            )
            differences = pl.DataFrame(cursor.fetchall(), DIFFERENCE, orient="row")
        if len(changed):
            settings = ", ".join(f'"{name}" = {sql}' for name, sql in values.items())
            cursor.execute(f"UPDATE {table} old SET {settings} FROM incoming new WHERE {same} AND {differing} <> ''")
        added = frame.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(known["_place"].implode()))
        if len(added):
            names = ", ".join(f'"{name}"' for name in columns)
            taken = ", ".join(inserts.get(name, f'"{name}"') for name in columns)
            cursor.execute(
                f"INSERT INTO {table} ({names}) SELECT {taken} FROM incoming new "
                f"WHERE NOT EXISTS (SELECT FROM {table} old WHERE {same}) ORDER BY _place"
            )
    analyze(model, len(added) + len(changed))
    rows = frame[changed["_place"]].with_columns(changed["columns"])
    return Merged(added, rows, len(known) - len(changed), described())


def analyze(model: type[Model], rows_written: int) -> None:
    """After a big load the planner would otherwise go on believing that the table is small."""
    if rows_written >= ANALYZE_FROM:
        fields = (each for each in model._meta.concrete_fields if not isinstance(each, WORDY))
        columns = ", ".join(f'"{field.column}"' for field in fields)
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {model._meta.db_table} ({columns})")


def array(items: pl.Expr) -> pl.Expr:
    """A list of texts as Postgres reads an array."""
    escaped = items.list.eval('"' + pl.element().str.replace_all(r'(["\\])', r"\${1}") + '"')
    return "{" + escaped.list.join(",") + "}"
