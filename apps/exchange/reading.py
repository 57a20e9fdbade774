"""From the paths that someone gave to the batches in them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl

from apps.core.errors import Refused
from apps.exchange import archives, files, long_logs, recognition, refused_rows
from apps.exchange.batch import Batch
from apps.exchange.column_uses import column_uses, unread_stock
from apps.exchange.matching import Match
from apps.exchange.report import ROW, FileReport, Progress, Report, TableSummary
from apps.exchange.tables import Table

TABLES = {".csv", ".tsv", ".parquet", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
PERHAPS_TABLES = {".txt", ".tab", ".xml", ".rss", ".atom", ".json"}
SAMPLES = 3  # of each column's values, for the matching screen


@dataclass(frozen=True)
class LongLog:
    path: Path
    summary: TableSummary  # which is filled in from the first piece


@dataclass(frozen=True)
class Source:
    batch: Batch
    report: FileReport
    folder: Path | None  # where its pictures may lie
    long_log: LongLog | None = None  # in place of the batch, to be read once the products are stored
    keep_refused_rows: Callable[[], None] = lambda: None  # to be called once the batch is stored


def sources_in(path: Path, scratch: Path, report: Report, progress: Progress) -> Iterator[Source]:
    """`path` is a file, a folder, or a zip of a folder, which is unpacked to `scratch`."""
    if _is_skipped(path.name, report):
        return
    with files.read_faults(path), _listed_on_fault(path, report):
        if path.is_file() and archives.is_folder(path):
            path = archives.unpack(path, scratch)
        inside = sorted(each for each in path.iterdir() if each.is_file()) if path.is_dir() else [path]
    for file in inside:
        if _is_skipped(file.name, report):
            continue
        suffix = Path(file.name.lower().removesuffix(".gz")).suffix
        progress(0, f"Reading {file.name}")
        if file == path or (suffix in TABLES and not file.name.startswith((".", "~$"))):
            with _listed_on_fault(file, report):
                is_long = file.is_file() and long_logs.is_long_log(file)
                tables = [] if is_long else files.tables_in(file, recognition.familiar)
            if is_long:
                report.tables.append(summary := TableSummary(file.name))
                yield Source(Batch(), FileReport(file.name), None, LongLog(file, summary))
        elif not (tables := _if_known(file) if suffix in PERHAPS_TABLES else []):
            report.passed_over.append(file.name)
        yield from _sources_of(tables, report)


def _is_skipped(name: str, report: Report) -> bool:
    if name in report.skip:
        report.skipped.append(name)
    return name in report.skip


@contextmanager
def _listed_on_fault(file: Path, report: Report) -> Iterator[None]:
    """Lists a file that cannot be read among the report's tables, so that the screen can offer to skip it."""
    try:
        yield
    except Refused:
        report.tables.append(TableSummary(file.name))
        raise


def _sources_of(sheets: list[Table], report: Report) -> Iterator[Source]:
    """Beside its tables, a workbook may have sheets of instructions or sums. They are passed over, and named."""
    sheets = list(map(refused_rows.as_first_written, sheets))
    known = [sheet.name for sheet in sheets if recognition.resembles_a_format(sheet)]
    sheets = [sheet for sheet in sheets if not _is_skipped(sheet.name, report)]
    summaries = [_described(TableSummary(sheet.name), sheet) for sheet in sheets]
    report.tables += summaries
    for sheet, summary in zip(sheets, summaries, strict=True):
        if known and sheet.name not in known:
            report.passed_over.append(sheet.name)
        else:
            yield _read(sheet, _matched(sheet, summary), FileReport(sheet.name))


def _described(summary: TableSummary, table: Table) -> TableSummary:
    top = table.cells.head(200)
    summary.headers = table.headers
    summary.samples = {
        key: top[key].filter(top[key] != "").str.head(80).unique(maintain_order=True).head(SAMPLES).to_list()
        for key in table.headers
    }
    return summary


def _matched(table: Table, summary: TableSummary) -> Match:
    match = recognition.match_for(table)
    summary.format, summary.left_out = match.format.name, list(match.left_out)
    summary.columns, summary.constants = match.columns, match.constants
    return match


def _if_known(file: Path) -> list[Table]:
    try:
        return list(filter(recognition.resembles_a_format, files.tables_in(file, recognition.familiar)))
    except Refused:
        return []


def events_in(long_log: LongLog, report: FileReport, progress: Callable[[float], None]) -> Iterator[pl.DataFrame]:
    """Piece by piece. Of each, the report keeps the rows that were refused before the next was asked for."""
    match = None
    for piece, share in long_logs.tables_in(long_log.path):
        table = refused_rows.as_first_written(piece)
        match = match or _matched(table, _described(long_log.summary, table))
        source = _read(table, match, report)
        if source.batch.events is None:
            raise Refused(f"{long_log.path.name} is not a file of events throughout.")
        yield source.batch.events
        source.keep_refused_rows()
        progress(share)


def _read(table: Table, match: Match, report: FileReport) -> Source:
    note = f"It is not UTF-8, and was read as {table.assumed_encoding}. If letters look wrong, save it as UTF-8."
    if table.assumed_encoding and note not in report.notes:
        report.notes.append(note)
    report.format = f"{match.format.label}, matched by hand" if match.by_hand else match.format.label
    report.rows, report.is_mended = report.rows + len(table.cells), table.is_mended
    report.last_row = table.cells[ROW][-1] if len(table.cells) else report.last_row
    report.uses = column_uses(match, table)
    if header := unread_stock(match, table):
        report.notes.append(f"“{header}” does not decide what is in stock, as it holds no quantities and no yes or no.")
    matched = match.applied(table)
    fault = pl.col(ROW).replace_strict(dict(table.faults), default=None, return_dtype=pl.String)
    batch = match.format.read(replace(matched, cells=report.refuse(matched.cells, fault.is_not_null(), fault)), report)
    return Source(batch, report, table.folder, None, partial(refused_rows.keep, table, match, batch, report))
