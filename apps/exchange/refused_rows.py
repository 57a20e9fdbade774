"""Chooses the cells of the file of refused rows, so that it can be mended and imported as it is."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from apps.core.models import Shop
from apps.exchange import values
from apps.exchange.batch import Batch
from apps.exchange.formats import squarespace
from apps.exchange.matching import Match
from apps.exchange.report import REFUSAL_COLUMNS, ROW, FileReport
from apps.exchange.stand_ins import FilePseudonyms
from apps.exchange.tables import Table, key

PERSONAL = ("shopper", "visitor", "email", "user_pseudo_id", "user_id")
TIMES = ("time", "created_at")


def _filled(table: Table, *columns: str) -> pl.Expr:
    return values.unguarded(table.first_of(*columns)).replace("", None)


def _woocommerce_product(table: Table) -> pl.Expr:
    """A variation whose parent is not in the file goes with the product above it."""
    by_id = "id:" + _filled(table, "id")
    own, parent = pl.coalesce(_filled(table, "sku"), by_id), _filled(table, "parent")
    names = table.cells.select(ROW, name=pl.concat_list(own, by_id)).explode("name").drop_nulls()
    names = names.unique("name", keep="first")
    parents_row = parent.replace_strict(names["name"], names[ROW], default=None, return_dtype=pl.Int64)
    return pl.when(pl.col("type").str.contains("variation")).then(parents_row).otherwise(ROW).forward_fill()


def _magento_product(table: Table) -> pl.Expr:
    named = table.first_of("configurable_variations").str.extract_all(r"\bsku=[^,|]+")
    children = table.cells.select("sku", child=named).explode("child").drop_nulls().unique("child", keep="first")
    return pl.col("sku").replace(children["child"].str.strip_prefix("sku="), children["sku"])


# In these formats a product or an order has several rows, and importing only some would take the others away.
GROUPS: dict[str, Callable[[Table], pl.Expr]] = {
    "shopify": lambda table: _filled(table, "handle").forward_fill(),
    "shopify-inventory": lambda table: _filled(table, "handle").forward_fill(),
    "shopify-orders": lambda table: _filled(table, "name").forward_fill(),
    "google": lambda table: _filled(table, "item_group_id", "id"),
    "wix": lambda table: _filled(table, "handleid").forward_fill(),
    "squarespace": squarespace.first_row,
    "woocommerce": _woocommerce_product,
    "magento": _magento_product,
}


def as_first_written(table: Table) -> Table:
    """Takes from a file of refused rows what was added to it: two columns, and the apostrophes of `guarded`."""
    headers = {key: header for key, header in table.headers.items() if key not in REFUSAL_COLUMNS}
    if len(headers) == len(table.headers):
        return table
    cells = (pl.col(key).str.replace(r"^'([=+\-@]|'['=+\-@\d])", "${1}") for key in headers)
    return replace(table, cells=table.cells.select(ROW, *cells), headers=headers, is_mended=True)


def keep(table: Table, match: Match, batch: Batch, report: FileReport) -> None:
    """Gives the report the table's refused rows, and the other rows of their products or orders."""
    refused = pl.col(ROW).is_in(report.refused["row"].implode())
    if not table.cells.select(refused.any()).item():
        return
    # These few rows may not show whether 1,250 is above a thousand, as the whole file did.
    prices = {source for column, source in match.columns.items() if column.endswith("price")}
    table = replace(table, cells=table.cells.with_columns(values.unambiguous(table.cells, one) for one in prices))
    matched = match.applied(table)
    if group := GROUPS.get(match.format.name):
        refused |= pl.col("_group").is_not_null() & refused.any().over("_group")
        matched = replace(matched, cells=matched.cells.with_columns(_group=group(matched)))
    wanted = matched.cells.select(refused).to_series()
    if batch.events is None:
        # With all of its headers the file is recognised as before, also by a remembered match.
        cells, report.headers = table.cells.filter(wanted), list(table.headers.values())
    else:
        columns = [column for column in matched.headers if column in match.format.columns]
        cells = _impersonal(matched.cells.filter(wanted).select(ROW, *columns), table, batch.events)
        report.headers = [matched.headers[name] if key(matched.headers[name]) == name else name for name in columns]
    report.cells = pl.concat([report.cells, cells]) if len(report.cells) else cells


def _impersonal(cells: pl.DataFrame, table: Table, events: pl.DataFrame) -> pl.DataFrame:
    names = FilePseudonyms(Shop.get().shopper_key)
    read = cells.select(ROW).join(events.unique(ROW), on=ROW, how="left", maintain_order="left")

    def stand_ins(ids: pl.Series) -> pl.Series:
        return pl.Series(ids.name, map(names.stand_in, ids.fill_null("")), pl.String)

    cells = cells.with_columns(stand_ins(cells[column]) for column in PERSONAL if column in cells)
    if "note_attributes" in cells:
        cells = cells.with_columns(note_attributes=stand_ins(read["visitor"]).str.replace("^.+$", "visitor: ${0}"))
    if "tags" in cells:  # An order's tags are free text, which may name a person.
        cells = cells.with_columns(tags=pl.lit(""))
    # These few rows may not show whether 03/04 has the day first, as the whole file did.
    times = read["time"].dt.to_string("%Y-%m-%dT%H:%M:%S%.f%:z")
    cells = cells.with_columns(times.fill_null(cells[column]).alias(column) for column in TIMES if column in cells)
    # In a row with too many or too few cells, a personal one may stand in any column.
    shifted = pl.col(ROW).is_in(list(table.faults))
    return cells.with_columns(pl.when(~shifted).then(pl.exclude(ROW)).fill_null(""))
