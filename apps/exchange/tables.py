"""A file's cells as text under tidy column names, whatever a spreadsheet did to it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import polars as pl

from apps.core.errors import Refused
from apps.exchange import limits
from apps.exchange.report import ROW

HEADER_WITHIN = 30  # rows
TOO_LONG = f"a cell is longer than {limits.CELL_LENGTH:,} characters"
Familiarity = Callable[[Iterable[str]], int]  # how many of these column keys some format knows


@dataclass(frozen=True)
class Table:
    name: str
    cells: pl.DataFrame  # ROW, then text columns named by `key`; an empty cell is ""
    headers: dict[str, str]  # each key's header as the file wrote it
    header_row: int = 1
    last_row: int = 1  # which may be an empty one
    folder: Path | None = None  # where its pictures may lie
    assumed_encoding: str = ""  # of text that was not Unicode
    is_mended: bool = False  # whether it is a file of refused rows, which is only a part of the first file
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


def all_familiar(keys: Iterable[str]) -> int:
    return len(set(keys))


def from_grid(name: str, grid: pl.DataFrame, familiar: Familiarity) -> Table:
    """The table in a sheet's cells, which may have a title above it and empty rows anywhere."""
    grid = _tidy(grid)
    top = grid.head(HEADER_WITHIN).rows()
    if not any(map(any, top)):
        raise Refused(f"{name} is empty.")
    place = max(range(len(top)), key=lambda index: as_header(top[index], familiar))
    header, body = top[place], grid.with_row_index(ROW, 1).slice(place + 1)
    width = max(index for index, cell in enumerate(header) if cell) + 1
    if width > limits.COLUMNS:
        raise Refused(f"{name} has more than {limits.COLUMNS:,} columns.")
    last, *beyond = (pl.col(column).replace("", None) for column in grid.columns[width - 1 :])
    spilled = body.filter(pl.any_horizontal(False, *(column.is_not_null() for column in beyond)))[ROW]
    if len(spilled):  # The extra cells join the last one, so that the file of refused rows loses nothing.
        body = body.with_columns(pl.concat_str(last, *beyond, separator=", ", ignore_nulls=True))
    why = (
        f"there are more cells than the header's {width}. "
        "Put quotes around a value that holds the separator, or give the column a header."
    )
    headed = [(cell, body[column]) for cell, column in zip(header, grid.columns, strict=True) if key(cell)]
    return replace(_table(name, body[ROW], headed, place + 1, familiar), faults=dict.fromkeys(spilled, why))


def from_columns(name: str, rows: pl.Series, columns: list[pl.Series], familiar: Familiarity) -> Table:
    """The table of records that came with their names, as from JSON or XML. A row's number is its record's."""
    if not columns:
        raise Refused(f"{name} is empty.")
    headed = [(column.name.replace("\0", ""), column) for column in _tidy(pl.DataFrame(columns)) if key(column.name)]
    return _table(name, rows, headed, 1, familiar)


def _table(
    name: str, rows: pl.Series, headed: list[tuple[str, pl.Series]], header_row: int, familiar: Familiarity
) -> Table:
    columns, headers = _keyed(f"{name}, row {header_row}", headed, familiar)
    cells = pl.DataFrame({ROW: rows.cast(pl.Int64), **columns})
    lengthy = cells.filter(
        pl.any_horizontal(False, *(pl.col(key).str.len_bytes() > limits.CELL_LENGTH for key in columns))
    )
    if len(lengthy):
        raise Refused(f"{name}, row {lengthy[ROW][0]}: {TOO_LONG}.")
    filled = pl.any_horizontal(False, *(pl.col(column) != "" for column in columns))
    as_written = (
        pl.col(column).is_in([header, re.sub(r" \(\d+\)$", "", header)]) for column, header in headers.items()
    )
    header_again = pl.all_horizontal(True, *as_written)
    return Table(name, cells.filter(filled & ~header_again), headers, header_row, rows[-1] if len(rows) else header_row)


def _keyed(
    where: str, headed: list[tuple[str, pl.Series]], familiar: Familiarity
) -> tuple[dict[str, pl.Series], dict[str, str]]:
    """The columns and their headers, each under a key of its own.

    Columns that share a key and differ are numbered. If a format reads that key, the file is refused instead.
    """
    columns: dict[str, pl.Series] = {}
    headers: dict[str, str] = {}
    taken = {key(header) for header, _ in headed}
    for header, column in headed:
        name = key(header)
        if name not in columns or (columns[name] == "").all():
            columns[name], headers[name] = column, header
        elif not (columns[name].equals(column) or (column == "").all()):
            if familiar([name]):
                raise Refused(f"{where}: two columns are called “{header}”, and they differ. Rename or remove one.")
            number = next(number for number in count(2) if f"{name}_{number}" not in taken)
            taken.add(name := f"{name}_{number}")
            columns[name], headers[name] = column, f"{header} ({number})" if header in headers.values() else header
    return columns, headers


def _tidy(grid: pl.DataFrame) -> pl.DataFrame:
    return grid.select(pl.all().cast(pl.String).fill_null("").str.replace_all("\0", "", literal=True).str.strip_chars())


def as_header(row: Sequence[str], familiar: Familiarity) -> tuple[int, int]:
    """How much a row looks like the header. One familiar word alone may as well be a title or a value."""
    keys = {key(cell[: limits.NAME_LENGTH]) for cell in row[: limits.COLUMNS + 1]} - {""}
    known = familiar(keys)
    return known if known > 1 else 0, len(keys)
