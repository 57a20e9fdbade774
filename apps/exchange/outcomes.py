"""What an upload's preview or import found, kept for its screen and its downloads."""

import json
from dataclasses import asdict
from typing import Any

import polars as pl

from apps.exchange import stash
from apps.exchange.models import Upload
from apps.exchange.recognition import UnknownColumns
from apps.exchange.report import FileReport, Report, TableSummary
from apps.exchange.writing import as_csv, guarded
from apps.jobs.models import Job

SHOWN = 20  # rows of each outcome


def of(upload: Upload) -> dict[str, Any]:
    """What the screen shows once the upload's job is done."""
    return stash.read_json(_outcome(upload)) if upload.job and upload.job.state == Job.State.DONE else {}


def tables(upload: Upload) -> list[TableSummary]:
    """The files and sheets that the last reading met, even if it failed. There are none once they are imported."""
    if (upload.job and upload.job.is_open) or not stash.exists(_tables(upload)):
        return []
    return [TableSummary(**table) for table in stash.read_json(_tables(upload))["tables"]]


def keep(upload: Upload, report: Report, *, outdated: bool = False) -> None:
    """`outdated` is for a preview that takes the place of one that was confirmed too late."""
    for place, file in enumerate(report.files):
        if len(file.refused):
            stash.put(refused_rows(upload, place), file.refused_as_csv())
    summary = {
        "files": list(map(_summary, report.files)),
        "passed_over": report.passed_over,
        "listed": report.listed,
        "absent": len(report.absent),
        "first_absent": report.absent[:SHOWN],
        "much_is_absent": report.much_is_absent,
        "delisted": report.delisted,
        "has_picture_urls": report.has_picture_urls,
        "fingerprint": report.fingerprint(delisting=False),
        "fingerprint_if_delisting": report.fingerprint(delisting=True),
        "outdated": outdated,
    }
    stash.put(_outcome(upload), json.dumps(summary).encode())
    stash.put(absent_products(upload), as_csv([["sku"], *([guarded(sku)] for sku in report.absent)]))
    stash.put(all_changes(upload), report.as_csv())


def keep_unmatched(upload: Upload, fault: UnknownColumns) -> None:
    stash.put(_outcome(upload), json.dumps({"unmatched": {"name": fault.table.name, "message": fault.cause}}).encode())


def keep_tables(upload: Upload, met: list[TableSummary]) -> None:
    stash.put(_tables(upload), json.dumps({"tables": list(map(asdict, met))}).encode())


def refused_rows(upload: Upload, place: int) -> str:
    return f"uploads/{upload.pk}/refused/{place}"


def absent_products(upload: Upload) -> str:
    return f"uploads/{upload.pk}/absent"


def all_changes(upload: Upload) -> str:
    return f"uploads/{upload.pk}/changes"


def _outcome(upload: Upload) -> str:
    return f"uploads/{upload.pk}/outcome"


def _tables(upload: Upload) -> str:
    """Their sample values may name shoppers, so they lie with the files and are deleted with them."""
    return f"uploads/{upload.pk}/files/tables"


def _summary(file: FileReport) -> dict[str, Any]:
    def top(rows: pl.DataFrame) -> dict[str, Any]:
        return {"total": len(rows), "first": rows.head(SHOWN).to_dicts()}

    by_outcome = file.outcomes.remove(outcome="changed").partition_by("outcome", as_dict=True)
    return {
        "name": file.name,
        "format": file.format,
        "size": file.rows,
        "counts": {things: dict(counts) for things, counts in file.counts.items() if counts.total()},
        "columns": file.columns_by_use,
        "changes": top(file.changes),
        "rows": {name: top(rows) for (name,), rows in by_outcome.items()},
        "notes": file.notes,
    }
