"""Changes to a few products at once, as the API brings them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from django.db import transaction

from apps.core.changes import announce
from apps.core.locks import Lock, hold_unless_importing
from apps.core.models import Topic
from apps.exchange import records
from apps.exchange.formats import native
from apps.exchange.importing import announce_changes, store_catalog
from apps.exchange.reading import Source
from apps.exchange.recognition import renamed
from apps.exchange.report import ROW, FileReport, Report
from apps.exchange.storing.stock import store_stock
from apps.jobs.queue import enqueue


@transaction.atomic
def update_products(items: Sequence[Mapping[str, Any]]) -> dict[int, str]:
    """Items have the columns of a products file. What one leaves out stays, so only a new product needs a title.

    Returns why some were refused, by their places in the list.
    """
    hold_unless_importing(Lock.CATALOG)
    alike: dict[frozenset[str], dict[int, Mapping[str, Any]]] = defaultdict(dict)
    for row, item in enumerate(items):
        alike[frozenset(item)][row] = item
    report = FileReport("products")
    tables = (renamed(native.PRODUCTS, records.from_records("products", rows.items())) for rows in alike.values())
    sources = [Source(native.PRODUCTS.read(table, report), report, None) for table in tables]
    named = pl.Series([item["sku"] for item in items], dtype=pl.String)
    changed = [pk for source in sources for pk in store_catalog(source, named)]
    announce_changes(Report(dry_run=False, files=[report]), changed)
    if any(item.get("image") for item in items):
        enqueue("fetch-pictures")
    return dict(report.refused.select("row", "detail").rows())


@transaction.atomic
def update_stock(levels: Mapping[str, bool]) -> dict[str, str]:
    """A product's SKU speaks for all its variants, and a variant's for itself. Returns why some SKUs were refused."""
    hold_unless_importing(Lock.CATALOG)
    report = FileReport("stock")
    rows = pl.DataFrame(list(levels.items()), {"sku": pl.String, "in_stock": pl.Boolean}, orient="row")
    if changed := store_stock(rows.with_row_index(ROW).cast({ROW: pl.Int64}), report):
        announce(Topic.CATALOG, products=changed)
    return {rows["sku"][row]: why for row, why in report.refused.select("row", "detail").rows()}
