"""Knows each file by its columns."""

from collections.abc import Iterable
from dataclasses import replace

from apps.core.errors import Refused
from apps.exchange import matching
from apps.exchange.batch import Format
from apps.exchange.formats import ga4, google, magento, native, shopify, shopify_orders, woocommerce
from apps.exchange.tables import Table

FORMATS = (
    *native.FORMATS,
    shopify.PRODUCTS,
    shopify_orders.ORDERS,
    woocommerce.PRODUCTS,
    magento.PRODUCTS,
    google.PRODUCTS,
    ga4.EVENTS,
)
_KNOWN = {column for format in FORMATS for column in (*format.columns, *format.synonyms)}


class UnknownColumns(Refused):
    def __init__(self, table: Table, message: str) -> None:
        super().__init__(f"{table.name}, row {table.header_row}: {message}")
        self.table = table


def familiar(keys: Iterable[str]) -> int:
    return len(_KNOWN.intersection(keys))


def resembles_a_format(table: Table) -> bool:
    return any(len(format.found(table.headers)) > 1 for format in FORMATS) or matching.remembered(table) is not None


def recognise(table: Table) -> tuple[Format, Table]:
    """The table's format, and the table with that format's names for its columns."""
    if match := matching.remembered(table):
        format = next(format for format in FORMATS if format.name == match.format)
        return format, matching.applied(match, format, table)
    keys = table.headers

    def likeness(format: Format) -> tuple[bool, int, bool]:
        found = format.found(keys)
        return found >= set(format.needs), len(found), format.name in table.name.lower()

    format = max((each for each in FORMATS if not each.marks or each.found(keys) & set(each.marks)), key=likeness)
    if missing := [column for column in format.needs if column not in format.found(keys)]:
        has = ", ".join(list(keys.values())[:12])
        if not format.found(keys):
            raise UnknownColumns(table, f"these are not the columns of any file that GoesWith knows: {has}.")
        lacks = " and ".join(f"“{column}”" for column in missing)
        verb = "columns {} are" if len(missing) > 1 else "column {} is"
        raise UnknownColumns(table, f"the {verb.format(lacks)} missing for a file of {format.label}. It has: {has}.")
    return format, renamed(format, table)


def renamed(format: Format, table: Table) -> Table:
    renames = format.renames(table.headers)
    headers = {renames.get(key, key): header for key, header in table.headers.items()}
    return replace(table, cells=table.cells.rename(renames), headers=headers)
