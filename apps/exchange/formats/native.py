"""GoesWith's own files, which are taken as they are."""

import polars as pl

from apps.exchange import audience, values
from apps.exchange.batch import Batch, Format
from apps.exchange.formats.events import EVENTS
from apps.exchange.report import ROW, FileReport, quoted
from apps.exchange.tables import Table

PRODUCT_TEXTS = ("title", "category", "description", "brand", "color", "image", "url", "style")
SKU = values.unguarded(pl.col("sku"))


def read_products(table: Table, report: FileReport) -> Batch:
    cells = table.cells.with_columns(SKU)
    columns: dict[str, pl.Expr | pl.Series] = {name: pl.col(name) for name in PRODUCT_TEXTS if name in table}
    for name, meanings in (("gender", audience.GENDERS), ("age_group", audience.AGE_GROUPS)):
        if name in table:
            columns[name] = audience.stated(pl.col(name), meanings)
            unknown = cells.filter(columns[name] == "", ~values.blank(name))
            report.record(unknown, "in doubt", pl.format(f"the {name} {{}} is taken as unknown.", quoted(name)))
    if "price" in table:
        columns["price"] = values.prices(cells, "price", report)
    if "in_stock" in table:
        columns["stock_share"] = values.flags(cells, "in_stock", report, default=True).cast(pl.Float64)
    if "shown_in_shop" in table:
        columns["published"] = values.flags(cells, "shown_in_shop", report, default=True)
    if "tags" in table:
        columns["tags"] = values.items(pl.col("tags"))
    if others := [name for name in table.headers if name not in PRODUCTS.columns]:
        named = (pl.col(name).replace("", None).alias(table.headers[name]) for name in others)
        columns["attributes"] = pl.struct(named).struct.json_encode()
    variants = None
    if "variants" in table:
        lists = cells.select(ROW, product="sku", sku=values.items(pl.col("variants")))
        variants = lists.explode("sku").drop_nulls("sku").with_columns(SKU)
    return Batch(products=cells.select(ROW, "sku", **columns), variants=variants)


def read_stock(table: Table, report: FileReport) -> Batch:
    columns: dict[str, pl.Expr | pl.Series] = {}
    if "price" in table:
        columns["price"] = values.prices(table.cells, "price", report)
    if "in_stock" in table:
        in_stock = values.flags(table.cells, "in_stock", report, default=True)
        columns["in_stock"] = pl.when(~values.blank("in_stock")).then(in_stock)
    return Batch(stock=table.cells.select(ROW, SKU, **columns))


def read_collections(table: Table, report: FileReport) -> Batch:
    return Batch(collections=table.cells.select(ROW, "collection", SKU, *{"supplier"} & set(table.headers)))


def read_addons(table: Table, report: FileReport) -> Batch:
    cells = table.cells.with_columns(label=table.first_of("label"))
    positive = values.flags(cells, "label", report, default=True)
    return Batch(addons=cells.select(ROW, SKU, values.unguarded(pl.col("addon_sku")), positive=positive))


def read_pairs(table: Table, report: FileReport) -> Batch:
    pairs = table.cells.select(ROW, *(values.unguarded(pl.col(name)) for name in PAIRS.columns if name in table))
    if "rule" in table:
        rule = pl.col("rule").str.to_lowercase().str.replace_all(r"[\s_-]+", " ").replace("", "never")
        why = pl.format("the rule {} is neither “never” nor “goes with”.", quoted("rule"))
        report.stop_at(pairs, ~rule.is_in(["never", "goes with"]), why)
        pairs = pairs.with_columns(rule)
    return Batch(pairs=pairs)


PRODUCTS = Format(
    "products",
    "products",
    ("sku", "title"),
    (*PRODUCT_TEXTS[1:], "gender", "age_group", "price", "in_stock", "shown_in_shop", "variants", "tags"),
    read_products,
    {"colour": "color", "agegroup": "age_group", "instock": "in_stock"},
)
# A table is taken for this only when no other format fits, so it is not among FORMATS.
STOCK = Format("stock", "prices and stock", ("sku",), ("price", "in_stock"), read_stock, {"instock": "in_stock"})
COLLECTIONS = Format("collections", "collections", ("collection", "sku"), ("supplier",), read_collections)
ADDONS = Format(
    "addons",
    "add-on links",
    ("sku", "addon_sku"),
    ("label",),
    read_addons,
    {"add_on_sku": "addon_sku", "addonsku": "addon_sku"},
)
PAIRS = Format("pairs", "category pairs", ("category_a", "category_b"), ("rule", "reason", "attribute"), read_pairs)
FORMATS = (PRODUCTS, COLLECTIONS, ADDONS, EVENTS, PAIRS)
