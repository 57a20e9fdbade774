"""Hides fees, services and free gifts, which shops keep as products but nobody should be offered."""

import polars as pl

from apps.catalog.models import Product
from apps.core.bulk import FEW_ROWS, delete, read_frame
from apps.exchange.report import ROW, FileReport
from apps.exchange.storing.merging import merge
from apps.merchandising.models import Hide

HINTS = ["_ships", "_hidden"]  # Readers add these columns where a file says whether a product is shipped, or hidden.
STORED = {"id": pl.Int64, **dict.fromkeys(["sku", "title", "category__name"], pl.String)}

# These words name a fee wherever they stand in a title, and only at its end if they end in $.
_FEE = (
    r"\b((shipping|package|parcel|order|delivery|checkout) (protection|insurance)\b|price difference"
    r"|(priority|rush) (order )?(processing|handling)\b|(extra|additional) (shipping|postage)( costs?)?$"
    r"|(shipping|delivery|handling|service|restocking|processing|setup|payment|cod|customi[sz]ation|rush|recycling"
    r"|booking|engraving) (fees?|charges?)\b|surcharge$|versand(schutz|versicherung|kosten)$|transportversicherung"
    r"|\w+gebühr$|(assurance|protection) (de )?(colis|livraison)|frais de (port|livraison|service|dossier)"
    r"|(seguro|protección|gastos) de envío|(assicurazione|protezione|spese di) spedizione|verzend(verzekering|kosten)$)"
)
# These are a fee only as a whole title or category, or on a product that is not shipped. Gift wrap is also paper.
_SERVICE = (
    r"(fees?|tips?|gratuity|donations?|deposit|insurance|gift wrapping|gift wrap service|gift (message|note)"
    r"|carbon offset|pfand|trinkgeld|spende|pourboire|propina|statiegeld)"
)
_UNSHIPPED = (
    r"\b(fees?|tip|gratuity|donation|deposit|insurance|protection|gift ?wrap(ping)?|gift (message|note)|pfand"
    r"|geschenkverpackung|emballage cadeau|cadeauverpakking)(\W*$| [-–|(]| by )"
)
# A "sugar free gift box" is no free gift, so the words must begin the title or a part of it.
_GIFT = (
    r"(^\W*|[(\[|:] ?| [-–—] )(free gifts?( ?[-–—:|)\]!]|$)|gwp\b|gift with purchase|100% off\b|gratis ?geschenk"
    r"|gratiszugabe|cadeau offert|regalo gratis|omaggio( ?[-–—:|)\]!]|$)|gratis cadeau)"
)

FEE, GIFT = "It seems to be a fee or a service", "It seems to be a free gift"
UNSHIPPED, UNSEARCHABLE = "It is not shipped, and seems to be a fee", "The shop hides it from its search"


def hide_fees(products: pl.DataFrame, report: FileReport) -> None:
    """Call it after the products are stored. A hide that a merchandiser set or overruled stays as it is."""
    if "title" not in products:
        return
    tests = _tests(products)
    cause = pl.coalesce(pl.when(holds).then(pl.lit(cause)) for cause, holds in tests.items())
    rows = products.unique("sku", keep="first").select(ROW, "sku", *set(HINTS).intersection(products.columns))
    named = {"sku__in": ["", *rows["sku"]]} if len(rows) <= FEW_ROWS else {}
    stored = read_frame(Product.objects.filter(**named), STORED).rename({"id": "product_id"})
    columns = {"id": pl.Int64, "product_id": pl.Int64, "cause": pl.String, "overruled": pl.Boolean}
    hides = read_frame(Hide.objects.filter(anchor=None), columns).rename({"cause": "stored_cause"})
    rows = rows.join(stored, on="sku").with_columns(cause=cause).join(hides, on="product_id", how="left")

    new = rows.filter(pl.col("cause").is_not_null(), pl.col("id").is_null())
    # Only a file that says what is shipped or hidden can end a hide that rests on it.
    ended = rows.filter(pl.col("cause").is_null(), pl.col("stored_cause").is_in(list(tests)), ~pl.col("overruled"))
    origin = pl.lit(Hide.Origin.IMPORT.value)
    merge(
        Hide,
        new.select("product_id", "cause", origin=origin, overruled=False, simulated=False),
        ["product_id", "origin"],
    )
    report.count("hides", added=len(new), removed=delete(Hide, ended.select("id")))
    why = pl.format("{} is not offered. {}. A merchandiser can overrule that under Hides.", "sku", "cause")
    report.record(new, "hidden", why)


def _tests(products: pl.DataFrame) -> dict[str, pl.Expr]:
    title = pl.col("title").str.to_lowercase()
    category = pl.col("category__name").fill_null("").str.to_lowercase()
    tests = {
        FEE: title.str.contains(f"{_FEE}|^{_SERVICE}$") | category.str.contains("^(fees?|shipping protection)$"),
        GIFT: title.str.contains(_GIFT) | category.str.contains(r"^(free gifts?|gwp|gift with purchase)$"),
    }
    if "_ships" in products:
        tests[UNSHIPPED] = ~pl.col("_ships") & (title.str.contains(_UNSHIPPED) | category.str.contains(f"^{_SERVICE}$"))
    if "_hidden" in products:
        tests[UNSEARCHABLE] = pl.col("_hidden")
    return tests
