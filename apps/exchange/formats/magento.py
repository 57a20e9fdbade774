"""Magento's catalog export."""

import html
import json
from dataclasses import replace

import polars as pl

from apps.exchange import untidy, values
from apps.exchange.batch import Batch, Format, listings
from apps.exchange.report import ROW, FileReport, quoted
from apps.exchange.storing.merging import array
from apps.exchange.tables import Table

LINKS = {"related_skus": "related_position", "crosssell_skus": "crosssell_position"}
EMPTY = "__EMPTY__VALUE__"
MEDIA_FOLDERS = ["images", "catalog/product", "media/catalog/product", "pub/media/catalog/product"]
ATTRIBUTES = {"color": ["color"], "gender": ["gender"], "age_group": ["age_group"], "brand": ["manufacturer", "brand"]}


def read_products(table: Table, report: FileReport) -> Batch:
    cells = table.cells.with_columns(table.first_of(name).replace(EMPTY, "").alias(name) for name in PRODUCTS.columns)
    for_a_store_view = ~pl.col("store_view_code").is_in(["", "admin"])
    general = cells.remove(for_a_store_view)["sku"].implode()
    translations = for_a_store_view & pl.col("sku").is_in(general)
    report.count("store views' rows", skipped=len(cells.filter(translations)))
    cells = cells.remove(translations).with_columns(values.unguarded(pl.col("sku")))
    unmanaged = (values.code("manage_stock") == "0") & (values.code("use_config_manage_stock") == "0")
    cells = cells.with_columns(
        online=(values.code("product_online") != "2") & values.flags(cells, "product_online", report, default=True),
        in_stock=unmanaged | values.flags(cells, "is_in_stock", report, default=True),
        price=values.current_prices(
            cells, "price", "special_price", "special_price_from_date", "special_price_to_date", report, exported=True
        ),
    )
    variants = _variants(table, cells, report) if "configurable_variations" in table else None
    parents = cells if variants is None else cells.remove(pl.col("sku").is_in(variants["sku"].implode()))
    products = parents.select(
        ROW, "sku", title=pl.col("name").map_elements(html.unescape, pl.String), **_columns(table)
    )
    links = {column: _in_position(column, position) for column, position in LINKS.items() if column in table}
    batch = untidy.tidied("magento", products, variants, report)
    return replace(batch, listings=listings(parents, links, {}), headers=table.headers)


def _columns(table: Table) -> dict[str, pl.Expr]:
    visible = ~pl.col("visibility").str.to_lowercase().is_in(["not visible individually", "1"])
    present = {
        "description": ("description", pl.format("{} {}", "short_description", "description")),
        "categories": ("paths", _paths()),
        "price": ("price", pl.col("price")),
        "is_in_stock": ("stock_share", pl.col("in_stock").cast(pl.Float64)),
        "product_online": ("published", pl.col("online") & visible),
        "product_type": ("gift_card", pl.col("product_type").str.contains("giftcard")),
        "base_image": ("image", _image(table)),
        "url_key": ("url", pl.col("url_key").str.replace("^.+$", "/${0}.html")),
    }
    columns = dict(column for name, column in present.items() if name in table)
    if "product_type" in table:
        columns["_ships"] = ~pl.col("product_type").str.to_lowercase().is_in(["virtual", "downloadable"])
    if "associated_skus" in table or "bundle_values" in table:
        columns["parts"] = array(_parts())
    if "additional_attributes" in table:
        pairs = _pairs(pl.col("additional_attributes"))
        for name, codes in ATTRIBUTES.items():
            found = pairs.list.filter(pl.element().struct["name"].is_in(codes)).list.first().struct["value"]
            columns[name] = found.str.replace_all(r"\|", "; ").fill_null("")
        columns["attributes"] = pairs.map_batches(_as_objects, pl.String)
    return columns


def _parts() -> pl.Expr:
    """A grouped product lists `SKU=quantity`, and a bundle has `sku=SKU` among each option's settings."""
    grouped = values.items(pl.col("associated_skus"), ",").list.eval(pl.element().str.replace(r"=[\d.]*$", ""))
    bundled = pl.col("bundle_values").str.extract_all(r"(?:^|[,|])sku=[^,|]+")
    return pl.concat_list(grouped, bundled.list.eval(pl.element().str.replace("^.?sku=", "")))


def _paths() -> pl.Expr:
    """Without the root, which is the store's. A comma inside a name has a space after it."""
    paths = values.items(pl.col("categories").str.replace_all(r",(\S)", "\0${1}"), "\0")
    below_root = pl.element().str.replace_all(r"\/", "\0", literal=True).str.replace("^[^/]*/?", "")
    return paths.list.eval(below_root.str.replace_all("/", " > ").str.replace_all("\0", "/"))


def _image(table: Table) -> pl.Expr:
    folder = next((name for name in MEDIA_FOLDERS if table.folder and (table.folder / name).is_dir()), MEDIA_FOLDERS[0])
    return pl.col("base_image").replace("no_selection", "").str.replace("^/", f"{folder}/")


def _pairs(text: pl.Expr) -> pl.Expr:
    """`k=v,k=v`, where a value may hold commas."""
    parts = values.items(text.str.replace_all(r",(\w+=)", "\0${1}"), "\0")
    name, value = (pl.element().str.extract(r'(?s)^(\w+)="?(.*?)"?$', group).fill_null("") for group in (1, 2))
    return parts.list.eval(pl.struct(name=name, value=value))


def _as_objects(pairs: pl.Series) -> pl.Series:
    internal = {"", "has_options", "required_options"}
    objects = (
        {pair["name"]: html.unescape(pair["value"]) for pair in each if pair["name"] not in internal}
        for each in pairs.to_list()
    )
    return pl.Series(map(json.dumps, objects), dtype=pl.String)


def _variants(table: Table, cells: pl.DataFrame, report: FileReport) -> pl.DataFrame:
    named = cells.select(
        ROW, product="sku", _open="in_stock", child=values.items(pl.col("configurable_variations"), "|")
    )
    named = named.explode("child").drop_nulls("child").with_columns(child=_pairs(pl.col("child")))
    name = pl.element().struct["name"]
    named = named.with_columns(
        sku=pl.col("child").list.filter(name == "sku").list.first().struct["value"].fill_null(""),
        options=pl.col("child").list.filter(~name.is_in(["sku", "default", "price", "display"])),
    )
    own = cells.select("sku", "price", in_stock=pl.col("in_stock") & pl.col("online")).unique("sku", keep="first")
    variants = named.join(own, on="sku", how="left", maintain_order="left")
    why = pl.format("the variant {} has no row in this file, and is taken to be in stock.", quoted("sku"))
    report.record(variants.filter(pl.col("in_stock").is_null()), "in doubt", why)
    variants = variants.with_columns(in_stock=pl.col("in_stock").fill_null(True) & pl.col("_open"))
    kept = [column for column, source in (("price", "price"), ("in_stock", "is_in_stock")) if source in table]
    return variants.select(ROW, "product", "sku", "options", *kept)


def _in_position(column: str, position: str) -> pl.Expr:
    def in_order(row: dict[str, list[str]]) -> list[str]:
        places = [int(place) if place.isdecimal() and len(place) < 9 else 0 for place in row["places"]]
        skus = row["skus"]
        return (
            [sku for _, sku in sorted(zip(places, skus, strict=True))]
            if len(places) == len(skus) and any(places)
            else skus
        )

    both = pl.struct(skus=values.items(pl.col(column), ","), places=pl.col(position).str.split(","))
    return both.map_elements(in_order, pl.List(pl.String))


PRODUCTS = Format(
    "magento",
    "Magento products",
    ("sku", "name"),
    (
        *("store_view_code", "attribute_set_code", "product_type", "categories", "description", "short_description"),
        *("product_online", "visibility", "url_key", "base_image", "additional_attributes", "configurable_variations"),
        *("price", "special_price", "special_price_from_date", "special_price_to_date"),
        *("is_in_stock", "manage_stock", "use_config_manage_stock", *LINKS, *LINKS.values()),
        *("associated_skus", "bundle_values"),
    ),
    read_products,
    marks=("store_view_code", "attribute_set_code", "product_online", "configurable_variations", *LINKS),
)
