"""From a path to the tables in it: unpacks, decodes, and tells the kinds of file apart."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import fastexcel
from bs4.dammit import UnicodeDammit

from apps.core.errors import Refused
from apps.exchange import archives, limits, records, tables
from apps.exchange.tables import Familiarity, Table

GZIP = b"\x1f\x8b"


@contextmanager
def read_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile, fastexcel.FastExcelError) as error:
        raise Refused(
            f"{path.name} is damaged, cut short or locked by a password. Save or download it again."
        ) from error
    except OSError as error:
        raise Refused(f"{path.name} cannot be read: {error.strerror}.") from error


def tables_in(path: Path, familiar: Familiarity) -> list[Table]:
    with read_faults(path), path.open("rb") as file:
        check_size(path.name, path.stat().st_size, limits.FILE_BYTES)
        found = list(_tables(path.name, file.read(), familiar))
    if not found:
        raise Refused(f"{path.name} is empty.")
    return [replace(table, folder=path.parent) for table in found]


def _tables(name: str, data: bytes, familiar: Familiarity) -> Iterator[Table]:
    if data.startswith(GZIP):
        data = _gunzipped(name, data)
    if not data:
        return
    if data.startswith((archives.MAGIC, b"\xd0\xcf\x11\xe0")):
        yield from _sheets(name, data, familiar)
    elif data.startswith(b"PAR1"):
        yield records.from_parquet(name, data)
    elif data[:1000].removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"<?xml", b"<rss", b"<feed")):
        yield records.from_xml(name, data.lstrip())
    else:
        yield from_text(name, data, familiar)


def _sheets(name: str, data: bytes, familiar: Familiarity) -> Iterator[Table]:
    archives.check_workbook(name, data)
    workbook = fastexcel.read_excel(data)
    for sheet in workbook.sheet_names:
        grid = workbook.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string").to_polars()
        if len(grid):
            yield tables.from_grid(name if len(workbook.sheet_names) == 1 else f"{name} ({sheet})", grid, familiar)


def from_text(name: str, data: bytes, familiar: Familiarity) -> Table:
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    is_json = re.match(r'\s*(\[\s*)?\{\s*"', text)
    table = records.from_json(name, text) if is_json else tables.from_text(name, text, familiar)
    return table if encoding.startswith("utf") else replace(table, assumed_encoding=encoding)


def _gunzipped(name: str, data: bytes) -> bytes:
    """Measured before it is kept, so that a file past the limit takes no memory."""
    size = 0
    with gzip.open(io.BytesIO(data)) as packed:
        while part := packed.read(limits.MB):
            check_size(name, size := size + len(part), limits.FILE_BYTES)
    return gzip.decompress(data)


def check_size(name: str, size: int, most: int) -> None:
    if size > most:
        raise Refused(f"{name} holds more than {most // limits.MB:,} MB. Split it into several files.")
