"""A file's cells as text under tidy column names, whatever a spreadsheet did to it."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import polars as pl

from apps.core.errors import Refused
from apps.exchange import limits
from apps.exchange.report import ROW

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # rows
TOO_LONG = f"a cell is longer than {limits.CELL_LENGTH:,} characters"
Familiarity = Callable[[Iterable[str]], int]  # how many of these column keys some format knows

csv.field_size_limit(limits.CELL_LENGTH)


@dataclass(frozen=True)
class Table:
    name: str
    cells: pl.DataFrame  # ROW, then text columns named by `key`; an empty cell is ""
    headers: dict[str, str]  # each key's header as the file wrote it
    header_row: int = 1
    last_row: int = 1  # which may be an empty one
    folder: Path | None = None  # where its pictures may lie
    assumed_encoding: str = ""  # of text that was not Unicode
    faults: Mapping[int, str] = field(default_factory=dict)  # by row: why it cannot be trusted, so that it is refused

    def __contains__(self, column: str) -> bool:
        return column in self.headers

    def first_of(self, *columns: str) -> pl.Expr:
        """Each row's first filled cell among those of the columns that the file has."""
        return pl.coalesce(*(pl.col(name).replace("", None) for name in columns if name in self), pl.lit(""))

    def taken(self, **sources: str | list[str]) -> dict[str, pl.Expr]:
        """Each name with its column, or the first filled of several; nothing for a name whose columns are absent."""
        lists = {name: [source] if isinstance(source, str) else source for name, source in sources.items()}
        return {
            name: self.first_of(*columns) for name, columns in lists.items() if any(map(self.__contains__, columns))
        }


def key(header: str) -> str:
    """ "Body (HTML)" is body_html."""
    return re.sub(r"[\W_]+", "_", header.casefold()).strip("_")


def from_text(name: str, text: str, familiar: Familiarity) -> Table:
    tops = {separator: _top(text, separator) for separator in SEPARATORS}
    separator = max(tops, key=lambda each: max((_as_header(row, familiar) for row in tops[each]), default=(0, 0)))
    # One column more than the header has, so that a row with too many cells is seen.
    width = min(max(map(len, tops[separator]), default=0), limits.COLUMNS) + 1
    schema = pl.Schema({str(place): pl.String for place in range(width)})
    grid = _regular_rows(name, text, separator, schema)
    if grid is None:
        grid = pl.concat([schema.to_frame(), *_quoted_rows(name, text, separator, schema)])
    return from_grid(name, grid, familiar)


def from_grid(name: str, grid: pl.DataFrame, familiar: Familiarity) -> Table:
    """The table in a sheet's cells, which may have a title above it and empty rows anywhere."""
    grid = _tidy(grid)
    top = grid.head(HEADER_WITHIN).rows()
    if not any(map(any, top)):
        raise Refused(f"{name} is empty.")
    place = max(range(len(top)), key=lambda index: _as_header(top[index], familiar))
    header, body = top[place], grid.with_row_index(ROW, 1).slice(place + 1)
    width = max(index for index, cell in enumerate(header) if cell) + 1
    if width > limits.COLUMNS:
        raise Refused(f"{name} has more than {limits.COLUMNS:,} columns.")
    spilled = body.filter(pl.any_horizontal(False, *(pl.col(column) != "" for column in grid.columns[width:])))
    if len(spilled):
        raise Refused(
            f"{name}, row {spilled[ROW][0]}: there are more cells than the header's {width}. "
            "Put quotes around a value that holds the separator, or give the column a header."
        )
    headed = [(cell, body[column]) for cell, column in zip(header, grid.columns, strict=True) if key(cell)]
    return _table(name, body[ROW], headed, place + 1)


def from_columns(name: str, rows: pl.Series, columns: list[pl.Series]) -> Table:
    """The table of records that came with their names, as from JSON or XML. A row's number is its record's."""
    if not columns:
        raise Refused(f"{name} is empty.")
    headed = [(column.name.replace("\0", ""), column) for column in _tidy(pl.DataFrame(columns)) if key(column.name)]
    return _table(name, rows, headed, 1)


def _table(name: str, rows: pl.Series, headed: list[tuple[str, pl.Series]], header_row: int) -> Table:
    columns: dict[str, pl.Series] = {}
    headers: dict[str, str] = {}
    for header, column in headed:
        if key(header) in columns and not columns[key(header)].equals(column):
            raise Refused(f"{name}, row {header_row}: two columns are called “{header}”. Rename or remove one.")
        columns[key(header)], headers[key(header)] = column, header
    cells = pl.DataFrame({ROW: rows.cast(pl.Int64), **columns})
    lengthy = cells.filter(
        pl.any_horizontal(False, *(pl.col(key).str.len_bytes() > limits.CELL_LENGTH for key in columns))
    )
    if len(lengthy):
        raise Refused(f"{name}, row {lengthy[ROW][0]}: {TOO_LONG}.")
    filled = pl.any_horizontal(False, *(pl.col(column) != "" for column in columns))
    header_again = pl.all_horizontal(True, *(pl.col(column) == header for column, header in headers.items()))
    return Table(name, cells.filter(filled & ~header_again), headers, header_row, rows[-1] if len(rows) else header_row)


def _tidy(grid: pl.DataFrame) -> pl.DataFrame:
    return grid.select(pl.all().cast(pl.String).fill_null("").str.replace_all("\0", "", literal=True).str.strip_chars())


def _as_header(row: Sequence[str], familiar: Familiarity) -> tuple[int, int]:
    """How much a row looks like the header. One familiar word alone may as well be a title or a value."""
    keys = {key(cell[: limits.NAME_LENGTH]) for cell in row[: limits.COLUMNS + 1]} - {""}
    known = familiar(keys)
    return known if known > 1 else 0, len(keys)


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
        return pl.read_csv(f"{separator.join(schema)}\n{text}".encode(), separator=separator, schema=schema)
    except pl.exceptions.PolarsError:  # a row has too many cells
        return None


def _quoted_rows(name: str, text: str, separator: str, schema: pl.Schema) -> Iterator[pl.DataFrame]:
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")  # StringIO takes four bytes a character
    width, done = len(schema), 0
    rows: list[list[str]] = []
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            rows.append(row + [""] * (width - len(row)) if len(row) <= width else _squeezed(row, width))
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
    return pl.DataFrame(dict(zip(schema, zip(*rows, strict=True), strict=False)), schema)


def _is_too_large(rows: int, width: int) -> bool:
    return rows > limits.ROWS or rows * width > limits.CELLS


def _check_size(name: str, rows: int, width: int) -> None:
    if _is_too_large(rows, width):
        raise Refused(
            f"{name} has more than {limits.ROWS:,} rows or {limits.CELLS:,} cells. Split it into several files."
        )


def _squeezed(row: list[str], width: int) -> list[str]:
    return [*row[: width - 1], "".join(row[width - 1 :])]
