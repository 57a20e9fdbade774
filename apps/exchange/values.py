"""Prices, yes and no, and lists, as people and platforms spell them."""

import polars as pl
from django.utils import timezone

from apps.exchange import limits, times
from apps.exchange.report import ROW, FileReport, quoted

YES = "1 true t yes y x ✓ on ja wahr oui vrai sí si verdadero sim"
NO = "0 false f no n off nein falsch non faux falso não"
IN_STOCK = "in_stock instock available low low_stock limited limited_stock few_left plenty"
SOLD_OUT = "out_of_stock outofstock sold_out soldout no_stock unavailable"
SHOWN = "active live published visible enabled"
NOT_SHOWN = "inactive draft unpublished hidden disabled archived discontinued"
NOTHING = ["", "-", "–", "—", "n/a", "#n/a", "na", "null", "none", "nan", r"\n"]
FLAGS = dict.fromkeys(f"{YES} {IN_STOCK} {SHOWN}".split(), True)
FLAGS |= dict.fromkeys(f"{NO} {SOLD_OUT} {NOT_SHOWN}".split(), False)

_CURRENCY = r"(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3}|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?|Rp\.?|KD|BD|DT|円|元|원)"
_IS_PRICE = pl.col("_amount").is_between(0, limits.PRICE).fill_null(False)
_WITH_POINT = r"^-?(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?([eE][+-]?\d{1,2})?$"
_WITH_COMMA = r"^-?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][+-]?\d{1,2})?$"

# What a currency says about an amount such as 2,150 or 2.150. Any other, such as $2.150, can be read in two ways.
_NO_DECIMALS = r"[¥円₩원₫]|JPY|KRW|VND|CLP|ISK|HUF|Ft|IDR|Rp|[.,]-$"
_THREE_DECIMALS = "KWD|BHD|OMR|JOD|TND|LYD|KD|BD|DT"
_COMMA_FOR_THOUSANDS = r"^(US|CA?|AU?|NZ|HK|S|NT|MX)?\$|^€|[£₹₪₱฿元]|Rs|USD|GBP|CAD|AUD|NZD|HKD|SGD|TWD|MXN|INR|CNY"
_POINT_FOR_THOUSANDS = r"[€₺₽]|^R\$|kr|zł|Kč"
_COMMA_FOR_DECIMALS = "TND|DT"


def blank(column: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase().is_in(NOTHING)


def count(text: pl.Expr) -> pl.Expr:
    """A quantity in stock, or null. It may have separators of thousands, be negative in any usual way, or be "10+"."""
    digits = text.str.normalize("NFKC").str.replace_all(r"[,\s']|^>|\+$", "")
    return _number(digits.str.replace(r"^(?:−(.+)|\((.+)\)|(.+)-)$", "-${1}${2}${3}")).fill_nan(None)


def word(text: pl.Expr) -> pl.Expr:
    """The text as FLAGS spells it."""
    return text.str.to_lowercase().str.replace_all(r"[\s-]+", "_")


def flags(frame: pl.DataFrame, column: str, report: FileReport, *, default: bool) -> pl.Series:
    """A column of yes and no. A quantity is yes when it is above zero."""
    meaning = word(pl.col(column)).replace_strict(FLAGS, default=count(pl.col(column)) > 0)
    flag = pl.when(blank(column)).then(default).otherwise(meaning).cast(pl.Boolean)
    read = frame.select(pl.col(column).unique()).with_columns(_flag=flag)
    flags = frame.select(column).join(read, on=column, how="left", nulls_equal=True, maintain_order="left")["_flag"]
    why = pl.format(f"{column} is {{}}, which is neither yes nor no.", quoted(column))
    report.stop_at(frame, pl.lit(flags.is_null()), why)
    return flags.alias(column)


def prices(frame: pl.DataFrame, column: str, report: FileReport, *, exported: bool = False) -> pl.Series:
    """A column of prices. One that cannot be read, or can be read in two ways, ends the import.

    A platform's export never has a point between thousands, so in one that is `exported` 12.500 has three decimals.
    """
    read = _amounts(frame, column)
    if exported:
        read = read.with_columns(_ambiguous=pl.col("_ambiguous") & (pl.col("_point") > pl.col("_comma")))
    why = "the price {} can be read in two ways. Write prices with two decimals, as in 1250.00."
    report.stop_at(read, pl.col("_ambiguous"), pl.format(why, quoted(column)))
    report.stop_at(read, ~blank(column) & ~_IS_PRICE, pl.format("{} is not a price.", quoted(column)))
    return read["_amount"].alias(column)


def unambiguous(frame: pl.DataFrame, column: str) -> pl.Series:
    """Rewrites each amount such as 1,250 that only the column's other cells explain, so that it can be read alone."""
    settled = (pl.col("_point") != pl.col("_comma")) & ~pl.col("_ambiguous")
    written = pl.col("_amount").cast(pl.Decimal(scale=4), strict=False).cast(pl.String)
    return _amounts(frame, column).select(pl.when(settled).then(written).otherwise(column).alias(column)).to_series()


def amounts_bought(
    frame: pl.DataFrame, purchase: pl.Expr, quantity: str, price: str, report: FileReport
) -> list[pl.Expr]:
    """The quantity and unit price of each purchase, where the frame has those columns.

    A purchase counts even if one of them is unclear. That is then left empty, and the row is marked as in doubt.
    """
    columns = {"quantity": (quantity, pl.col("_amount") <= limits.QUANTITY), "price": (price, _IS_PRICE)}
    found = []
    for name, (column, in_range) in columns.items():
        if column in frame:
            lines = frame.filter(purchase).select(ROW, column)
            read = _amounts(lines.unique(column), column).filter(in_range, ~pl.col("_ambiguous"))
            amount = pl.col(column).replace_strict(read[column], read["_amount"], default=None, return_dtype=pl.Float64)
            why = pl.format(f"the {name} {{}} is unclear, and is left empty.", quoted(column))
            report.record(lines.filter(amount.is_null(), ~blank(column)), "in doubt", why)
            found.append(pl.when(purchase).then(amount).alias(name))
    return found


def _amounts(frame: pl.DataFrame, column: str) -> pl.DataFrame:
    """Adds `_amount` and `_ambiguous`. Other cells settle whether 1,250 is above a thousand, or else its currency."""
    bare = pl.col(column).str.normalize("NFKC").str.replace_all(rf"^{_CURRENCY}|{_CURRENCY}$|[\s'’]|[.,]-$", "")
    read = frame.with_columns(
        _point=pl.when(bare.str.contains(_WITH_POINT)).then(_number(bare.str.replace_all(",", ""))),
        _comma=pl.when(bare.str.contains(_WITH_COMMA)).then(
            _number(bare.str.replace_all(r"\.", "").str.replace(",", "."))
        ),
    )
    point, comma = pl.col("_point"), pl.col("_comma")
    points, commas = (
        read.select((a.is_not_null() & b.is_null()).any()).item() for a, b in [(point, comma), (comma, point)]
    )
    amount = pl.coalesce(comma, point) if commas else pl.coalesce(point, comma)
    if points != commas:
        return read.with_columns(_amount=amount, _ambiguous=False)
    in_two_ways = (point != comma).fill_null(False)
    settled = pl.when(in_two_ways).then(_by_currency(pl.col(column).str.normalize("NFKC"), point, comma))
    return read.with_columns(_amount=pl.coalesce(settled, amount), _ambiguous=in_two_ways & settled.is_null())


def _by_currency(text: pl.Expr, point: pl.Expr, comma: pl.Expr) -> pl.Expr:
    """Chooses between an amount's readings with a decimal point and a decimal comma. Null if its currency cannot."""
    has = text.str.contains
    is_decimal = pl.when(point < comma).then(has(_THREE_DECIMALS)).otherwise(has(_COMMA_FOR_DECIMALS))
    is_thousands = pl.when(point < comma).then(has(_POINT_FOR_THOUSANDS)).otherwise(has(_COMMA_FOR_THOUSANDS))
    return (
        pl.when(is_decimal)
        .then(pl.min_horizontal(point, comma))
        .when(is_thousands | has(_NO_DECIMALS))
        .then(pl.max_horizontal(point, comma))
    )


def current_prices(
    frame: pl.DataFrame, regular: str, sale: str, starts: str, ends: str, report: FileReport, *, exported: bool = False
) -> pl.Series:
    """The sale price from its first day to its last, and otherwise the regular price."""
    both = pl.concat([frame.select(ROW, price=regular), frame.select(ROW, price=sale)])
    read = prices(both, "price", report, exported=exported)
    outside = _outside_sale(frame, sale, starts, ends, report)
    return read.tail(len(frame)).set(outside, None).fill_null(read.head(len(frame)))


def _outside_sale(frame: pl.DataFrame, sale: str, starts: str, ends: str, report: FileReport) -> pl.Series:
    """Whether today is outside each row's sale. An ambiguous date stops the import only if it decides that."""
    readings = times.possible_days(pl.concat([frame[starts], frame[ends]]))
    today, has_sale = timezone.localdate(), ~blank(sale)

    def day(column: str, reading: str) -> pl.Expr:
        return pl.col(column).replace_strict(readings["text"], readings[reading], default=None, return_dtype=pl.Date)

    for column in (starts, ends):
        why = pl.format("the sale's date {} cannot be read, and is ignored.", quoted(column))
        report.record(frame.filter(has_sale, ~blank(column), day(column, "one").is_null()), "in doubt", why)
    one, other = (((day(starts, way) > today) | (day(ends, way) < today)).fill_null(False) for way in ("one", "other"))
    why = pl.format(f"in the sale from {{}} to {{}}, {times.EITHER_DAY}", quoted(starts), quoted(ends))
    report.stop_at(frame, has_sale & (one != other), why)
    return frame.select(one).to_series()


def code(column: str) -> pl.Expr:
    """A whole number that names something, which a spreadsheet may have written as 12.0."""
    whole = _number(pl.col(column).str.replace(",", ".")).cast(pl.Int64, strict=False)
    return whole.cast(pl.String).fill_null(pl.col(column))


def items(text: pl.Expr, separator: str = ";") -> pl.Expr:
    """A list's items, trimmed, without the empty ones and the repeats."""
    trimmed = text.str.split(separator).list.eval(pl.element().str.strip_chars())
    return trimmed.list.filter(pl.element() != "").list.unique(maintain_order=True)


def unguarded(text: pl.Expr) -> pl.Expr:
    """Without the apostrophe that keeps a spreadsheet from taking text for a formula or a number."""
    return text.str.replace(r"^'(['=+\-@\d])", "${1}").str.replace(r'^="(.*)"$', "${1}")


def _number(text: pl.Expr) -> pl.Expr:
    return text.cast(pl.Float64, strict=False)
