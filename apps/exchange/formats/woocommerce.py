"""WooCommerce's product export, with headers in English or one of six other languages."""

import html
import re
from dataclasses import replace

import polars as pl

from apps.catalog.models import Product
from apps.core.bulk import read_frame
from apps.exchange import translations, untidy, values
from apps.exchange.batch import Batch, Format, listings
from apps.exchange.formats import woocommerce_headers as headers
from apps.exchange.formats import woocommerce_sets
from apps.exchange.report import ROW, FileReport, quoted
from apps.exchange.storing.merging import array
from apps.exchange.tables import Table

BRAND = r"(?i)^(brand|marke|marque|marca|marchio|merk|manufacturer|hersteller)$"
GENDER = r"(?i)^(gender|sex|geschlecht|genre|sexe|g[éê]nero|sexo|genere|sesso|geslacht)$"


def read_products(table: Table, report: FileReport) -> Batch:
    cells = table.cells.with_columns(values.unguarded(table.first_of(name)).alias(name) for name in PRODUCTS.columns)
    cells = cells.with_columns(values.code("id"), values.code("published"), values.code("translation_group"))
    published = ~pl.col("published").is_in(["-1", "2"]) & values.flags(cells, "published", report, default=True)
    cells = _with_skus(
        cells.with_columns(sku=pl.col("sku") if "sku" in table else _stored_sku(), _published=published), report
    )
    cells = cells.with_columns(
        in_stock=values.flags(
            cells.with_columns(pl.col("in_stock").replace("backorder", "1")), "in_stock", report, default=True
        ),
        price=values.current_prices(
            cells,
            "regular_price",
            "sale_price",
            "date_sale_price_starts",
            "date_sale_price_ends",
            report,
            exported=True,
        ),
        options=untidy.options(_attributes(table)),
        parent=_skus_named(cells, pl.concat_list("parent")).list.first().fill_null(""),
        grouped_products=_skus_named(cells, _list("grouped_products")),
        bundled_items=_skus_named(cells, woocommerce_sets.bundled_items(pl.col("bundled_items"))),
        cross_sells=_skus_named(cells, _list("cross_sells")),
    )
    is_variation = pl.col("type").str.contains("variation")
    parents = cells.remove(is_variation)
    variants = _variants(table, cells.filter(is_variation), parents, report)
    if variants is not None and "regular_price" in table:
        lacking = _has_type("variable") & ~pl.col(ROW).is_in(variants[ROW].implode())
        why = pl.format("{} is variable and has no variations in this file, so it is not offered.", "_sku")
        report.record(parents.filter(lacking), "in doubt", why)
        parents = parents.with_columns(price=pl.when(~lacking).then("price"))
    batch = untidy.tidied("woocommerce", parents.select(ROW, sku="_sku", **_columns(table, parents)), variants, report)
    parents = parents.with_columns(sku="_sku")
    links = {"cross_sells": pl.col("cross_sells")} if "cross_sells" in table else {}
    return replace(
        woocommerce_sets.with_groups(batch, parents, report),
        listings=listings(parents, links, {"id": pl.col("id")} if "id" in table else {}),
        headers=table.headers,
    )


def _stored_sku() -> pl.Expr:
    """A file without a column of SKUs leaves each product the one that it has."""
    stored = Product.objects.filter(platform_id__startswith="woocommerce ").order_by("-delisted")
    known = read_frame(stored, dict.fromkeys(["platform_id", "sku"], pl.String)).unique("platform_id", keep="last")
    return ("woocommerce " + pl.col("id")).replace_strict(*known, default="", return_dtype=pl.String)


def _with_skus(cells: pl.DataFrame, report: FileReport) -> pl.DataFrame:
    """Adds `_id`, and `_sku`, which is the id for a row without a SKU and a translation or draft that shares one."""
    group, language = pl.col("translation_group"), pl.col("language")
    # WPML may leave an original's language empty, and name it in the rows of its translations.
    original = pl.when(group != "").then(pl.col("source_language").max().over(group)).otherwise(pl.lit(""))
    cells = translations.with_languages(cells, pl.when(language != "").then(language).otherwise(original), report)
    cells = cells.with_columns(_id=pl.col("id").str.replace("^.+$", "id:${0}"))
    shared = translations.shares_sku(cells, "sku") & (cells["id"] != "")
    translations.note_new_names(cells["_id"].filter(shared), report)
    draft = ~pl.col("_published") & pl.col("_published").any().over("sku") & (pl.col("id") != "")
    return cells.with_columns(
        _sku=pl.when((pl.col("sku") == "") | shared | draft).then("_id").otherwise("sku"),
        translation_group=pl.when(group != "").then(group).otherwise(pl.col("sku").str.replace("^.+$", "sku ${0}")),
    )


def _skus_named(cells: pl.DataFrame, names: pl.Expr) -> pl.Series:
    """Resolves each row's list of SKUs and ids. A SKU that translations share means the one in the row's language."""
    by_id = cells.filter(pl.col("_id") != "").select(name="_id", by_id="_sku").unique("name", keep="last")
    by_sku = (
        cells.sort(~pl.col("_published"), maintain_order=True)
        .select("language", name="sku", by_sku="_sku")
        .unique(["language", "name"], keep="first")
    )
    named = cells.select(ROW, "language", name=names).explode("name").filter(pl.col("name") != "")
    named = named.join(by_id, on="name", how="left", maintain_order="left")
    named = named.join(by_sku, on=["language", "name"], how="left", maintain_order="left")
    lists = named.group_by(ROW).agg(skus=pl.coalesce("by_id", "by_sku", "name").unique(maintain_order=True))
    return cells.select(ROW).join(lists, on=ROW, how="left", maintain_order="left")["skus"].fill_null([])


def _has_type(name: str) -> pl.Expr:
    return pl.col("type").str.contains(rf"(?i)\b{name}\b")


def _columns(table: Table, parents: pl.DataFrame) -> dict[str, pl.Expr]:
    columns = {"title": pl.lit(pl.Series(map(html.unescape, parents["name"]), dtype=pl.String))}
    if "id" in table:
        columns["platform_id"] = pl.col("id").str.replace("^.+$", "woocommerce ${0}")
    if "description" in table or "short_description" in table:
        columns["description"] = pl.format("{} {}", "short_description", "description").str.replace_all(r"\\n", " ")
    if "external_url" in table:
        columns["url"] = pl.when(pl.col("id") != "").then("/?p=" + pl.col("id")).otherwise("external_url")
    if "regular_price" in table:
        columns["price"] = pl.col("price")
        # Other types take their price from their parts, or are sold on another site.
        columns["needs_price"] = _has_type("(simple|variable)")
    if "language" in table or "translation_group" in table:
        columns["translation_group"] = pl.col("translation_group")
    if "grouped_products" in table or "bundled_items" in table:
        columns["parts"] = array(pl.concat_list("grouped_products", "bundled_items"))
    present = {
        "published": ("published", pl.col("_published")),
        "visibility_in_catalog": ("in_catalog", ~pl.col("visibility_in_catalog").str.contains("(?i)^(hidden|search)$")),
        "language": ("language", pl.col("language")),
        "categories": ("paths", _list("categories")),
        "tags": ("tags", _list("tags")),
        "images": ("image", _list("images").list.first().fill_null("")),
        "in_stock": ("stock_share", pl.col("in_stock").cast(pl.Float64)),
    }
    columns |= dict(column for name, column in present.items() if name in table)
    if _attributes(table) or "brands" in table:
        columns["brand"] = pl.coalesce(_list("brands").list.first(), untidy.option(BRAND))
    if _attributes(table):
        columns["color"] = untidy.option(untidy.COLOR).str.replace_all(", ", "; ")
        columns["gender"] = untidy.option(GENDER)
    return columns


def _variants(table: Table, variations: pl.DataFrame, parents: pl.DataFrame, report: FileReport) -> pl.DataFrame | None:
    if "parent" not in table:
        return None
    owners = parents.select(parent="_sku", _owner=ROW).unique("parent", keep="first")
    variations = variations.join(owners, on="parent", how="left", maintain_order="left")
    why = pl.format("the variation's parent {} is not in this file.", quoted("parent"))
    variations = report.refuse(variations, pl.col("_owner").is_null(), why)
    priced = pl.col("price").is_not_null() if "regular_price" in table else pl.lit(True)
    columns = {"in_stock": pl.col("in_stock") & pl.col("_published") & priced} if "in_stock" in table else {}
    if "regular_price" in table:
        columns["price"] = pl.col("price")
    if "sku" in table:
        columns["sku"] = pl.when(pl.col("sku") != "").then("_sku").otherwise("sku")
    return variations.select(pl.col("_owner").alias(ROW), "options", product="parent", **columns)


def _attributes(table: Table) -> list[tuple[pl.Expr, pl.Expr]]:
    def numbered(word: re.Pattern[str]) -> dict[str, str]:
        return {found[1]: key for key in table.headers if word.search(key) and (found := headers.ATTRIBUTE.match(key))}

    names, options = numbered(headers.ATTRIBUTE_NAME), numbered(headers.ATTRIBUTE_VALUES)
    return [(pl.col(names[number]), pl.col(options[number])) for number in names if number in options]


def _list(column: str) -> pl.Expr:
    parts = values.items(pl.col(column).str.replace_all(r"\,", "\0", literal=True), ",")
    return parts.list.eval(pl.element().str.replace_all("\0", ","))


PRODUCTS = Format(
    "woocommerce",
    "WooCommerce products",
    ("type", "name"),
    ("id", *(column for column in headers.TRANSLATIONS if column not in ("type", "name"))),
    read_products,
    {word: column for column, words in headers.TRANSLATIONS.items() for word in words.split()},
    marks=("visibility_in_catalog", "regular_price", "cross_sells", "grouped_products", "published", "parent"),
)
