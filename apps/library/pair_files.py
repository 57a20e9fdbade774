"""Category pairs to and from a librarian's spreadsheet. Unlike a shop's import, it overrules and can be undone."""

import tempfile
from pathlib import Path

import polars as pl
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from apps.core.bulk import read_frame
from apps.core.errors import Refused
from apps.core.models import Edit, User
from apps.exchange import files, limits, recognition
from apps.exchange.report import FileReport
from apps.exchange.storing.categories import Categories
from apps.exchange.storing.links import resolved_pairs
from apps.rules.models import CategoryPair
from apps.rules.pairs import Ruling, State, set_pairs, stored

COLUMNS = {
    "a__path": "category_a",
    "b__path": "category_b",
    "rule": "rule",
    "reason": "reason",
    "attribute": "attribute",
}
OPTIONAL = ("reason", "attribute")
LARGEST_FILE = 2 * limits.MB


def as_frame(pairs: QuerySet[CategoryPair]) -> pl.DataFrame:
    frame = read_frame(pairs.order_by("a__path", "b__path"), dict.fromkeys(COLUMNS, pl.String))
    return frame.rename(COLUMNS).with_columns(pl.all().replace("", None))


def take(author: User, file: UploadedFile) -> Edit:
    """All of the file or none of it. A row that says what its pair says already leaves it as it is."""
    pairs, report = _read(file)
    categories = Categories()
    # A librarian writes today's paths, which the shop's old names must not shadow.
    categories.aliases = {path: each for path, each in categories.aliases.items() if path not in categories.stored}
    rows = resolved_pairs(pairs, categories, report)
    if len(refused := report.refused):
        more = f" So are {len(refused) - 1:,} more rows." if len(refused) > 1 else ""
        raise Refused(f"Row {refused['row'][0]} is refused, as {refused['detail'][0]}{more} Nothing was imported.")
    said = {(row["a_id"], row["b_id"]): row for row in rows.iter_rows(named=True)}
    now, rulings = stored(said), {}
    for ends, row in said.items():
        old = now.get(ends) or CategoryPair(state=State.REMOVED)
        ruling = Ruling(row["rule"], *(row[name] if name in pairs else getattr(old, name) for name in OPTIONAL))
        if old.state != State.ACTIVE or ruling != Ruling(old.rule, old.reason, old.attribute):
            rulings[ends] = ruling
    summary = f"Imported {len(rulings):,} category pair{'s' * (len(rulings) != 1)} from {file.name}"
    return set_pairs(author, rulings, seen=None, summary=summary)


def _read(file: UploadedFile) -> tuple[pl.DataFrame, FileReport]:
    if (file.size or 0) > LARGEST_FILE:
        raise Refused(f"{file.name} is larger than {LARGEST_FILE // limits.MB} MB. Split it into several files.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, file.name or "pairs.csv")
        path.write_bytes(file.read())
        tables = files.tables_in(path, recognition.familiar)
    for format, table in map(recognition.recognise, tables[:1]):
        for row, fault in table.faults.items():
            raise Refused(f"Row {row} is refused, as {fault} Nothing was imported.")
        report = FileReport(table.name, format.label, len(table.cells))
        if (pairs := format.read(table, report).pairs) is not None:
            return pairs, report
    raise Refused(f"{file.name} holds no category pairs: it needs the columns category_a and category_b.")
