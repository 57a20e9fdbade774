"""Tables from files whose records carry their own names: XML feeds, JSON and Parquet. A row is a record."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import orjson
import polars as pl
from defusedxml import DefusedXmlException, ElementTree

from apps.core.errors import Refused
from apps.exchange import limits, tables
from apps.exchange.formats import ga4
from apps.exchange.report import ROW
from apps.exchange.tables import Familiarity, Table

RELATION = ("relationship_type", "identifier_type", "identifier")


def from_xml(name: str, data: bytes, familiar: Familiarity) -> Table:
    try:
        return from_records(name, enumerate(_feed_items(data), 1), familiar)
    except (ElementTree.ParseError, LookupError) as error:
        raise Refused(f"{name} is not well-formed XML: {error}.") from error
    except (DefusedXmlException, ValueError) as error:
        raise Refused(f"{name} declares XML entities or an encoding that GoesWith does not read.") from error


def from_json(name: str, text: str, familiar: Familiarity) -> Table:
    if text.lstrip().startswith("["):
        text = b"\n".join(map(orjson.dumps, _parsed(name, text, 0))).decode()
    lines = text.lstrip().split("\n")
    if '"event_name"' not in text or '"items"' not in text:
        return from_records(
            name, ((n + 1, _parsed(name, line, n)) for n, line in enumerate(lines) if line.strip()), familiar
        )
    try:
        return _from_frame(name, pl.read_ndjson(text.encode(), schema=ga4.SCHEMA), familiar)
    except pl.exceptions.PolarsError as error:
        for place, line in enumerate(lines):
            _parsed(name, line.strip() or "{}", place)
        raise Refused(f"{name} does not have the fields of GA4's BigQuery export.") from error


def from_parquet(name: str, data: bytes, familiar: Familiarity) -> Table:
    try:
        records = pl.scan_parquet(io.BytesIO(data))
        if records.select(pl.len()).collect().item() > limits.ROWS:
            raise Refused(f"{name} has more than {limits.ROWS:,} rows. Split it into several files.")
        names = records.collect_schema().names()
        return _from_frame(
            name,
            records.select(each for each in names if each in ga4.SCHEMA or "items" not in names).collect(),
            familiar,
        )
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise Refused(f"{name} cannot be read as a table: {str(error).splitlines()[0]}") from error


def from_records(name: str, records: Iterable[tuple[int, Any]], familiar: Familiarity = tables.all_familiar) -> Table:
    """Each record comes with the number of its row."""
    columns: dict[str, dict[int, str]] = {}
    rows = []
    for row, record in records:
        rows.append(row)
        if not isinstance(record, dict):
            raise Refused(f"{name}, row {row}: this is not an object with named fields.")
        for field, value in record.items():
            columns.setdefault(field, {})[row] = (
                ";".join(map(_cell, value)) if isinstance(value, list) else _cell(value)
            )
        if len(columns) > limits.COLUMNS:
            raise Refused(f"{name} has more than {limits.COLUMNS:,} columns.")
    series = [pl.Series(field, map(cells.get, rows), pl.String) for field, cells in columns.items()]
    return tables.from_columns(name, pl.Series(rows, dtype=pl.Int64), series, familiar)


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else orjson.dumps(value).decode()


def _from_frame(name: str, records: pl.DataFrame, familiar: Familiarity) -> Table:
    records = records.with_row_index(ROW, 1)
    if "items" in records:
        records = ga4.flattened(records)
    records = records.with_columns(pl.selectors.list().cast(pl.List(pl.String)).list.join(";"))
    return tables.from_columns(name, records[ROW], records.drop(ROW).get_columns(), familiar)


def _parsed(name: str, text: str, lines_before: int) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise Refused(f"{name}, row {lines_before + error.lineno}: this is not JSON ({error.msg}).") from error


def _feed_items(data: bytes) -> Iterator[dict[str, str]]:
    for _, element in ElementTree.iterparse(io.BytesIO(data)):
        if _local(element.tag) in ("item", "entry"):
            fields: dict[str, list[str]] = {}
            # A `g:` field beats RSS's or Atom's own of that name.
            own = {_local(child.tag) for child in element if "google" in child.tag}
            for child in element:
                if "google" in child.tag or _local(child.tag) not in own:
                    fields.setdefault(_local(child.tag), []).append(_content(child))
            yield {
                field: ",".join(texts) if field in ("product_type", "related_product") else texts[0]
                for field, texts in fields.items()
            }
            element.clear()


def _content(element: Any) -> str:
    if _local(element.tag) == "related_product" and len(element):
        parts = {_local(child.tag): (child.text or "").strip() for child in element}
        return ":".join(parts.get(part, "") for part in RELATION)
    return element.get("href") or (element.text or "").strip()


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]
