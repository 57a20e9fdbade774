"""Squarespace's product export. Each row is a variant, and a product's first row also has the product's fields."""

import polars as pl

from apps.exchange import untidy, values
from apps.exchange.batch import Batch, Format
from apps.exchange.report import ROW, FileReport
from apps.exchange.tables import Table

OPTIONS = range(1, 7)


def first_row(table: Table) -> pl.Expr:
    """For each row, the number of its product's first. That is the nearest with a new id, or with a title and no id."""
    own_id = table.first_of("product_id")
    starts = pl.when(own_id != "").then(own_id.is_first_distinct()).otherwise(pl.col("title") != "")
    return pl.when(starts).then(ROW).forward_fill()


def read_products(table: Table, report: FileReport) -> Batch:
    cells = table.cells.with_columns(table.first_of(name).alias(name) for name in PRODUCTS.columns)
    cells = cells.with_columns(values.unguarded(pl.col("sku")), _owner=first_row(table))
    cells = report.refuse(cells, pl.col("_owner").is_null(), "there is no product above this variant.")
    on_sale = values.flags(cells, "on_sale", report, default=False)
    regular, sale = (values.prices(cells, name, report) for name in ("price", "sale_price"))
    counted = cells.with_columns(pl.col("stock").str.replace("(?i)^unlimited$", "1"))
    # A product of several variants has no SKU of its own.
    names = pl.when(pl.len().over("_owner") == 1).then("sku"), pl.col("product_url"), pl.col("product_id")
    cells = cells.with_columns(
        price=pl.coalesce(pl.when(on_sale).then(sale), regular),
        in_stock=values.flags(counted, "stock", report, default=True),
        product=pl.coalesce(*(name.replace("", None) for name in names), "sku").first().over("_owner"),
    )
    firsts = cells.filter(pl.col(ROW) == pl.col("_owner"))
    # Categories are addresses, such as /clothing/blouses.
    path = pl.element().str.strip_chars("/").str.replace_all("-", " ").str.to_titlecase().str.replace_all("/", " > ")
    present = {
        "product_id": ("platform_id", pl.col("product_id").str.replace("^.+$", "squarespace ${0}")),
        "description": ("description", pl.col("description")),
        "categories": ("paths", values.items(pl.col("categories"), ",").list.eval(path)),
        "tags": ("tags", values.items(pl.col("tags"), ",")),
        "hosted_image_urls": ("image", pl.col("hosted_image_urls").str.extract(r"\S+", 0).fill_null("")),
        "visible": ("published", pl.lit(values.flags(firsts, "visible", report, default=True))),
        "product_type": ("gift_card", pl.col("product_type").str.contains("(?i)gift")),
        "product_page": ("url", pl.format("/{}/p/{}", "product_page", "product_url")),
    }
    columns = dict(column for name, column in present.items() if name in table)
    kept = [column for column, source in (("price", "price"), ("in_stock", "stock")) if source in table]
    options = untidy.options([(pl.col(f"option_name_{n}"), pl.col(f"option_value_{n}")) for n in OPTIONS])
    variants = cells.select(pl.col("_owner").alias(ROW), "product", "sku", *kept, options=options)
    return untidy.tidied("squarespace", firsts.select(ROW, "title", sku="product", **columns), variants, report)


PRODUCTS = Format(
    "squarespace",
    "Squarespace products",
    ("title", "sku"),
    (
        *("product_id", "variant_id_non_editable", "product_type", "product_page", "product_url", "description"),
        *("price", "sale_price", "on_sale", "stock", "categories", "tags", "visible", "hosted_image_urls"),
        *(f"option_{part}_{n}" for n in OPTIONS for part in ("name", "value")),
    ),
    read_products,
    {"product_id_non_editable": "product_id", "product_type_non_editable": "product_type"},
    marks=("variant_id_non_editable", "hosted_image_urls"),
)
