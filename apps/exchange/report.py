"""What an import did with each file and row, and the two ways in which a fault is dealt with."""

import codecs
import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain

import polars as pl

from apps.activity.erasing import ERASED
from apps.core.errors import Refused
from apps.exchange.writing import as_csv, guarded

ROW = "_row"  # in every frame of an import: the row's number as a spreadsheet shows it
OUTCOME = pl.Schema({"row": pl.Int64, "outcome": pl.String, "detail": pl.String})
CHANGE = pl.Schema({"row": pl.Int64, "sku": pl.String, "field": pl.String, "old": pl.String, "new": pl.String})
READ, ATTRIBUTE, UNUSED = "read", "kept as an attribute", "not used"  # what becomes of a column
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
    last_row: int = 0  # the number of the last one that is not empty
    is_mended: bool = False  # as in a Table
    counts: dict[str, Counter[str]] = field(default_factory=dict)  # such as {"products": {"added": 3}}
    notes: list[str] = field(default_factory=list)
    uses: list[tuple[str, str]] = field(default_factory=list)  # each header, and how its column is used
    cells: pl.DataFrame = field(default_factory=pl.DataFrame)  # see `refused_rows.keep`
    headers: list[str] = field(default_factory=list)
    _outcomes: list[pl.DataFrame] = field(default_factory=list)
    _changes: list[pl.DataFrame] = field(default_factory=list)

    def count(self, things: str, **outcomes: int) -> None:
        self.counts.setdefault(things, Counter()).update(outcomes)

    def record(self, rows: pl.DataFrame, outcome: str, detail: pl.Expr) -> None:
        if len(rows):
            noted = rows.select(row=ROW, outcome=pl.lit(outcome), detail=detail)
            self._outcomes.append(noted.cast(OUTCOME))

    def record_changes(self, changes: pl.DataFrame) -> None:
        """The frame has ROW, sku, field, old and new."""
        self._changes.append(changes.rename({ROW: "row"}).select(CHANGE.names()).cast(CHANGE).fill_null(""))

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
        """Each row that was refused or is in doubt, and each product that was added, changed or hidden."""
        return pl.concat([OUTCOME.to_frame(), *self._outcomes]).sort("row", maintain_order=True)

    @property
    def changes(self) -> pl.DataFrame:
        """Each value that changed in a product that was there, or in one of its variants."""
        return pl.concat([CHANGE.to_frame(), *self._changes]).sort(CHANGE.names())

    @property
    def columns_by_use(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {READ: [], ATTRIBUTE: [], UNUSED: []}
        for header, use in self.uses:
            if use in groups:
                groups[use].append(header)
            else:
                groups[READ].append(header + use.removeprefix(READ))
        return {use: headers for use, headers in groups.items() if headers}

    @property
    def refused(self) -> pl.DataFrame:
        return self.outcomes.filter(outcome="refused")

    def refused_as_csv(self) -> bytes:
        """The refused rows, each with its cause, to be mended and imported. Rows that belong with them have none."""
        causes = self.refused.select(pl.col("row").alias(ROW), _why="detail")
        causes = causes.group_by(ROW).agg(pl.col("_why").unique(maintain_order=True).str.join(" "))
        cells = self.cells if len(self.cells) else causes.select(ROW)
        table = cells.join(causes, on=ROW, how="left", maintain_order="left")
        number = pl.when(pl.col("_why").is_not_null()).then(ROW)
        rows = table.select(number, "_why", pl.exclude(ROW, "_why")).cast(pl.String).fill_null("").iter_rows()
        return codecs.BOM_UTF8 + as_csv(
            [list(map(guarded, row)) for row in chain([REFUSAL_COLUMNS + self.headers], rows)]
        )

    def lines(self) -> Iterator[str]:
        yield f"{self.name}: {self.format}, {self.rows:,} row{'s' * (self.rows != 1)}"
        for things, counts in self.counts.items():
            if counts.total():
                yield f"  {things}: " + ", ".join(f"{n:,} {outcome}" for outcome, n in counts.items() if n)
        yield from (f"  columns {use}: {', '.join(headers)}" for use, headers in self.columns_by_use.items())
        yield from (f"  {note}" for note in self.notes)
        for outcome in ("refused", "in doubt", "hidden", "renamed"):
            rows = self.outcomes.filter(outcome=outcome).select("row", "detail")
            if len(rows):
                yield f"  rows {outcome}: {rows['row'].n_unique():,}"
                yield from (f"    {line}" for line in self._examples(rows))


@dataclass
class TableSummary:
    """What the matching screen needs to know about a file or sheet. One that could not be read has only its name."""

    name: str
    headers: dict[str, str] = field(default_factory=dict)
    samples: dict[str, list[str]] = field(default_factory=dict)
    format: str = ""  # the name of the one that it was read as
    columns: dict[str, str] = field(default_factory=dict)  # these three are as in a Match
    constants: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)


@dataclass
class Report:
    dry_run: bool
    skip: Collection[str] = ()  # the names of the files and sheets to leave out
    skipped: list[str] = field(default_factory=list)  # those of them that were met
    tables: list[TableSummary] = field(default_factory=list)
    files: list[FileReport] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    skus: list[str] = field(default_factory=list)  # of the files' products, in their order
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
        counted.insert(2, ("products", "renamed"))
        parts = [f"{things} {outcome}: {n:,}" for things, outcome in counted if (n := self.total(things, outcome))]
        if refused := sum(file.refused["row"].n_unique() for file in self.files):
            parts.append(f"rows refused: {refused:,}")
        if self.delisted and self.absent:
            parts.append(f"delisted: {len(self.absent):,}")
        return ", ".join(parts).capitalize() or "No product or event changed"

    def total(self, things: str, outcome: str) -> int:
        return sum(file.counts.get(things, Counter())[outcome] for file in self.files)

    def as_csv(self) -> bytes:
        """Every row's outcome, followed by a line for each value that it changed."""
        parts = [pl.DataFrame(schema={"file": pl.String, **OUTCOME, **CHANGE}).drop("sku")]
        for file in self.files:
            values = file.changes.rename({"sku": "detail"}).with_columns(outcome=pl.lit("new value"))
            rows = pl.concat([file.outcomes, values], how="diagonal").sort("row", maintain_order=True)
            parts.append(rows.with_columns(file=pl.lit(file.name)))
        table = pl.concat(parts, how="diagonal").cast(pl.String).fill_null("")
        return as_csv(chain([table.columns], (list(map(guarded, row)) for row in table.iter_rows())))

    def fingerprint(self, *, delisting: bool) -> str:
        """A hash of what the import does, which is the same for a dry run.

        The counts of events are left out, since the storefront may report the same orders at any moment.
        """
        digest = hashlib.sha256(repr(sorted(self.absent) if delisting else []).encode())
        for file in self.files:
            counts = sorted((things, sorted((+counts).items())) for things, counts in file.counts.items() if +counts)
            digest.update(repr([file.name, file.uses, [each for each in counts if each[0] != "events"]]).encode())
            for frame in (file.outcomes.sort(OUTCOME.names()), file.changes):
                digest.update(frame.write_csv().encode())
        return digest.hexdigest()

    def __str__(self) -> str:
        lines = [line for file in self.files for line in file.lines()]
        if self.passed_over:
            tables = [table.name for table in self.tables if table.name in self.passed_over]
            others = [name for name in self.passed_over if name not in tables]
            lines.append(f"Passed over: {', '.join(filter(None, [*tables, _some(others)]))}")
        if self.skipped:
            lines.append(f"Skipped: {', '.join(self.skipped)}")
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
