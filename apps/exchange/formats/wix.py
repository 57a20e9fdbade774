"""Wix's product export, from its older catalog or its newer one. A product's row is followed by its variants'."""

import polars as pl

from apps.exchange import untidy, values
from apps.exchange.batch import Batch, Format
from apps.exchange.report import ROW, FileReport, quoted
from apps.exchange.tables import Table

OPTIONS = range(1, 7)
MEDIA = "https://static.wixstatic.com/media/"


def read_products(table: Table, report: FileReport) -> Batch:
    cells = table.cells.with_columns(table.first_of(name).alias(name) for name in PRODUCTS.columns)
    cells = cells.with_columns(values.unguarded(pl.col("sku")), pl.col("fieldtype").str.to_lowercase())
    kind = pl.col("fieldtype")
    cells = report.refuse(cells, pl.col("handleid") == "", "the handle is empty.")
    why = pl.format("the field type {} is not Product, Variant or Media.", quoted("fieldtype"))
    cells = report.refuse(cells, ~kind.is_in(["product", "variant", "media"]), why)
    why = pl.format("the product {} is not in this file.", quoted("handleid"))
    cells = report.refuse(cells, ~(kind == "product").any().over("handleid"), why)
    picture = pl.col("productimageurl").str.extract(r"[^;\s]+", 0).drop_nulls().first().over("handleid")
    cells = cells.with_columns(
        *(values.prices(cells, name, report) for name in ("price", "discountvalue")),
        surcharge=pl.col("surcharge").str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0),
        visible=values.flags(cells, "visible", report, default=True),
        in_stock=values.flags(cells, "inventory", report, default=True),
        image=pl.when(picture.str.contains("/")).then(picture).otherwise(MEDIA + picture).fill_null(""),
        product=pl.col("sku").replace("", None).fill_null(pl.col("handleid")),
    )
    parents = cells.filter(kind == "product")
    present = {
        "description": ("description", pl.col("description")),
        "brand": ("brand", pl.col("brand")),
        "collection": ("paths", values.items(pl.col("collection"))),
        "productimageurl": ("image", pl.col("image")),
        "price": ("price", _discounted(pl.col("price"))),
        "visible": ("published", pl.col("visible")),
        "inventory": ("stock_share", pl.col("in_stock").cast(pl.Float64)),
    }
    columns = dict(column for name, column in present.items() if name in table)
    products = parents.select(ROW, sku="product", title="name", platform_id="wix " + pl.col("handleid"), **columns)
    return untidy.tidied("wix", products, _variants(table, cells.filter(kind == "variant"), parents), report)


def _variants(table: Table, rows: pl.DataFrame, parents: pl.DataFrame) -> pl.DataFrame:
    """The options' names, the discount and, in the older catalog, the price stand on the product's row."""
    own = [f"productoptiondescription{n}" for n in OPTIONS]
    inherited = [ROW, "product", "discountmode", "discountvalue", *(f"productoptionname{n}" for n in OPTIONS)]
    owners = parents.unique("handleid", keep="first").select("handleid", *inherited, base="price")
    rows = rows.drop(inherited).join(owners, on="handleid", maintain_order="left")
    # A colour is written as "#ff0000:Red".
    chosen = (pl.col(name).str.replace(r"^(#\w+|rgba?\([^)]*\)):", "") for name in own)
    columns = {"options": untidy.options([(pl.col(f"productoptionname{n}"), next(chosen)) for n in OPTIONS])}
    if "price" in table:
        columns["price"] = _discounted(pl.coalesce("price", pl.col("base") + pl.col("surcharge")))
    if "inventory" in table:
        columns["in_stock"] = pl.col("in_stock") & pl.col("visible")
    return rows.select(ROW, "product", "sku", **columns)


def _discounted(price: pl.Expr) -> pl.Expr:
    off, mode = pl.col("discountvalue").fill_null(0), pl.col("discountmode").str.to_lowercase()
    return (price - pl.when(mode == "percent").then(price * off / 100).otherwise(off)).clip(0).round(2)


PRODUCTS = Format(
    "wix",
    "Wix products",
    ("handleid", "fieldtype", "name"),
    (
        *("description", "productimageurl", "collection", "sku", "brand", "visible", "inventory"),
        *("price", "surcharge", "discountmode", "discountvalue"),
        *(f"productoption{part}{n}" for n in OPTIONS for part in ("name", "description")),
    ),
    read_products,
    {"handle": "handleid", "plaindescription": "description", "categoryslugs": "collection", "media": "productimageurl"}
    | {f"productoptionchoices{n}": f"productoptiondescription{n}" for n in OPTIONS},
    marks=("fieldtype",),
)
