"""A Google Merchant Center feed, whether it came as a table, RSS or Atom."""

from dataclasses import replace

import polars as pl

from apps.exchange import translations, untidy, values
from apps.exchange.batch import Batch, Format, listings
from apps.exchange.report import ROW, FileReport
from apps.exchange.tables import Table

ACCESSORY = "accessory:id:"


def read_products(table: Table, report: FileReport) -> Batch:
    cells = table.cells.with_columns(values.unguarded(table.first_of(name)).alias(name) for name in PRODUCTS.columns)
    cells = report.refuse(cells, pl.col("id") == "", "the id is empty.")
    period = pl.col("sale_price_effective_date").str.splitn("/", 2)
    cells = cells.with_columns(
        sku=pl.col("item_group_id").replace("", None).fill_null(pl.col("id")),
        _from=period.struct[0],
        _to=period.struct[1],
    )
    cells = _with_translations_named(cells, report)
    cells = cells.with_columns(
        pl.col(ROW).first().over("sku").alias("_owner"),
        price=values.current_prices(cells, "price", "sale_price", "_from", "_to", report),
        in_stock=~pl.col("availability").str.contains("(?i)out.?of.?stock|discontinued"),
    )
    kept = [column for column, source in (("price", "price"), ("in_stock", "availability")) if source in table]
    options = untidy.options([(pl.lit(name.title()), pl.col(name)) for name in ("color", "size")])
    variants = cells.select(pl.col("_owner").alias(ROW), *kept, product="sku", sku="id", options=options)

    titles = cells.group_by("sku", maintain_order=True).agg(pl.col("title").unique(maintain_order=True))["title"]
    firsts = cells.unique("sku", keep="first", maintain_order=True)
    columns = table.taken(
        description="description", brand="brand", url="link", image="image_link", gender="gender", age_group="age_group"
    )
    if "product_type" in table or "google_product_category" in table:
        named = pl.col("google_product_category").str.replace(r"^\d+$", "")
        own = values.items(pl.col("product_type").str.replace_all(r",(\S)", "\0${1}"), "\0")
        columns["paths"] = pl.when(own.list.len() > 0).then(own).otherwise(pl.concat_list(named))
    if "content_language" in table:
        columns |= {name: pl.col(name) for name in ("language", "translation_group")}
    products = firsts.select(
        ROW, "sku", title=pl.Series(map(_shared_title, titles.to_list()), dtype=pl.String), **columns
    )
    links, echo = {}, {}
    if "related_product" in table:
        related, ours = values.items(pl.col("related_product"), ","), pl.element().str.starts_with(ACCESSORY)
        links["related_product"] = related.list.filter(ours).list.eval(pl.element().str.strip_prefix(ACCESSORY))
        echo["related_product"] = related.list.filter(~ours).list.join(",")
    batch = untidy.tidied("google", products, variants, report)
    # A supplemental feed is for one language, so an export must not name a shared id a second time.
    return replace(batch, listings=listings(firsts.remove("_shared_id"), links, echo), headers=table.headers)


def _with_translations_named(cells: pl.DataFrame, report: FileReport) -> pl.DataFrame:
    """An id is unique only within a language. In the other languages it gets a prefix, as in "fr:123"."""
    cells = translations.with_languages(cells, pl.col("content_language"), report)
    prefix = pl.col("language").replace("", "und") + ":"  # "und" is the standard code for an unknown language.
    shared = {name: translations.shares_sku(cells, name) for name in ("sku", "id")}
    cells = cells.with_columns(
        *(pl.when(rows).then(prefix + pl.col(name)).otherwise(name).alias(name) for name, rows in shared.items()),
        translation_group="sku",
        _shared_id=shared["id"],
    )
    translations.note_new_names(cells["sku"].filter(shared["sku"]), report)
    return cells


def _shared_title(titles: list[str]) -> str:
    """A variant's title often has its size and colour; the product's is the words that all of them have."""
    if len(titles) == 1:
        return titles[0]
    everywhere = set.intersection(*({word.strip(",()") for word in title.split()} for title in titles))
    words = [word for word in titles[0].split() if word.strip(",()") in everywhere]
    return " ".join(words).strip(" -–/|,") or titles[0]


PRODUCTS = Format(
    "google",
    "Google Merchant feed",
    ("id", "title"),
    (
        *("item_group_id", "description", "link", "image_link", "availability", "brand", "color", "size", "gender"),
        *("age_group", "price", "sale_price", "sale_price_effective_date", "product_type", "google_product_category"),
        *("related_product", "content_language"),
    ),
    read_products,
    {"colour": "color", "summary": "description", "language": "content_language"},
    marks=("image_link", "availability", "item_group_id", "google_product_category", "link"),
)
