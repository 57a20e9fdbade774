"""WooCommerce's product export, with headers in English or one of six other languages."""

import html
import re
from dataclasses import replace

import polars as pl

from apps.exchange import untidy, values
from apps.exchange.batch import Batch, Format, listings
from apps.exchange.report import ROW, FileReport, quoted
from apps.exchange.tables import Table

# German, French, Spanish, Italian, Dutch and Portuguese. Any other language is matched on screen, once.
TRANSLATIONS = {
    "type": "typ tipo",
    "sku": "artikelnummer ugs cod",
    "name": "nom nombre nome naam",
    "published": "veröffentlicht publié publicado pubblicato gepubliceerd",
    "visibility_in_catalog": "visibility_in_catalogue sichtbarkeit_im_katalog katalogsichtbarkeit "
    "visibilité_dans_le_catalogue visibilidad_en_el_catálogo visibilità_nel_catalogo zichtbaarheid_in_catalogus "
    "visibilidade_no_catálogo",
    "short_description": "kurzbeschreibung description_courte descripción_corta breve_descrizione korte_beschrijving "
    "descrição_curta",
    "description": "beschreibung descripción descrizione beschrijving descrição",
    "in_stock": "vorrätig en_stock en_inventario existencias op_voorraad em_estoque",
    "sale_price": "angebotspreis tarif_promo precio_rebajado prezzo_in_offerta actieprijs preço_promocional",
    "regular_price": "regulärer_preis tarif_régulier precio_normal prezzo_di_listino reguliere_prijs preço",
    "categories": "kategorien catégories categorías categorie categorieën categorias",
    "tags": "schlagwörter étiquettes etiquetas tag",
    "images": "bilder imágenes immagine immagini afbeeldingen imagens",
    "parent": "übergeordnetes_produkt superior genitore hoofd ascendente",
    "grouped_products": "gruppierte_produkte groupes_de_produits productos_agrupados prodotti_raggruppati "
    "gegroepeerde_producten grupo_de_produtos",
    "cross_sells": "cross_sells_querverkäufe ventes_croisées ventas_cruzadas cross_sell venda_cruzada",
    "brands": "marken marques marcas marchi merken",
    "date_sale_price_starts": "",
    "date_sale_price_ends": "",
    "external_url": "externe_url url_externe url_externa",
}
BRAND = r"(?i)^(brand|marke|marque|marca|merk|manufacturer)$"
GENDER = r"(?i)^(gender|sex|geschlecht|genre|sexe|género|genere|geslacht)$"


def read_products(table: Table, report: FileReport) -> Batch:
    cells = table.cells.with_columns(values.unguarded(table.first_of(name)).alias(name) for name in PRODUCTS.columns)
    cells = cells.with_columns(values.code("id"), values.code("published"))
    cells = cells.with_columns(_id=pl.when(pl.col("id") != "").then("id:" + pl.col("id")).otherwise(pl.lit("")))
    cells = cells.with_columns(
        _sku=pl.when(pl.col("sku") != "").then("sku").otherwise("_id"),
        _published=~pl.col("published").is_in(["-1", "2"]) & values.flags(cells, "published", report, default=True),
        in_stock=values.flags(
            cells.with_columns(pl.col("in_stock").replace("backorder", "1")), "in_stock", report, default=True
        ),
        price=values.current_prices(
            cells, "regular_price", "sale_price", "date_sale_price_starts", "date_sale_price_ends", report
        ),
        options=untidy.options(_attributes(table)),
    )
    sku_of = dict(cells.filter(pl.col("_id") != "").select("_id", "_sku").rows())
    is_variation = pl.col("type").str.contains("variation")
    parents = cells.remove(is_variation)
    products = parents.select(ROW, sku="_sku", **_columns(table, parents))
    variants = _variants(
        table, cells.filter(is_variation).with_columns(pl.col("parent").replace(sku_of)), parents, report
    )

    def named(column: str) -> pl.Expr:
        return _list(column).list.eval(pl.element().replace(sku_of))

    groups = parents.select(ROW, collection="name", sku=named("grouped_products")).explode("sku").drop_nulls()
    links = {"cross_sells": named("cross_sells")} if "cross_sells" in table else {}
    return replace(
        untidy.tidied("woocommerce", products, variants, report),
        listings=listings(parents.with_columns(sku="_sku"), links, {"id": pl.col("id")} if "id" in table else {}),
        headers=table.headers,
        collections=groups if len(groups) else None,
    )


def _columns(table: Table, parents: pl.DataFrame) -> dict[str, pl.Expr]:
    columns = {"title": pl.lit(pl.Series(map(html.unescape, parents["name"]), dtype=pl.String))}
    if "id" in table:
        columns["platform_id"] = pl.col("id").str.replace("^.+$", "woocommerce ${0}")
    if "description" in table or "short_description" in table:
        columns["description"] = pl.format("{} {}", "short_description", "description").str.replace_all(r"\\n", " ")
    if "published" in table:
        columns["published"] = pl.col("_published") & (pl.col("visibility_in_catalog") != "hidden")
    if "external_url" in table:
        columns["url"] = pl.when(pl.col("id") != "").then("/?p=" + pl.col("id")).otherwise("external_url")
    if "regular_price" in table:
        columns["price"] = pl.col("price")
    present = {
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
    columns = {"in_stock": pl.col("in_stock") & pl.col("_published")} if "in_stock" in table else {}
    if "regular_price" in table:
        columns["price"] = pl.col("price")
    return variations.select(pl.col("_owner").alias(ROW), "sku", "options", product="parent", **columns)


def _attributes(table: Table) -> list[tuple[pl.Expr, pl.Expr]]:
    def numbered(word: str) -> dict[str, str]:
        columns = (column for column in table.headers if re.search("att?ribu|eigenschap", column))
        return {
            number[0]: column for column in columns if re.search(word, column) and (number := re.search(r"\d+", column))
        }

    names, options = numbered("name|nom|naam"), numbered("value|wert|valeur|valor|waarde")
    return [(pl.col(names[number]), pl.col(options[number])) for number in names if number in options]


def _list(column: str) -> pl.Expr:
    parts = values.items(pl.col(column).str.replace_all(r"\,", "\0", literal=True), ",")
    return parts.list.eval(pl.element().str.replace_all("\0", ","))


PRODUCTS = Format(
    "woocommerce",
    "WooCommerce products",
    ("type", "name"),
    ("id", *(column for column in TRANSLATIONS if column not in ("type", "name"))),
    read_products,
    {word: column for column, words in TRANSLATIONS.items() for word in words.split()},
    marks=("visibility_in_catalog", "regular_price", "cross_sells", "grouped_products", "published", "parent"),
)
