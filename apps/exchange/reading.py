"""From the paths that someone gave to the batches in them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from apps.core.errors import Refused
from apps.exchange import archives, files, long_logs, recognition
from apps.exchange.batch import Batch
from apps.exchange.report import ROW, FileReport, Progress, Report
from apps.exchange.tables import Table

TABLES = {".csv", ".tsv", ".parquet", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
PERHAPS_TABLES = {".txt", ".tab", ".xml", ".rss", ".atom", ".json"}
PERSONAL = {"shopper", "visitor", "email", "note_attributes", "user_pseudo_id"}


@dataclass(frozen=True)
class Source:
    batch: Batch
    report: FileReport
    folder: Path | None  # where its pictures may lie
    long_log: Path | None = None  # in place of the batch, to be read once the products are stored


def sources_in(path: Path, scratch: Path, report: Report, progress: Progress) -> Iterator[Source]:
    """`path` is a file, a folder, or a zip of a folder, which is unpacked to `scratch`."""
    with files.read_faults(path):
        if path.is_file() and archives.is_folder(path):
            path = archives.unpack(path, scratch)
        inside = sorted(each for each in path.iterdir() if each.is_file()) if path.is_dir() else [path]
    for file in inside:
        suffix = Path(file.name.lower().removesuffix(".gz")).suffix
        progress(0, f"Reading {file.name}")
        if file == path or (suffix in TABLES and not file.name.startswith((".", "~$"))):
            if file.is_file() and long_logs.is_long_log(file):
                yield Source(Batch(), FileReport(file.name), None, file)
                continue
            tables = _without_notes(files.tables_in(file, recognition.familiar), report)
        elif not (tables := _if_known(file) if suffix in PERHAPS_TABLES else []):
            report.passed_over.append(file.name)
        yield from (_read(table, FileReport(table.name)) for table in tables)


def _without_notes(sheets: list[Table], report: Report) -> list[Table]:
    """Beside its tables, a workbook may have sheets of instructions or sums."""
    tables = [sheet for sheet in sheets if recognition.resembles_a_format(sheet)] or sheets
    report.passed_over += [sheet.name for sheet in sheets if not any(sheet is table for table in tables)]
    return tables


def _if_known(file: Path) -> list[Table]:
    try:
        return list(filter(recognition.resembles_a_format, files.tables_in(file, recognition.familiar)))
    except Refused:
        return []


def events_in(long_log: Path, report: FileReport, progress: Callable[[float], None]) -> Iterator[pl.DataFrame]:
    """Piece by piece. Of each, the report keeps the rows that were refused before the next was asked for."""
    refused = []
    for table, share in long_logs.tables_in(long_log):
        if (events := _read(table, report).batch.events) is None:
            raise Refused(f"{long_log.name} is not a file of events throughout.")
        yield events
        refused.append(report.cells.filter(pl.col(ROW).is_in(report.refused["row"].implode())))
        progress(share)
    report.cells = pl.concat(refused)


def _read(table: Table, report: FileReport) -> Source:
    note = f"It is not UTF-8, and was read as {table.assumed_encoding}. If letters look wrong, save it as UTF-8."
    if table.assumed_encoding and note not in report.notes:
        report.notes.append(note)
    format, table = recognition.recognise(table)
    report.format, report.rows = format.label, report.rows + len(table.cells)
    fault = pl.col(ROW).replace_strict(dict(table.faults), default=None, return_dtype=pl.String)
    batch = format.read(replace(table, cells=report.refuse(table.cells, fault.is_not_null(), fault)), report)
    shown = [key for key in table.headers if batch.events is None or key in set(format.columns) - PERSONAL]
    report.cells, report.headers = table.cells.select(ROW, *shown), [table.headers[key] for key in shown]
    return Source(batch, report, table.folder)
