"""A long CSV file of native events, which is read a piece at a time so that its length takes no memory."""

import gzip
import re
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from io import BufferedIOBase
from pathlib import Path

import polars as pl

from apps.core.errors import Refused
from apps.exchange import files, limits, recognition
from apps.exchange.formats import native
from apps.exchange.report import ROW
from apps.exchange.tables import TOO_LONG, Table

HEAD_BYTES = limits.MB
PIECE_BYTES = 64 * limits.MB


def is_long_log(path: Path) -> bool:
    head, _ = next(_pieces(path, HEAD_BYTES), (b"", 1))
    is_lines_of_csv = head.endswith(b"\n") and b"\0" not in head and not re.match(rb"(\xef\xbb\xbf)?\s*[{\[<]", head)
    if len(head) < HEAD_BYTES or not is_lines_of_csv:
        return False
    try:
        return recognition.recognise(files.from_text(path.name, head, recognition.familiar))[0] is native.EVENTS
    except Refused:  # which reading it whole will tell
        return False


def tables_in(path: Path) -> Iterator[tuple[Table, float]]:
    """Each piece, with its rows numbered as in the file, and the share of the file that is behind."""
    header, rows_before = b"", 0
    for piece, share in _pieces(path, PIECE_BYTES):
        try:
            table = files.from_text(path.name, header + piece, recognition.familiar)
        except Refused as fault:
            where = re.escape(f"{path.name}, row ")
            raise Refused(re.sub(rf"(?<=^{where})\d+", _later_by(rows_before), str(fault))) from fault
        if len(piece) > PIECE_BYTES + 2 * limits.CELL_LENGTH:
            raise Refused(f"{path.name}, row {rows_before + table.last_row}: {TOO_LONG}.")
        faults = {row + rows_before: why for row, why in table.faults.items()}
        yield replace(table, cells=table.cells.with_columns(pl.col(ROW) + rows_before), faults=faults), share
        header = header or b"".join(piece[:HEAD_BYTES].splitlines(keepends=True)[: table.header_row])
        rows_before += table.last_row - table.header_row
        if rows_before > limits.LOG_ROWS:
            raise Refused(f"{path.name} has more than {limits.LOG_ROWS:,} rows. Split it into several files.")


def _later_by(rows: int) -> Callable[[re.Match[str]], str]:
    return lambda number: str(int(number[0]) + rows)


def _pieces(path: Path, size: int) -> Iterator[tuple[bytes, float]]:
    with (
        files.read_faults(path),
        path.open("rb") as raw,
        gzip.GzipFile(fileobj=raw) if raw.peek().startswith(files.GZIP) else nullcontext(raw) as file,
    ):
        while piece := file.read(size):
            limits.check_size(path.name, max(file.tell(), path.stat().st_size), limits.LOG_BYTES)
            yield piece + _rest_of_row(file, piece.count(b'"')), raw.tell() / max(path.stat().st_size, 1)


def _rest_of_row(file: BufferedIOBase, quotes: int) -> bytes:
    """A line break inside quotes ends no row. A quote that is not closed within a cell's length was a stray one."""
    rest = bytearray()
    while line := file.readline(2 * limits.CELL_LENGTH + 1):
        rest += line
        quotes += line.count(b'"')
        if quotes % 2 == 0 or len(rest) > limits.CELL_LENGTH:
            break
    return bytes(rest)
