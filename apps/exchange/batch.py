"""What every format's reader yields, and the one loader stores."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import polars as pl

from apps.exchange.report import ROW, FileReport
from apps.exchange.tables import Table


@dataclass(frozen=True)
class Batch:
    """Every frame has ROW. A column in brackets may be absent, and then what is stored stays."""

    # sku [any other field of Product, with a path as `category`, and `fees.HINTS`]; tags is a list, attributes a JSON
    # object, and parts an array in Postgres's text form
    products: pl.DataFrame | None = None
    # product, sku [size, options, in_stock]: all the variants of `products`, in order, each with its product's ROW
    variants: pl.DataFrame | None = None
    # Columns of `products` that the file has no word on: they fill a blank, and replace nothing.
    guesses: frozenset[str] = frozenset()
    # sku [price, in_stock]: new values for known products or variants, of which a null changes nothing. With `handle`
    # and `options` (the values, with " / " between them), the row is about that variant of that product.
    stock: pl.DataFrame | None = None
    listings: pl.DataFrame | None = None  # see `listings`
    platform: str = ""
    headers: dict[str, str] = field(default_factory=dict)  # the platform's own, to write back
    collections: pl.DataFrame | None = None  # collection, sku [supplier]
    addons: pl.DataFrame | None = None  # sku, addon_sku, positive
    pairs: pl.DataFrame | None = None  # category_a, category_b [rule, reason]
    # time, shopper, purchase, sku, order, visitor, void [quantity, price, name, brand, platform_id]; a void row is a
    # purchase that came to nothing
    events: pl.DataFrame | None = None
    # Set by an export of whole orders, which replace what is stored of them.
    cancelled_orders: pl.Series | None = None
    second_hand: bool = False  # Set by analytics, whose orders give way to what is stored of them.


def listings(products: pl.DataFrame, links: dict[str, pl.Expr], echo: dict[str, pl.Expr]) -> pl.DataFrame:
    """Each product's lists of SKUs by link column, and the cells that an export must write back, as JSON objects."""

    def as_json(fields: dict[str, pl.Expr]) -> pl.Expr:
        return (
            pl.struct(field.alias(name) for name, field in fields.items()).struct.json_encode()
            if fields
            else pl.lit("{}")
        )

    links = {name: pl.when(skus.list.len() > 0).then(skus) for name, skus in links.items()}
    return products.select(ROW, "sku", links=as_json(links), echo=as_json(echo))


@dataclass(frozen=True)
class Format:
    name: str
    label: str
    needs: tuple[str, ...]  # column keys, as `tables.key` gives them
    takes: tuple[str, ...]
    read: Callable[[Table, FileReport], Batch]
    synonyms: dict[str, str] = field(default_factory=dict)  # other keys for the same columns
    marks: tuple[str, ...] = ()  # a file with none of these is not the platform's, whatever else it has

    @property
    def columns(self) -> tuple[str, ...]:
        return self.needs + self.takes

    def renames(self, keys: Collection[str]) -> dict[str, str]:
        """Which of a file's keys stand for columns that it does not have by their own."""
        chosen = {column: key for key, column in reversed(self.synonyms.items()) if key in keys and column not in keys}
        return {key: column for column, key in chosen.items()}

    def found(self, keys: Collection[str]) -> set[str]:
        return {*keys, *self.renames(keys).values()} & set(self.columns)

    def fits(self, keys: Collection[str]) -> bool:
        """Whether a file with these keys has the needed columns, and one of the marks if there are any."""
        found = self.found(keys)
        return found >= set(self.needs) and (not self.marks or not found.isdisjoint(self.marks))
