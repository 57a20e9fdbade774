"""Tables of a shop's own making, whose columns an admin has matched to a format's once."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from apps.exchange.batch import Format
from apps.exchange.models import ColumnMatch
from apps.exchange.report import ROW
from apps.exchange.tables import Table

# Only ever a suggestion on screen.
USUAL_NAMES = {
    "sku": "product_id item_id article_number item_number article product_code item_code code id item product",
    "title": "name product_name item_name product_title",
    "category": "categories product_category product_type type department",
    "description": "details long_description body",
    "brand": "vendor manufacturer maker",
    "price": "unit_price retail_price regular_price",
    "in_stock": "stock quantity qty inventory available availability",
    "image": "image_url picture photo image_link",
    "url": "link product_url",
    "gender": "sex",
    "time": "date timestamp order_date created_at invoice_date",
    "shopper": "customer customer_id user_id user email",
    "order": "order_id order_number order_no invoice invoice_no",
    "quantity": "qty units",
    "collection": "set outfit look series range",
    "addon_sku": "addon accessory accessory_sku related",
}


def signature(keys: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(keys)).encode()).hexdigest()


def suggestions(format: Format, keys: Iterable[str]) -> dict[str, str]:
    """For each of the format's columns, the table's that is probably it."""
    free = set(keys)
    found = {column: column for column in format.columns if column in free}
    found |= {column: key for key, column in format.renames(free).items()}
    for column in format.columns:
        unused = (name for name in USUAL_NAMES.get(column, "").split() if name in free and name not in found.values())
        if column not in found and (name := next(unused, None)):
            found[column] = name
    return found


def likeness(format: Format, keys: Iterable[str]) -> tuple[bool, int]:
    found = suggestions(format, keys)
    # An order export has no column of types, as every row is a purchase.
    return {*found, "type"} >= set(format.needs), len(found.keys() & format.needs) * 3 + len(found)


def remember(format: Format, headers: dict[str, str], columns: dict[str, str], constants: dict[str, str]) -> None:
    facts = {"headers": list(headers.values()), "format": format.name, "columns": columns, "constants": constants}
    ColumnMatch.objects.update_or_create(signature=signature(headers), defaults=facts)


def remembered(table: Table) -> ColumnMatch | None:
    return ColumnMatch.objects.filter(signature=signature(table.headers)).first()


def applied(match: ColumnMatch, format: Format, table: Table) -> Table:
    """The table with the format's names for its columns. The others stay, unless they have one of those names."""
    others = [key for key in table.headers if key not in format.columns and key not in match.columns.values()]
    cells = table.cells.select(
        ROW, *others, **match.columns, **{name: pl.lit(value) for name, value in match.constants.items()}
    )
    headers = {key: table.headers[match.columns.get(key, key)] for key in [*match.columns, *others]}
    return replace(table, cells=cells, headers=headers | {name: name for name in match.constants})
