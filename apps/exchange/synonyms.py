"""The names that shops give to the native columns in tables of their own."""

from collections.abc import Callable, Iterable, Mapping

import polars as pl

from apps.exchange import values
from apps.exchange.batch import Format
from apps.exchange.tables import Table

_CURRENCIES = "usd eur gbp cad aud nzd chf sek nok dkk pln czk jpy inr"
# These are read without asking. Where a table has several names for one column, the first in the list is taken.
USUAL = {
    "sku": "product_sku item_sku sku_code product_code item_code article_code stock_code article_number article_no "
    "art_no item_number item_no product_number code",
    "title": "product_title product_name item_name item_title article_name name",
    "category": "product_category category_name category_path categories product_type product_group department dept",
    "description": "product_description long_description short_description",
    "brand": "brand_name manufacturer vendor",
    "price": "selling_price sales_price sell_price retail_price regular_price unit_price price_incl_vat price_inc_vat "
    "list_price " + " ".join(f"price_{currency}" for currency in _CURRENCIES.split()) + " retail rrp",
    "in_stock": "stock stock_quantity stock_qty stock_level stock_count stock_on_hand qty_in_stock quantity_in_stock "
    "units_in_stock qty_available quantity_available available_quantity qty_on_hand quantity_on_hand inventory "
    "inventory_quantity inventory_qty stock_status availability available on_hand qty quantity",
    "shown_in_shop": "visible published active enabled status",
    "image": "image_url image_link picture_url photo_url main_image picture photo",
    "url": "product_url product_link link",
    "gender": "sex",
    "time": "timestamp order_date date",
    "shopper": "shopper_id customer_id user_id",
    "type": "event_type",
    "order": "order_id order_number order_no",
    "quantity": "qty",
    "status": "order_status financial_status payment_status",
}
# These may mean something else, so they are only suggested on the matching screen.
POSSIBLE = {
    "sku": "variant_sku product_id item_id article id item product",
    "title": "product item article",
    "category": "type group",
    "description": "details body",
    "brand": "maker make supplier",
    "price": "variant_price sale_price item_price msrp",
    "time": "created_at date_created invoice_date sale_date paid_at",
    "shopper": "customer_email billing_email email_billing email customer user buyer",
    "type": "event",
    "order": "invoice invoice_no invoice_number transaction_id receipt_number",
    "quantity": "units",
    "status": "state",
    "collection": "set outfit look series range",
    "addon_sku": "addon accessory accessory_sku related",
}
SAMPLE = 200  # rows
_STATES = f"{values.SHOWN} {values.NOT_SHOWN}".split()


def _is_flag(cell: pl.Expr) -> pl.Expr:
    return values.word(cell).is_in(list(values.FLAGS))


# "Quantity" may as well hold "500 ml", and "Published" a year. Such a column remains an attribute.
_CONTENT: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "in_stock": lambda cell: _is_flag(cell) | cell.str.contains(r"^[(+−>-]? ?\d[\d\s.,']*[)+-]?$"),
    "shown_in_shop": _is_flag,
    "price": lambda cell: cell.str.contains(r"^[^\d/]{0,4}\d[\d\s.,'’]*[^\d/]{0,4}$"),
    "image": lambda cell: cell.str.contains(r"[./]"),
    "url": lambda cell: cell.str.contains(r"[./]"),
}


def own_columns(format: Format, keys: Iterable[str]) -> dict[str, str]:
    """Maps each of the format's columns to the table's, where the table has it under one of the format's names."""
    keys = set(keys)
    return {column: column for column in format.columns if column in keys} | {
        column: key for key, column in format.renames(keys).items()
    }


def usual_columns(format: Format, table: Table) -> dict[str, str]:
    """Adds to `own_columns` those that have a usual name and the expected kind of content."""
    found = own_columns(format, table.headers)
    return _extended(found, format, USUAL, lambda column, key: key in table and _holds(table, key, column))


def suggestions(format: Format, keys: Iterable[str]) -> dict[str, str]:
    """Maps each of the format's columns to the table's that is probably it."""
    keys = set(keys)
    found = own_columns(format, keys)
    for names in (USUAL, POSSIBLE):
        found = _extended(found, format, names, lambda column, key: key in keys)
    return found


def _extended(
    found: dict[str, str], format: Format, names: Mapping[str, str], fits: Callable[[str, str], bool]
) -> dict[str, str]:
    found = dict(found)
    for column in format.columns:
        unused = (key for key in names.get(column, "").split() if key not in found.values() and fits(column, key))
        if column not in found and (key := next(unused, None)):
            found[column] = key
    return found


def _holds(table: Table, key: str, column: str) -> bool:
    """Whether most of its cells fit the column. An empty one is not taken where it would erase what is stored."""
    filled = table.cells.select(key).filter(pl.col(key) != "").head(SAMPLE).remove(values.blank(key))
    if filled.is_empty():
        return column in ("sku", "title", "shopper")
    if (column, key) == ("shown_in_shop", "status"):  # A status may as well be "New" or "Used".
        return table.cells.select((values.word(pl.col(key)).is_in(_STATES) | values.blank(key)).all()).item()
    return column not in _CONTENT or filled.select(_CONTENT[column](pl.col(key)).mean() >= 0.5).item()
