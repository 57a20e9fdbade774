"""Which of a table's columns stands for which of a format's, and the matches that an admin has made by hand."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from apps.exchange.batch import Format
from apps.exchange.models import ColumnMatch
from apps.exchange.report import ROW
from apps.exchange.synonyms import own_columns, suggestions
from apps.exchange.tables import Table


@dataclass(frozen=True)
class Match:
    format: Format
    columns: dict[str, str]  # the format's column: the table's
    constants: dict[str, str] = field(default_factory=dict)  # the format's column: what every row has
    left_out: Sequence[str] = ()  # the table's columns that the reader must not see
    by_hand: bool = False

    def others(self, table: Table) -> list[str]:
        """The unmatched columns that the reader gets. One that has the name of a column of the format is dropped."""
        taken = {*self.format.columns, *self.columns.values(), *self.left_out}
        return [key for key in table.headers if key not in taken]

    def applied(self, table: Table) -> Table:
        """The table with the format's names for its columns, which keep their order."""
        pairs = [*self.columns.items(), *((key, key) for key in self.others(table))]
        places = {key: place for place, key in enumerate(table.headers)}
        sources = dict(sorted(pairs, key=lambda pair: places[pair[1]]))
        cells = table.cells.select(
            ROW,
            *(pl.col(key).alias(column) for column, key in sources.items()),
            *(pl.lit(value).alias(column) for column, value in self.constants.items()),
        )
        headers = {column: table.headers[key] for column, key in sources.items()}
        return replace(table, cells=cells, headers=headers | {column: column for column in self.constants})


def likeliest(formats: Iterable[Format], keys: Collection[str]) -> Format:
    """The format that the matching screen opens with. A platform's needs several of the columns that mark it."""
    possible = (each for each in formats if not each.marks or len(own_columns(each, keys).keys() & each.marks) > 1)
    return max(possible, key=lambda format: _likeness(format, keys))


def _likeness(format: Format, keys: Iterable[str]) -> tuple[bool, int]:
    found = suggestions(format, keys)
    # An order export has no column of types, as every row is a purchase.
    return {*found, "type"} >= set(format.needs), len(found.keys() & format.needs) * 3 + len(found)


def remember(match: Match, headers: dict[str, str]) -> None:
    facts = {
        "headers": list(headers.values()),
        "format": match.format.name,
        "columns": match.columns,
        "constants": match.constants,
        "left_out": list(match.left_out),
    }
    ColumnMatch.objects.update_or_create(signature=_signature(headers), defaults=facts)


def remembered(keys: Iterable[str]) -> ColumnMatch | None:
    return ColumnMatch.objects.filter(signature=_signature(keys)).first()


def _signature(keys: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(keys)).encode()).hexdigest()
