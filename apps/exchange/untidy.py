"""Reads out of a platform's export what it does not say outright: stock, colours, styles, categories and audience."""

import html

import nh3
import polars as pl

from apps.exchange import audience, filing, styles
from apps.exchange.batch import Batch
from apps.exchange.report import ROW, FileReport

COLOR = r"(?i)^(pa_)?(colou?rs?|colou?rway|farben?|couleurs?|color[ei]|colores|kleur(en)?|cor(es)?)$"
SIZE = r"(?i)\b(pa_)?(sizes?|größe|grösse|taille|talla|taglia|maat|tamanho)\b"
NO_TEXTS = pl.lit([], pl.List(pl.String))
READ_OUT = {"category", "style", "gender", "gender_doubt", "age_group"}


def options(pairs: list[tuple[pl.Expr, pl.Expr]]) -> pl.Expr:
    """A variant's options, from columns of names and of values."""
    if not pairs:
        return pl.lit([], pl.List(pl.Struct({"name": pl.String, "value": pl.String})))
    every = pl.concat_list(pl.struct(name=name, value=value) for name, value in pairs)
    return every.list.filter(pl.element().struct["value"] != "")


def option(name: str) -> pl.Expr:
    named = pl.col("options").list.filter(pl.element().struct["name"].str.contains(name))
    return named.list.first().struct["value"].fill_null("")


def tidied(platform: str, products: pl.DataFrame, variants: pl.DataFrame | None, report: FileReport) -> Batch:
    """Takes a Batch's products with `paths` for `category`, and its variants with `options`, and perhaps `price`."""
    given = {"category" if name == "paths" else name for name in products.columns}
    if variants is not None:
        products = _rolled_up(products, variants)
        pairs = pl.col("options").list.eval(pl.concat_list(pl.element().struct["name"], pl.element().struct["value"]))
        as_json = pl.struct(_=pairs).struct.json_encode().str.strip_prefix('{"_":').str.strip_suffix("}")
        variants = variants.with_columns(size=option(SIZE), options=as_json).drop("price", strict=False)
    if "description" in products:
        products = products.with_columns(_plain(products["description"]))
    blanks = {"paths": NO_TEXTS, "tags": NO_TEXTS} | dict.fromkeys(
        ["brand", "color", "gender", "age_group"], pl.lit("")
    )
    lacking = {name: blank for name, blank in blanks.items() if name not in products}
    products = audience.read_out(filing.with_categories(products.with_columns(**lacking)))
    found = map(styles.style, *(products[name].to_list() for name in ("brand", "title", "color", "kind")))
    products = products.with_columns(style=pl.Series(found, dtype=pl.String))
    doubt = pl.format("{} is {}. It is taken as {}.", "sku", "gender_doubt", "gender")
    report.record(products.filter(pl.col("gender_doubt") != ""), "in doubt", doubt)
    products = products.drop({"paths", "kind", "filed_under", *lacking} - READ_OUT)
    return Batch(
        products, variants, platform=platform, guesses=frozenset(() if "category" in given else READ_OUT - given)
    )


def _rolled_up(products: pl.DataFrame, variants: pl.DataFrame) -> pl.DataFrame:
    color, price = pl.col("color"), pl.col("price")
    totals = {}
    if "in_stock" in variants:
        totals["stock_share"] = pl.col("in_stock").mean()
    if "price" in variants:
        totals["price"] = pl.coalesce(price.filter(price > 0).min(), price.min())
    variants = variants.with_columns(color=option(COLOR))
    if variants.select((color != "").any()).item():
        totals["color"] = color.filter(color != "").unique(maintain_order=True).str.join("; ").replace("", None)
    joined = products.join(variants.group_by(ROW).agg(**totals), on=ROW, how="left", suffix="_", maintain_order="left")
    fallbacks = {"stock_share": 1.0, "price": None, "color": ""}
    return joined.with_columns(
        pl.coalesce(*(each for each in (f"{name}_", name) if each in joined), pl.lit(fallbacks[name])).alias(name)
        for name in totals
    ).drop(pl.selectors.ends_with("_"))


def _plain(descriptions: pl.Series) -> pl.Series:
    spaced = descriptions.str.replace_all(r"(?i)</?(p|br|div|li|tr|td|th|h\d)\b", " ${0}")
    cleaner = nh3.Cleaner(tags=set())
    texts = (" ".join(html.unescape(cleaner.clean(text)).split()) for text in spaced.to_list())
    return pl.Series(descriptions.name, texts, pl.String)
