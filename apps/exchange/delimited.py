"""Splits CSV and TSV text into rows and cells."""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import polars as pl

from apps.core.errors import Refused
from apps.exchange import limits, tables
from apps.exchange.report import ROW
from apps.exchange.tables import HEADER_WITHIN, TOO_LONG, Familiarity, Table

SEPARATORS = ",;\t|"
COUNT = "count"  # the column with the number of cells that each row was written with
RARE = 0.01  # of the rows
CUT_OFF = "the file ends in the middle of this row. If the row is whole, add a line break after it."

csv.field_size_limit(limits.CELL_LENGTH)


def from_text(name: str, text: str, familiar: Familiarity) -> Table:
    tops = {separator: _top(text, separator) for separator in SEPARATORS}
    separator = max(tops, key=lambda each: max((tables.as_header(row, familiar) for row in tops[each]), default=(0, 0)))
    # One column more than the header has, so that a row with too many cells is seen.
    width = min(max(map(len, tops[separator]), default=0), limits.COLUMNS) + 1
    schema = pl.Schema({str(place): pl.String for place in range(width)})
    grid = _regular_rows(name, text, separator, schema)
    if grid is None:
        grid = pl.concat(_quoted_rows(name, text, separator, schema))
    table = tables.from_grid(name, grid.drop(COUNT), familiar)
    uneven = _uneven_rows(table, grid, has_last_line_break=text.endswith(("\n", "\r")))
    return replace(table, faults={**uneven, **table.faults})


def _uneven_rows(table: Table, grid: pl.DataFrame, *, has_last_line_break: bool) -> dict[int, str]:
    """Finds the rows whose number of cells shows that they are broken.

    People leave out empty cells at the end of a row, or add some. That is a fault only where nearly all other rows
    are even, or in a last row that has no line break and is shorter than any other.
    """
    *header, written = grid.row(table.header_row - 1)
    named = max(place for place, cell in enumerate(header, 1) if cell and cell.strip())
    rows = table.cells.select(ROW, grid[COUNT].gather(table.cells[ROW] - 1))
    uneven = rows.filter(~pl.col(COUNT).is_between(named, written))
    faults = {}
    if len(uneven) < RARE * len(rows):
        faults = {row: f"there are {count:,} cells, and the header has {named:,}." for row, count in uneven.rows()}
    if len(uneven) and not has_last_line_break:
        row, count = uneven.row(-1)
        if row == table.last_row and count < named and (rows[COUNT] <= count).sum() == 1:
            faults[row] = CUT_OFF
    return faults


def _top(text: str, separator: str) -> list[list[str]]:
    start = io.StringIO(text[: limits.CELL_LENGTH], newline="")
    return list(islice(csv.reader(start, delimiter=separator, skipinitialspace=True), HEADER_WITHIN))


def _regular_rows(name: str, text: str, separator: str, schema: pl.Schema) -> pl.DataFrame | None:
    """Several times faster, but only for text that keeps to RFC 4180: polars reads stray quotes unlike spreadsheets."""
    cell, lines = rf'(?:"(?:[^"]|"")*"|[^"\r\n{separator}]*)', text.count("\n")
    regular = rf"\A(?:{cell}(?:[{separator}]|\r?\n))*{cell}\z"
    if '"' not in text and text.count("\r") == text.count("\r\n"):  # so each line is a row
        _check_size(name, lines, len(schema))
    elif _is_too_large(lines, len(schema)) or not pl.Series([text]).str.contains(regular).item():
        return None
    try:
        grid = pl.read_csv(f"{separator.join(schema)}\n{text}".encode(), separator=separator, schema=schema)
    except pl.exceptions.PolarsError:  # a row has too many cells
        return None
    unquoted = pl.Series([text]).str.replace_all('"[^"]*"', "").str.split("\n").explode()
    return grid.with_columns((unquoted.head(len(grid)).str.count_matches(separator, literal=True) + 1).alias(COUNT))


def _quoted_rows(name: str, text: str, separator: str, schema: pl.Schema) -> Iterator[pl.DataFrame]:
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")  # StringIO takes four bytes a character
    width, done = len(schema), 0
    rows: list[list[str]] = []
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            rows.append(row)
            if len(rows) * width > 500_000:
                yield _frame(rows, schema)
                done, rows = done + len(rows), []
                _check_size(name, done, width)
    except csv.Error as error:
        cause = (
            TOO_LONG
            if "field limit" in str(error)
            else "a quote is not closed, or a quote inside quotes is not doubled"
        )
        raise Refused(f"{name}, row {done + len(rows) + 1}: {cause}.") from error
    yield _frame(rows, schema)


def _frame(rows: list[list[str]], schema: pl.Schema) -> pl.DataFrame:
    width = len(schema)
    even = (row + [""] * (width - len(row)) if len(row) <= width else _squeezed(row, width) for row in rows)
    grid = pl.DataFrame(dict(zip(schema, zip(*even, strict=True), strict=False)), schema)
    return grid.with_columns(pl.Series(COUNT, map(len, rows), pl.UInt32))


def _is_too_large(rows: int, width: int) -> bool:
    return rows > limits.ROWS or rows * width > limits.CELLS


def _check_size(name: str, rows: int, width: int) -> None:
    if _is_too_large(rows, width):
        raise Refused(
            f"{name} has more than {limits.ROWS:,} rows or {limits.CELLS:,} cells. Split it into several files."
        )


def _squeezed(row: list[str], width: int) -> list[str]:
    return [*row[: width - 1], ", ".join(filter(None, row[width - 1 :]))]
