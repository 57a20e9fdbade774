"""Dates and times, as people and platforms spell them. One without a zone is in the shop's."""

from datetime import UTC, datetime

import polars as pl
from dateutil import parser
from django.conf import settings
from django.utils import timezone

from apps.exchange.report import FileReport, quoted

TIME = pl.Datetime("us", "UTC")
ZONED = ["%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%d %H:%M:%S%.f%#z"]
LOCAL = ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M", "%Y-%m-%d %I:%M:%S %p", "%Y-%m-%d"]
DAY_AND_MONTH = r"^(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d{2})\b"
SPREADSHEET_DAYS_TO_1970 = 25_569
EITHER_DAY = "either number could be the day. Write dates year first, as in 2025-10-07."


def times(frame: pl.DataFrame, column: str, report: FileReport) -> pl.Series:
    text = frame[column]
    read = _read(text, ZONED[0])
    if read.has_nulls():
        text = _year_first(frame, column, report)
        for form in [*ZONED[1:], *LOCAL]:
            if len(unread := read.is_null().arg_true()):
                read = read.scatter(unread, _read(text.gather(unread), form))
        read = read.fill_null(_counted(text))
        read = read.fill_null(
            text.replace_strict(_spelled(text.filter(read.is_null())), default=None, return_dtype=TIME)
        )
    read = read.set((read.dt.year() < 1970).fill_null(False), None)
    why = pl.format("{} is not a date and time. Write it like 2025-10-07 09:50.", quoted(column))
    report.stop_at(frame.with_columns(_time=read), pl.col("_time").is_null(), why)
    return read.alias(column)


def possible_days(texts: pl.Series) -> pl.DataFrame:
    """Each distinct `text` with its day read in `one` way and the `other`, or with nulls if it names no day.

    The two differ only for a date such as 03/04/25, when no other text shows which number is the day.
    """
    frame = texts.drop_nulls().unique().to_frame("text")
    settled = _is_day_first(frame, "text")
    one, other = (_days(_turned(frame, "text", way if settled is None else settled)) for way in (True, False))
    return frame.with_columns(one=one, other=other)


def _days(text: pl.Series) -> pl.Series:
    written = text.str.extract(r"^\d{4}-\d\d?-\d\d?", 0).str.to_date("%Y-%m-%d", strict=False)
    rest = text.filter(written.is_null())
    spelled = {name: time for place in range(len(rest)) for name, time in _spelled(rest.slice(place, 1)).items()}
    moments = _counted(text).fill_null(text.replace_strict(spelled, default=None, return_dtype=TIME))
    return written.fill_null(moments.dt.convert_time_zone(settings.TIME_ZONE).dt.date())


def _read(text: pl.Series, form: str) -> pl.Series:
    read = text.str.to_datetime(form, time_unit="us", strict=False, cache=False)
    return read.cast(TIME) if form in ZONED else _in_the_shop(read)


def _in_the_shop(local: pl.Series) -> pl.Series:
    zoned = local.dt.replace_time_zone(settings.TIME_ZONE, ambiguous="earliest", non_existent="null")
    return zoned.dt.convert_time_zone("UTC")


def _year_first(frame: pl.DataFrame, column: str, report: FileReport) -> pl.Series:
    """Which of 03/04 is the day is settled by the column's other dates, and never guessed."""
    day_first = _is_day_first(frame, column)
    if day_first is None:
        first, second = _first_numbers(column)
        why = pl.format(f"in {{}}, {EITHER_DAY}", quoted(column))
        report.stop_at(frame, (first != second) & (first <= 12) & (second <= 12), why)
    return _turned(frame, column, bool(day_first))


def _first_numbers(column: str) -> list[pl.Expr]:
    return [pl.col(column).str.extract(DAY_AND_MONTH, group).cast(pl.Int8, strict=False) for group in (1, 2)]


def _is_day_first(frame: pl.DataFrame, column: str) -> bool | None:
    """None if the column's dates show neither order, or both."""
    first, second = _first_numbers(column)
    dotted = pl.col(column).str.contains(r"^\d\d?\.\d+\.\d")
    day_first, month_first = frame.select(a=((first > 12) | dotted).any(), b=(second > 12).any()).row(0)
    return None if day_first == month_first else day_first


def _turned(frame: pl.DataFrame, column: str, day_first: bool) -> pl.Series:
    """The column with its dates written year first."""
    first, second = _first_numbers(column)
    day_first_here = (first > 12) | (pl.lit(day_first) & (second <= 12))
    turned = (
        pl.when(day_first_here)
        .then(pl.col(column).str.replace(DAY_AND_MONTH, "${3}-${2}-${1}"))
        .otherwise(pl.col(column).str.replace(DAY_AND_MONTH, "${3}-${1}-${2}"))
    )
    short_year = pl.col(column).str.extract(DAY_AND_MONTH, 3).str.len_chars() == 2
    return frame.select(pl.when(short_year).then("20" + turned).otherwise(turned)).to_series()


def _counted(text: pl.Series) -> pl.Series:
    """Seconds, milliseconds or microseconds since 1970, or a spreadsheet's days since 1900."""
    number = pl.first().str.replace(",", ".").cast(pl.Float64, strict=False)
    since_1970 = pl.coalesce(
        pl.when(number.is_between(5e8 * unit, 5e9 * unit)).then(number * (1e6 / unit)) for unit in (1, 1e3, 1e6)
    )
    seconds = pl.when(number.is_between(30_000, 80_000)).then(((number - SPREADSHEET_DAYS_TO_1970) * 86_400).round())
    zoned, local = text.to_frame().select(a=since_1970, b=seconds * 1e6).cast(pl.Int64)
    return zoned.cast(TIME).fill_null(_in_the_shop(local.cast(pl.Datetime("us"))))


def _spelled(texts: pl.Series) -> dict[str, datetime]:
    """Any other spelling of a whole date, up to the first that is none, since that ends the import."""
    found = {}
    for text in texts.unique(maintain_order=True):
        try:
            # Whatever the text leaves out comes from the default, so two defaults show that it left nothing out.
            one, other = (parser.parse(text[:80], default=datetime(2000 + n, n, n), tzinfos=_zone) for n in (1, 3))  # noqa: DTZ001
            if one != other or (
                text[:4].isdigit() and text[4:5] == "-" and not text[5:].lstrip("0").startswith(str(one.month))
            ):
                break
            found[text] = one.astimezone(UTC)
        except (ValueError, ArithmeticError):
            break
    return found


def _zone(name: str | None, offset: int | None) -> object:
    if offset is None and name:
        raise ValueError("A zone's short name, such as CST, means different things in different countries.")
    return timezone.get_default_timezone() if offset is None else offset
