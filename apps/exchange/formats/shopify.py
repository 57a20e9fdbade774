"""Shopify's product export, under either of its two sets of headers."""

from dataclasses import replace

import polars as pl

from apps.exchange import untidy, values
from apps.exchange.batch import Batch, Format, listings
from apps.exchange.report import ROW, FileReport
from apps.exchange.tables import Table, key

COMPLEMENTS = (
    "Complementary products (product.metafields.shopify--discovery--product_recommendation.complementary_products)"
)
COLLECTION = "GoesWith collection (product.metafields.goeswith.collection)"
OPTIONS = (1, 2, 3)
ECHOED = ["title", *(f"option{n}_{part}" for n in OPTIONS for part in ("name", "linked_to"))]
METAFIELDS = {
    "color": ["shopify_color_pattern"],
    "gender": ["shopify_target_gender", "mm_google_shopping_gender", "custom_gender"],
    "age_group": ["shopify_age_group", "mm_google_shopping_age_group", "custom_age_group"],
    "complements": ["shopify_discovery_product_recommendation_complementary_products"],
    "collection": ["goeswith_collection"],
    "hidden": ["seo_hidden"],
}


def read_products(table: Table, report: FileReport) -> Batch:
    cells = report.refuse(table.cells, pl.col("handle") == "", "the handle is empty.")
    cells = cells.with_columns(values.unguarded(pl.col("handle")))
    firsts = cells.sort(pl.col("title") == "", maintain_order=True).unique("handle", keep="first").sort(ROW)
    columns = table.taken(title="title", description="body_html", brand="vendor", color=_metafields(table, "color"))
    for name in ("gender", "age_group"):
        columns |= table.taken(**{name: [f"google_shopping_{name}", *_metafields(table, name)]})
    if "tags" in table:
        columns["tags"] = values.items(pl.col("tags"), ",")
    if "type" in table or "product_category" in table:
        columns["paths"] = pl.concat_list(_path(table))
    if "gift_card" in table:
        columns["gift_card"] = pl.lit(values.flags(firsts, "gift_card", report, default=False))
    if "published" in table or "status" in table:
        online = values.flags(
            firsts.with_columns(published=table.first_of("published")), "published", report, default=True
        )
        columns["published"] = table.first_of("status").str.to_lowercase().is_in(["", "active"]) & online
    if hidden := _metafields(table, "hidden"):
        columns["_hidden"] = pl.lit(values.flags(firsts, hidden[0], report, default=False))
    if "variant_requires_shipping" in table:
        columns["_ships"] = _ships(cells, report)
    products = firsts.select(ROW, sku="handle", url="/products/" + pl.col("handle"), **columns)
    if "image_src" in table:
        pictures = cells.filter(pl.col("image_src") != "").unique("handle", keep="first")
        products = products.with_columns(
            image=pl.col("sku").replace_strict(pictures["handle"], pictures["image_src"], default="")
        )
    links = {
        name: values.items(table.first_of(*found).str.replace_all(",", ";"))
        for name in ("complements", "collection")
        if (found := _metafields(table, name))
    }
    batch = untidy.tidied("shopify", products, _variants(table, cells, firsts, report), report)
    headers = table.headers | {name: table.headers[_metafields(table, name)[0]] for name in links}
    return replace(batch, listings=_listings(table, cells, firsts, links, report), headers=headers)


def _listings(
    table: Table, cells: pl.DataFrame, firsts: pl.DataFrame, links: dict[str, pl.Expr], report: FileReport
) -> pl.DataFrame:
    """Shopify wants the title and every variant's options back with a change, or it deletes the variants."""
    echo = {name: table.first_of(name).replace("", None) for name in ECHOED}
    if "option1_value" in table:
        rows = cells.filter(pl.col("option1_value") != "", ~pl.col("handle").is_in(_beside_refused(cells, report)))
        totals = {"variants": pl.concat_list(table.first_of(f"option{n}_value") for n in OPTIONS)}
        if "variant_inventory_qty" in table:
            rows = rows.with_columns(_on_hand=_on_hand(table, rows, report))
            totals["backordered"] = ~pl.col("_on_hand").any() & _sold_anyway(table).any()
        products = rows.group_by("handle").agg(total.alias(f"_{name}") for name, total in totals.items())
        firsts = firsts.join(products, on="handle", how="left", maintain_order="left")
        echo |= {name: pl.col(f"_{name}") for name in totals}
    return listings(firsts.with_columns(sku="handle"), links, echo)


def _beside_refused(cells: pl.DataFrame, report: FileReport) -> list[str]:
    """Returns the handles just above and below each refused row, which may have been one of their variants."""
    below = cells[ROW].search_sorted(report.refused["row"]).cast(pl.Int64)
    return cells.filter(pl.int_range(pl.len()).is_in(pl.concat([below - 1, below]).implode()))["handle"].to_list()


def _ships(cells: pl.DataFrame, report: FileReport) -> pl.Expr:
    """A product is shipped if any of its variants is, or if none of its rows says."""
    stated = cells.remove(values.blank("variant_requires_shipping"))
    stated = stated.with_columns(_ships=values.flags(stated, "variant_requires_shipping", report, default=True))
    return ~pl.col("handle").is_in(stated.remove(pl.col("_ships").any().over("handle"))["handle"].implode())


def _on_hand(table: Table, rows: pl.DataFrame, report: FileReport) -> pl.Expr:
    tracked = pl.col("variant_inventory_tracker") != "" if "variant_inventory_tracker" in table else pl.lit(True)
    return ~tracked | values.flags(rows, "variant_inventory_qty", report, default=True)


def _sold_anyway(table: Table) -> pl.Expr:
    return table.first_of("variant_inventory_policy").str.to_lowercase().is_in(["continue", "true"])


def _metafields(table: Table, name: str) -> list[str]:
    """A metafield's header starts with its name in the shop's language."""
    return [column for field in METAFIELDS[name] for column in table.headers if column.endswith(f"metafields_{field}")]


def _path(table: Table) -> pl.Expr:
    """Shopify's own category where the product or most others of its type have one, with the type below a broad one."""
    kind = table.first_of("type")
    if "product_category" not in table:
        return table.first_of("type", "google_shopping_google_product_category").str.replace(r"^\d+$", "")
    own = pl.col("product_category").replace({"": None, "Uncategorized": None})
    usual = pl.when(kind != "").then(own.drop_nulls().mode().min().over(table.first_of("type", "handle")))
    category = pl.coalesce(own, usual)
    broad = (category.str.count_matches(">") < 2) & ~category.str.to_lowercase().str.ends_with(kind.str.to_lowercase())
    return pl.coalesce(pl.when(broad).then(category + " > " + kind), category, kind)


def _variants(table: Table, cells: pl.DataFrame, firsts: pl.DataFrame, report: FileReport) -> pl.DataFrame | None:
    signs = [name for name in ("option1_value", "variant_sku", "variant_price") if name in table]
    if not signs:
        return None
    numbers = [n for n in OPTIONS if f"option{n}_value" in table]
    names = {f"_name{n}": table.first_of(f"option{n}_name") for n in numbers}
    owners = firsts.select("handle", _owner=ROW, **names)
    rows = cells.filter(table.first_of(*signs) != "").join(owners, on="handle", maintain_order="left")
    columns = {"options": untidy.options([(pl.col(f"_name{n}"), pl.col(f"option{n}_value")) for n in numbers])}
    if "variant_sku" in table:
        columns["sku"] = pl.col("variant_sku").str.strip_prefix("'")
    if "variant_price" in table:
        columns["price"] = pl.lit(values.prices(rows, "variant_price", report, exported=True))
    if "variant_inventory_qty" in table:
        columns["in_stock"] = _on_hand(table, rows, report) | _sold_anyway(table)
    return rows.select(pl.col("_owner").alias(ROW), product="handle", **columns)


PRODUCTS = Format(
    "shopify",
    "Shopify products",
    ("handle", "title"),
    (
        *("body_html", "vendor", "product_category", "type", "tags", "published", "status", "gift_card", "image_src"),
        *("option1_name", "option1_value", "variant_sku", "variant_price", key(COMPLEMENTS)),
        *(
            "variant_inventory_tracker",
            "variant_inventory_qty",
            "variant_inventory_policy",
            "variant_requires_shipping",
        ),
        *(f"option{n}_linked_to" for n in OPTIONS),
    ),
    read_products,
    {
        "url_handle": "handle",
        "standardized_product_type": "product_category",
        "standard_product_type": "product_category",
        "custom_product_type": "type",
        "description": "body_html",
        "published_on_online_store": "published",
        "sku": "variant_sku",
        "price": "variant_price",
        "requires_shipping": "variant_requires_shipping",
        "product_image_url": "image_src",
        "inventory_tracker": "variant_inventory_tracker",
        "inventory_quantity": "variant_inventory_qty",
        "inventory_policy": "variant_inventory_policy",
        "continue_selling_when_out_of_stock": "variant_inventory_policy",
        **{f"option{n}_linkedto": f"option{n}_linked_to" for n in OPTIONS},
    },
    marks=("vendor", "option1_name", "option1_value"),
)
