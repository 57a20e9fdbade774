"""Reads a workbook's sheets in a child process with limited memory.

The reader allocates each sheet as a full grid, whatever size the file declares, and aborts its process when that
fails. One stray cell in a far corner is enough.
"""

import io
import os
import pickle
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import fastexcel
import polars as pl

from apps.core.errors import Refused
from apps.exchange import limits

MEMORY_PER_CELL = 48  # bytes
MEMORY_PER_BYTE = 8  # of the unpacked file
UNREADABLE, TOO_LARGE = 3, 4  # exit statuses


def sheets(name: str, data: bytes, unpacked_bytes: int) -> dict[str, pl.DataFrame]:
    """Each sheet's cells as text, by the sheet's name, without the columns that are empty."""
    memory = limits.WORKBOOK_CELLS * MEMORY_PER_CELL + unpacked_bytes * MEMORY_PER_BYTE
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__, str(limits.WORKBOOK_CELLS), str(memory)],
        input=data,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "POLARS_MAX_THREADS": "1"},
        check=False,
    )
    if child.returncode == UNREADABLE:
        raise Refused(f"{name} is not a spreadsheet, or is damaged or locked by a password. Save its table as CSV.")
    if child.returncode == TOO_LARGE or child.returncode < 0:
        raise Refused(
            f"{name} has a sheet that spans more than {limits.WORKBOOK_CELLS:,} cells, or more than fit in memory. "
            "Delete any stray cell far from the table, or save the table as CSV."
        )
    if child.returncode:
        raise RuntimeError(child.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    found = pickle.loads(child.stdout)
    return {sheet: pl.read_ipc(io.BytesIO(grid)) for sheet, grid in found.items()}


def _main(most_cells: int, memory: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # A lower limit is already in force.
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    found = {}
    try:
        workbook = fastexcel.read_excel(sys.stdin.buffer.read())
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.width * sheet.height > most_cells:
                sys.exit(TOO_LARGE)
            grid = pl.DataFrame([column for column in sheet.to_polars() if column.count()])
            found[name] = grid.write_ipc(None, compression="lz4").getvalue()
    except MemoryError:
        sys.exit(TOO_LARGE)
    except fastexcel.FastExcelError:
        sys.exit(UNREADABLE)
    pickle.dump(found, sys.stdout.buffer)


if __name__ == "__main__":
    _main(*map(int, sys.argv[1:]))
