"""Knows each file by its columns."""

from collections.abc import Iterable

import polars as pl

from apps.catalog.skus import sku_owners
from apps.core.errors import Refused
from apps.exchange import matching, synonyms
from apps.exchange.batch import Format
from apps.exchange.formats import (
    etsy,
    ga4,
    google,
    magento,
    native,
    shopify,
    shopify_inventory,
    shopify_orders,
    squarespace,
    wix,
    woocommerce,
)
from apps.exchange.matching import Match
from apps.exchange.tables import Table

PLATFORMS = (
    shopify.PRODUCTS,
    shopify_orders.ORDERS,
    woocommerce.PRODUCTS,
    magento.PRODUCTS,
    google.PRODUCTS,
    ga4.EVENTS,
    wix.PRODUCTS,
    squarespace.PRODUCTS,
    etsy.PRODUCTS,
)
FORMATS = {format.name: format for format in (*native.FORMATS, native.STOCK, *PLATFORMS, shopify_inventory.STOCK)}
_KNOWN = {column for format in FORMATS.values() for column in (*format.columns, *format.synonyms)} | {
    name for names in synonyms.USUAL.values() for name in names.split()
}
# The header is the row with the most familiar words, and these are as often the values of a row.
_KNOWN -= {"active", "available", "enabled", "retail", "visible"}


class UnknownColumns(Refused):
    def __init__(self, table: Table, message: str) -> None:
        self.table, self.cause = table, f"{table.name}, row {table.header_row}: {message}"
        super().__init__(f"{self.cause} Its columns can be matched on the Import screen.")


def familiar(keys: Iterable[str]) -> int:
    return len(_KNOWN.intersection(keys))


def resembles_a_format(table: Table) -> bool:
    return (
        any(len(format.found(table.headers)) > 1 for format in FORMATS.values())
        or any(len(synonyms.usual_columns(format, table)) > 1 for format in (native.PRODUCTS, native.EVENTS))
        or matching.remembered(table.headers) is not None
    )


def recognise(table: Table) -> tuple[Format, Table]:
    """The table's format, and the table with that format's names for its columns."""
    match = match_for(table)
    return match.format, match.applied(table)


def match_for(table: Table) -> Match:
    """The match that an admin made for these columns, or else the one that their names show."""
    if kept := matching.remembered(table.headers):
        return Match(FORMATS[kept.format], kept.columns, kept.constants, kept.left_out, by_hand=True)
    if shopify_inventory.is_inventory(table):
        return _by_own_names(shopify_inventory.STOCK, table)
    matches = [Match(format, synonyms.usual_columns(format, table)) for format in native.FORMATS]
    matches += [_by_own_names(format, table) for format in PLATFORMS if _is_marked(format, table)]
    best = max(_without_doubtful_products(matches, table), key=lambda match: _likeness(match, table))
    stock = Match(native.STOCK, synonyms.usual_columns(native.STOCK, table))
    describes_products = synonyms.suggestions(native.PRODUCTS, table.headers).keys() >= {"title", "category"}
    may_be_stock = (_missing(best) and not describes_products) or _names_variants(best, table)
    if may_be_stock and not _missing(stock) and len(stock.columns) > 1:
        best = stock
    if best.format in (native.PRODUCTS, native.STOCK) and _may_be_orders(best, table):
        raise UnknownColumns(table, "these may be orders, and not products.")
    if missing := _missing(best):
        has = ", ".join(list(table.headers.values())[:12])
        if not best.columns:
            raise UnknownColumns(table, f"these are not the columns of any file that GoesWith knows: {has}.")
        lacks = " and ".join(f"“{column}”" for column in missing)
        verb = "columns {} are" if len(missing) > 1 else "column {} is"
        label = best.format.label
        raise UnknownColumns(table, f"the {verb.format(lacks)} missing for a file of {label}. It has: {has}.")
    return best


def renamed(format: Format, table: Table) -> Table:
    """The table with the format's names for its columns. No usual names are looked for."""
    return _by_own_names(format, table).applied(table)


def _by_own_names(format: Format, table: Table) -> Match:
    return Match(format, synonyms.own_columns(format, table.headers))


def _missing(match: Match) -> list[str]:
    return [column for column in match.format.needs if column not in match.columns]


def _without_doubtful_products(matches: list[Match], table: Table) -> list[Match]:
    """A native file of links or events may have names and prices too, which must not overwrite the products'.

    Only a table with stock, which no such file has, is a sheet of products that has a Collection column.
    """
    products, *others = matches
    others_fit = [format for format in native.FORMATS[1:] if format.fits(table.headers)]
    is_named = any(format.name in table.name.lower() for format in others_fit)
    if others_fit == [native.COLLECTIONS] and "in_stock" in products.columns and not is_named:
        return matches
    if others_fit and not native.PRODUCTS.fits(table.headers):
        return others
    own = _by_own_names(native.PRODUCTS, table)
    return [own, *others] if is_named else matches


def _names_variants(match: Match, table: Table) -> bool:
    """Whether a table that would add products is a list of prices or stock for variants, with their names."""
    if match.format is not native.PRODUCTS or not match.columns.keys() <= {"title", *native.STOCK.columns}:
        return False
    skus = table.cells[match.columns["sku"]].head(synonyms.SAMPLE)
    return "title" not in table and 2 * sku_owners(["", *skus])["of_variant"].sum() > len(skus)


def _likeness(match: Match, table: Table) -> tuple[bool, int, int, bool]:
    """The format that reads the most columns wins, and on a tie the one that finds more under its own names."""
    own = match.format.found(table.headers)
    return not _missing(match), len(match.columns), len(own), match.format.name in table.name.lower()


def _is_marked(format: Format, table: Table) -> bool:
    columns = synonyms.own_columns(format, table.headers)
    marks = columns.keys() & format.marks
    # A shop's own sheet may have these headers too, but not WooCommerce's words in its Type column.
    if format is woocommerce.PRODUCTS and "type" in columns and marks <= {"regular_price", "published", "parent"}:
        is_theirs = pl.col(columns["type"]).str.contains(r"\b(simple|variable|variation|grouped|external)\b")
        return bool(marks) and (table.cells.is_empty() or table.cells.select(is_theirs.any()).item())
    return bool(marks) or not format.marks


def _may_be_orders(match: Match, table: Table) -> bool:
    """Order lines have SKUs, names, prices and quantities too. The less sure the match is, the less it takes."""
    signs = synonyms.suggestions(native.EVENTS, table.headers).keys() & {"time", "shopper", "order"}
    if match.format is native.STOCK:
        return bool(signs)
    if "sku" in table and "title" in table:
        return "time" in signs and len(signs) > 1
    return not _missing(match) and bool(signs - {"time"})
