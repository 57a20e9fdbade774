"""Changes to a few products at once, as the API brings them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import Avg, FloatField, IntegerField, OuterRef, Subquery
from django.db.models.functions import Cast

from apps.catalog.models import Product, Variant
from apps.catalog.skus import AMBIGUOUS, sku_owners
from apps.core.changes import announce
from apps.core.locks import Lock, hold_unless_importing
from apps.core.models import Topic
from apps.exchange import records
from apps.exchange.formats import native
from apps.exchange.importing import announce_changes, store_catalog
from apps.exchange.reading import Source
from apps.exchange.recognition import renamed
from apps.exchange.report import FileReport, Report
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
    found = sku_owners(["", *levels]).rows()
    owners = {sku for sku, _, _ in found}
    products = {sku: pk for sku, pk, of_variant in found if not of_variant}
    variants = {sku: pk for sku, pk, of_variant in found if of_variant and pk != AMBIGUOUS}
    for level in (True, False):
        whole = [pk for sku, pk in products.items() if levels[sku] == level]
        Product.objects.filter(pk__in=whole).update(stock_share=float(level))
        Variant.objects.filter(product__in=whole).update(in_stock=level)
    for level in (True, False):
        named = [sku for sku in variants if levels[sku] == level]
        Variant.objects.filter(sku__in=named, product__in=variants.values()).update(in_stock=level)
    share = Avg(Cast("in_stock", IntegerField()), output_field=FloatField())
    shares = Variant.objects.filter(product=OuterRef("pk")).values("product").annotate(share=share).values("share")
    Product.objects.filter(pk__in=variants.values()).update(stock_share=Subquery(shares))
    if touched := {*products.values(), *variants.values()}:
        announce(Topic.CATALOG, products=touched)
    return {
        sku: "variants of several products have this SKU." if sku in owners else "no product has this SKU."
        for sku in levels
        if sku not in products and sku not in variants
    }
