"""What an export would change on a platform, product by product."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from apps.catalog.models import Product, Variant
from apps.exchange.exports.target import Entry, Links, Target
from apps.exchange.models import Listing
from apps.exchange.report import Progress
from apps.exchange.storing.listings import OURS_ALONE
from apps.exchange.storing.merging import merge
from apps.recommend.collections import approved
from apps.recommend.engine import Engine
from ml.parallel import Made, across_cores
from ml.source import Query

LENGTH = 10  # Shopify's limit, and as many as a product page has room for
LONGEST = 100


@dataclass(frozen=True)
class Change:
    listing: Listing
    sku: str
    title: str
    new: Links

    @property
    def before(self) -> Links:
        return {column: self.listing.sent.get(column, self.listing.links.get(column, [])) for column in self.new}

    @property
    def own(self) -> Links:
        return {column: self.listing.own.get(column, []) for column in self.new}

    @cached_property
    def is_due(self) -> bool:
        """Until an import shows whether the last export was applied, the platform may have either list."""
        found = {column: self.listing.links.get(column, []) for column in self.new}
        return self.new != found or self.new != self.before

    @property
    def needs_restoring(self) -> bool:
        return self.is_due or self.new != self.own

    @property
    def left_out(self) -> list[str]:
        """The shop's own links that the rules, or a merchandiser, keep out of the new list."""
        return list(
            dict.fromkeys(sku for column, skus in self.own.items() for sku in skus if sku not in self.new[column])
        )

    def entry(self, links: Links) -> Entry:
        return Entry(self.sku, self.listing.echo, links)


def complements_of(engine: Engine, anchor: int, limit: int) -> list[int]:
    return engine.answers.rows(Query(np.array([anchor])), limit)


def for_each(work: Callable[[int], Made], anchors: list[int], progress: Progress) -> Iterator[Made]:
    """On every core. The first is made here, so that what it compiles and looks up is made once for all."""
    yield from map(work, anchors[:1])
    yield from across_cores(work, anchors[1:], lambda share: progress(share, "Making the lists"))


def listings_for(engine: Engine, target: Target) -> list[Listing]:
    """Of the products that the platform has. Google's may come from any catalog, as its export harms nothing."""
    newest = int(engine.shelf.ids[-1])
    listed = Product.objects.filter(delisted=False, id__lte=newest).order_by("id")
    listings = list(Listing.objects.filter(platform=target.name, product__in=listed).order_by("product_id"))
    if target.name == "google":
        listings = listings or [Listing(product_id=pk) for pk in listed.values_list("id", flat=True)]
        ids = defaultdict(list)
        for product, sku in Variant.objects.order_by("-in_stock", "position").values_list("product", "sku"):
            if engine.shelf.rows_by_sku.get(sku, -1) >= 0:
                ids[product].append(sku)
        skus = dict(listed.values_list("id", "sku"))
        for listing in listings:
            listing.echo["ids"] = ids[listing.product_id] or [skus[listing.product_id]]
    return listings


def plan(engine: Engine, target: Target, listings: list[Listing], progress: Progress) -> Iterator[Change]:
    shelf = engine.shelf
    skus, titles = shelf.products["sku"].to_list(), shelf.products["title"].to_list()
    by_row = dict(zip(shelf.rows([listing.product_id for listing in listings]).tolist(), listings, strict=True))
    by_row = {row: listing for row, listing in by_row.items() if target.writable(skus[row], listing.echo)}
    names = {row: listing.echo.get("ids", [skus[row]])[0] for row, listing in by_row.items()}
    collections = target.name == "shopify" and bool(
        engine.curation.approved or any(OURS_ALONE in listing.links | listing.sent for listing in listings)
    )

    def lists(anchor: int) -> tuple[list[int], list[int]]:
        length = LENGTH if target.name == "shopify" else max(LENGTH, len(engine.curation.pins.get(anchor, ())))
        rows = complements_of(engine, anchor, length)
        if not all(row in names for row in rows):
            rows = [row for row in complements_of(engine, anchor, length + LONGEST) if row in names][:length]
        return rows, approved(engine, anchor).tolist() if collections else []

    for (anchor, listing), (rows, members) in zip(by_row.items(), for_each(lists, list(by_row), progress), strict=True):
        # A link that the shop set to one of a product's variants goes on naming that variant.
        spelled = {shelf.rows_by_sku.get(sku): sku for column in listing.own.values() for sku in column}
        new = dict.fromkeys(target.columns, [spelled.get(row, names[row]) for row in rows])  # noqa: RUF024
        if collections:
            new[OURS_ALONE] = [names[row] for row in members if row in names]
        yield Change(listing, skus[anchor], titles[anchor], new)


def remember(changes: list[Change]) -> None:
    """So that a later import can tell the shop's own links from ours."""
    rows = []
    for change in changes:
        listing = change.listing
        if listing.pk and change.is_due:
            shared = change.new.keys() - {OURS_ALONE}
            ours = {sku for column in shared for sku in change.new[column] if sku not in change.own[column]}
            fields = change.new, sorted({*listing.added, *ours}), sorted({*listing.dropped, *change.left_out})
            rows.append((listing.pk, *map(json.dumps, fields)))
    schema = {"id": pl.Int64, **dict.fromkeys(["sent", "added", "dropped"], pl.String)}
    merge(Listing, pl.DataFrame(rows, schema, orient="row"), ["id"])
