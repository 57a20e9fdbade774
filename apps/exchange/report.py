"""What an import did with each file and row, and the two ways in which a fault is dealt with."""

import codecs
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain

import polars as pl

from apps.activity.erasing import ERASED
from apps.core.errors import Refused
from apps.exchange.writing import as_csv, guarded

ROW = "_row"  # in every frame of an import: the row's number as a spreadsheet shows it
OUTCOME = pl.Schema({"row": pl.Int64, "outcome": pl.String, "detail": pl.String})
EXAMPLES = 5
REFUSAL_COLUMNS = ["refused_row", "refused_because"]
MUCH = 0.2  # of the catalog

Progress = Callable[[float, str], None]  # the share of the whole that is behind, and what is being done


def unwatched(share: float, step: str) -> None:
    pass


@dataclass
class FileReport:
    name: str
    format: str = ""
    rows: int = 0
    counts: dict[str, Counter[str]] = field(default_factory=dict)  # such as {"products": {"added": 3}}
    notes: list[str] = field(default_factory=list)
    cells: pl.DataFrame = field(default_factory=pl.DataFrame)  # ROW and the file's columns, but none about a person
    headers: list[str] = field(default_factory=list)
    _outcomes: list[pl.DataFrame] = field(default_factory=list)

    def count(self, things: str, **outcomes: int) -> None:
        self.counts.setdefault(things, Counter()).update(outcomes)

    def record(self, rows: pl.DataFrame, outcome: str, detail: pl.Expr) -> None:
        if len(rows):
            noted = rows.select(row=ROW, outcome=pl.lit(outcome), detail=detail)
            self._outcomes.append(noted.cast(OUTCOME))

    def refuse(self, frame: pl.DataFrame, where: pl.Expr, why: pl.Expr | str) -> pl.DataFrame:
        """The frame without these rows. The rest of the file still comes in."""
        self.record(frame.filter(where), "refused", _text(why))
        return frame.remove(where)

    def stop_at(self, frame: pl.DataFrame, where: pl.Expr, why: pl.Expr | str) -> None:
        """End the whole import if there are such rows, since the file may not mean what it seems to."""
        faults = frame.filter(where)
        if len(faults):
            raise self._stopped(faults.select(ROW, detail=_text(why)))

    def stop_if_all_refused(self) -> None:
        refused = self.refused
        taken = ("added", "changed", "unchanged", ERASED)
        stored = (counts[outcome] for counts in self.counts.values() for outcome in taken)
        if len(refused) and not any(stored):
            raise self._stopped(refused.select("row", "detail"))

    def _stopped(self, faults: pl.DataFrame) -> Refused:
        return Refused("\n".join([*self._examples(faults), "Nothing was imported."]))

    def _examples(self, faults: pl.DataFrame) -> Iterator[str]:
        for row, detail in faults.head(EXAMPLES).rows():
            yield f"{self.name}, row {row}: {detail}"
        if len(faults) > EXAMPLES:
            yield f"{self.name}: and {len(faults) - EXAMPLES:,} more."

    @property
    def outcomes(self) -> pl.DataFrame:
        """Each row that was refused or is in doubt, and each product that was added or changed."""
        return pl.concat([OUTCOME.to_frame(), *self._outcomes]).sort("row", maintain_order=True)

    @property
    def refused(self) -> pl.DataFrame:
        return self.outcomes.filter(outcome="refused")

    def refused_as_csv(self) -> bytes:
        """The refused rows, each with its cause, to be mended and imported."""
        causes = self.refused.select(pl.col("row").alias(ROW), _why="detail")
        rows = (
            causes.join(self.cells.unique(ROW, keep="first"), on=ROW, maintain_order="left").cast(pl.String).iter_rows()
        )
        return codecs.BOM_UTF8 + as_csv(
            [list(map(guarded, row)) for row in chain([REFUSAL_COLUMNS + self.headers], rows)]
        )

    def lines(self) -> Iterator[str]:
        yield f"{self.name}: {self.format}, {self.rows:,} row{'s' * (self.rows != 1)}"
        for things, counts in self.counts.items():
            if counts.total():
                yield f"  {things}: " + ", ".join(f"{n:,} {outcome}" for outcome, n in counts.items() if n)
        yield from (f"  {note}" for note in self.notes)
        for outcome in ("refused", "in doubt"):
            rows = self.outcomes.filter(outcome=outcome).select("row", "detail")
            if len(rows):
                yield f"  rows {outcome}: {rows['row'].n_unique():,}"
                yield from (f"    {line}" for line in self._examples(rows))


@dataclass
class Report:
    dry_run: bool
    files: list[FileReport] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    listed: int = 0  # products that were listed before the import
    absent: list[str] = field(default_factory=list)  # the SKUs of those that its product files do not have
    delisted: bool = False
    has_picture_urls: bool = False

    @property
    def much_is_absent(self) -> bool:
        return len(self.absent) > MUCH * self.listed

    @property
    def summary(self) -> str:
        counted = [(things, outcome) for things in ("products", "events") for outcome in ("added", "changed")]
        parts = [f"{things} {outcome}: {n:,}" for things, outcome in counted if (n := self.total(things, outcome))]
        if refused := sum(file.refused["row"].n_unique() for file in self.files):
            parts.append(f"rows refused: {refused:,}")
        if self.delisted and self.absent:
            parts.append(f"delisted: {len(self.absent):,}")
        return ", ".join(parts).capitalize() or "No product or event changed"

    def total(self, things: str, outcome: str) -> int:
        return sum(file.counts.get(things, Counter())[outcome] for file in self.files)

    def as_csv(self) -> bytes:
        rows = ((file.name, *row) for file in self.files for row in file.outcomes.cast(pl.String).iter_rows())
        return as_csv([["file", *OUTCOME], *(list(map(guarded, row)) for row in rows)])

    def __str__(self) -> str:
        lines = [line for file in self.files for line in file.lines()]
        if self.passed_over:
            lines.append(f"Passed over: {_some(self.passed_over)}")
        if self.absent:
            fate = "Delisted, as" if self.delisted else "Still listed (--full delists them), though"
            lines.append(f"{fate} absent from these files: {_some(self.absent)}")
        if self.dry_run:
            lines.append("This was a dry run: nothing was stored.")
        return "\n".join(lines)


def quoted(column: str) -> pl.Expr:
    """A cell's value, as a message shows it."""
    return pl.format("“{}”", pl.col(column).str.head(80))


def _text(why: pl.Expr | str) -> pl.Expr:
    return pl.lit(why) if isinstance(why, str) else why


def _some(names: list[str]) -> str:
    more = f" and {len(names) - EXAMPLES:,} more" if len(names) > EXAMPLES else ""
    return ", ".join(names[:EXAMPLES]) + more
