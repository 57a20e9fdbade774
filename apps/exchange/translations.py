"""Reads products' languages, and gives a translation that shares a SKU a name of its own."""

import polars as pl
from django.conf.locale import LANG_INFO

from apps.catalog.models import Product, Variant
from apps.core.bulk import read_frame
from apps.exchange.report import FileReport, quoted

MOST_LANGUAGES = 50
CODES = {
    info[name].lower(): code for code, info in LANG_INFO.items() for name in ("name", "name_local") if name in info
}


def with_languages(cells: pl.DataFrame, written: pl.Expr, report: FileReport) -> pl.DataFrame:
    """Sets `language` to a code such as "pt-br", or to "" for a product that is in every language or in none."""
    code = written.str.to_lowercase().str.replace_all("_", "-").replace(CODES | {"all": ""})
    cells = cells.with_columns(_written=written, language=code)
    unclear = ~pl.col("language").str.contains(r"^([a-z]{2,3}(-[a-z\d]{2,8}){0,2})?$")
    why = pl.format("{} is not a language, so the product goes with any.", quoted("_written"))
    report.record(cells.filter(unclear), "in doubt", why)
    cells = cells.with_columns(language=pl.when(unclear).then(pl.lit("")).otherwise("language")).drop("_written")
    too_many = pl.col("language").is_first_distinct().cum_sum() > MOST_LANGUAGES
    report.stop_at(cells, too_many, f"the file has more than {MOST_LANGUAGES} languages. Remove that column.")
    return cells


def shares_sku(cells: pl.DataFrame, column: str) -> pl.Series:
    """Whether each row's SKU belongs to a product or variant in another language.

    A SKU stays with the language that has it in the shop, and otherwise goes to its first row's. So neither the order
    of the rows nor a file with only one of the languages moves it to a translation.
    """
    if not (cells["language"] != "").any():
        return pl.repeat(False, len(cells), eager=True)
    products = Product.objects.filter(delisted=False).exclude(language="")
    variants = Variant.objects.filter(product__in=products)
    stored = pl.concat(
        [
            read_frame(products, {"sku": pl.String, "language": pl.String}),
            read_frame(variants, {"sku": pl.String, "product__language": pl.String}).select("sku", language=pl.nth(1)),
        ]
    ).unique("sku", keep="first")
    sku, language = pl.col(column), pl.col("language")
    held = sku.replace_strict(stored["sku"], stored["language"], default=None, return_dtype=pl.String)
    owner = pl.coalesce(pl.when(language != "").then(held), language.first().over(column))
    return cells.select((sku != "") & (language != owner)).to_series()


def note_new_names(names: pl.Series, report: FileReport) -> None:
    if len(names):
        report.notes.append(
            f"Translations that share a SKU with another language: {names.n_unique():,}. "
            f"Each is known by a name of its own, such as {names[0]}."
        )
