"""A product CSV that sets two metafields. Shopify's importer overwrites all that a file holds, so it holds little."""

from collections.abc import Iterator, Sequence

from apps.exchange.exports.target import Entry, Files, Target
from apps.exchange.formats.shopify import COLLECTION, COMPLEMENTS, OPTIONS
from apps.exchange.writing import as_csv

FILE_BYTES = 15_000_000
METAFIELDS = {"complements": COMPLEMENTS, "collection": COLLECTION}


def write(entries: Sequence[Entry], stem: str, headers: dict[str, str]) -> Files:
    options = [f"option{n}_{part}" for n in OPTIONS for part in ("name", "value", "linked_to")]
    own = [column for column in ("handle", "title", *options) if column in headers]
    columns = [column for column in METAFIELDS if any(column in entry.links for entry in entries)]
    head = as_csv(
        [[*(headers[column] for column in own), *(headers.get(column, METAFIELDS[column]) for column in columns)]]
    )
    parts = [bytearray(head)]
    for entry in entries:
        product = as_csv([row.get(column, "") for column in own + columns] for row in _rows(entry))
        if len(parts[-1]) + len(product) > FILE_BYTES:
            parts.append(bytearray(head))
        parts[-1] += product
    return {f"{stem}_{n}.csv" if len(parts) > 1 else f"{stem}.csv": bytes(part) for n, part in enumerate(parts, 1)}


def _rows(entry: Entry) -> Iterator[dict[str, str]]:
    product = entry.echo | {column: "; ".join(handles) for column, handles in entry.links.items()}
    for place, chosen in enumerate(entry.echo["variants"]):
        variant = {f"option{n}_value": value for n, value in zip(OPTIONS, chosen, strict=True)}
        yield {"handle": entry.sku} | variant | ({} if place else product)


TARGET = Target(
    "shopify",
    "Shopify",
    "complementary products",
    write,
    "In Shopify, choose Products, then Import, and tick “Overwrite products with matching handles”.",
    # A row without its options would make Shopify delete the product's variants.
    writable=lambda sku, echo: bool(echo.get("variants")),
    unwritable_because="the import may have lacked some of their variants, which Shopify would delete",
    linkable=lambda sku, echo: not echo.get("backordered"),
    unlinkable_because="they are on back order, and Shopify shows only complements that are in stock",
)
