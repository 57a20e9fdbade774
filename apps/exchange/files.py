"""From a path to the tables in it: unpacks, decodes, and tells the kinds of file apart."""

import codecs
import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from apps.core.errors import Refused
from apps.exchange import archives, decoding, delimited, limits, records, tables, workbooks
from apps.exchange.tables import Familiarity, Table

GZIP = b"\x1f\x8b"
PARQUET = b"PAR1"
WORKBOOK = (archives.MAGIC, b"\xd0\xcf\x11\xe0")


@contextmanager
def read_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile) as error:
        raise Refused(
            f"{path.name} is damaged, cut short or locked by a password. Save or download it again."
        ) from error
    except OSError as error:
        raise Refused(f"{path.name} cannot be read: {error.strerror}.") from error


def tables_in(path: Path, familiar: Familiarity) -> list[Table]:
    with read_faults(path), path.open("rb") as file:
        limits.check_size(path.name, path.stat().st_size, limits.FILE_BYTES)
        found = list(_tables(path.name, file.read(), familiar))
    if not found:
        raise Refused(f"{path.name} is empty.")
    return [replace(table, folder=path.parent) for table in found]


def _tables(name: str, data: bytes, familiar: Familiarity) -> Iterator[Table]:
    if data.startswith(GZIP):
        data = archives.gunzipped(name, data, limits.FILE_BYTES)
    if not data:
        return
    if data.startswith(WORKBOOK):
        yield from _sheets(name, data, familiar)
    elif data.startswith(PARQUET):
        yield records.from_parquet(name, data, familiar)
    elif data[:1000].removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"<?xml", b"<rss", b"<feed")):
        yield records.from_xml(name, data.lstrip(), familiar)
    else:
        yield from_text(name, data, familiar)


def _sheets(name: str, data: bytes, familiar: Familiarity) -> Iterator[Table]:
    sheets = workbooks.sheets(name, data, archives.workbook_size(name, data))
    for sheet, grid in sheets.items():
        if len(grid):
            yield tables.from_grid(name if len(sheets) == 1 else f"{name} ({sheet})", grid, familiar)


def from_text(name: str, data: bytes, familiar: Familiarity) -> Table:
    text, assumed = decoding.decode(name, data)
    is_json = re.match(r'\s*(\[\s*)?\{\s*"', text)
    table = (records.from_json if is_json else delimited.from_text)(name, text, familiar)
    return replace(table, assumed_encoding=assumed)
