"""Compressed files: gzip, a workbook, or a zip of a folder of tables and pictures."""

import gzip
import io
import zipfile
from pathlib import Path

from apps.core.errors import Refused
from apps.exchange import limits

MAGIC = b"PK\x03\x04"
_OF_A_WORKBOOK = {"[Content_Types].xml", "mimetype"}


def is_folder(path: Path) -> bool:
    with path.open("rb") as file:
        if file.read(4) != MAGIC or not zipfile.is_zipfile(file):
            return False
        with zipfile.ZipFile(file) as archive:
            return not _OF_A_WORKBOOK & set(archive.namelist())


def unpack(path: Path, into: Path) -> Path:
    """The folder that has the archive's files. zipfile keeps every name inside it, and makes no links."""
    with zipfile.ZipFile(path) as archive:
        _check(path.name, archive, limits.FILE_BYTES)
        try:
            archive.extractall(into, [each for each in archive.infolist() if not each.filename.startswith("__MACOSX")])
        except RuntimeError as error:
            raise Refused(f"{path.name} has a password, or is packed in a way that GoesWith cannot open.") from error
    into.mkdir(exist_ok=True)
    while len(inside := list(into.iterdir())) == 1 and inside[0].is_dir():
        into = inside[0]
    return into


def workbook_size(name: str, data: bytes) -> int:
    """How many bytes a workbook unpacks to. One past the limits is refused."""
    if not data.startswith(MAGIC):
        return len(data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check(name, archive, limits.WORKBOOK_BYTES)
        return sum(member.file_size for member in archive.infolist())


def gunzipped(name: str, data: bytes, most_bytes: int) -> bytes:
    """Measured before it is kept, so that a file past the limit takes no memory."""
    size = 0
    with gzip.open(io.BytesIO(data)) as packed:
        while part := packed.read(limits.MB):
            limits.check_size(name, size := size + len(part), most_bytes)
    return gzip.decompress(data)


def _check(name: str, archive: zipfile.ZipFile, most_bytes: int) -> None:
    if sum(member.file_size for member in archive.infolist()) > most_bytes:
        raise Refused(f"{name} unpacks to more than {most_bytes // limits.MB:,} MB. Split it into several files.")
    if len(archive.infolist()) > limits.PACKED_FILES:
        raise Refused(f"{name} holds more than {limits.PACKED_FILES:,} files. Split it into several.")
