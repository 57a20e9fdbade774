"""A product CSV that sets cross-sells."""

from collections.abc import Sequence

from apps.exchange.exports.target import Entry, Files, Target
from apps.exchange.writing import as_csv, guarded

HEADERS = {"id": "ID", "sku": "SKU", "cross_sells": "Cross-sells"}


def write(entries: Sequence[Entry], stem: str, headers: dict[str, str]) -> Files:
    """A row names its product by ID alone where that is known, since a SKU beside it would overwrite the shop's."""
    rows: dict[str, list[list[str]]] = {}
    for entry in entries:
        column, name = ("id", entry.echo["id"]) if entry.echo.get("id") else ("sku", entry.sku)
        head = [headers.get(each, HEADERS[each]) for each in (column, "cross_sells")]
        links = ", ".join(sku.replace(",", r"\,") for sku in entry.links["cross_sells"])
        rows.setdefault(column, [head]).append([guarded(name), guarded(links)])
    return {f"{stem}_by_{column}.csv" if len(rows) > 1 else f"{stem}.csv": as_csv(rows[column]) for column in rows}


TARGET = Target(
    "woocommerce",
    "WooCommerce",
    "cross-sells",
    write,
    "In WordPress, choose Products, then Import, and tick “Update existing products”.",
    length=2,  # The classic cart shows two, and picks them at random from a longer list.
    writable=lambda sku, echo: bool(echo.get("id")) or guarded(sku) == sku,
    unwritable_because="their SKUs need a leading apostrophe, which WooCommerce would keep. Export with the ID column",
    # In a list of links, WooCommerce takes an apostrophe off only before one of these four signs.
    linkable=lambda sku, echo: guarded(sku) == sku or sku[0] in "=+-@",
    unlinkable_because="WooCommerce would misread the apostrophe in their SKUs",
)
