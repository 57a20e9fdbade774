"""Stores how a platform has each product, and takes the links that the shop set by hand as add-ons and pins."""

import json
from collections.abc import Collection
from datetime import datetime

import polars as pl
from django.db.models import Max

from apps.catalog.models import AddOnLink
from apps.core.bulk import delete
from apps.exchange.batch import Batch
from apps.exchange.models import Listing, Platform
from apps.exchange.report import ROW, FileReport, quoted
from apps.exchange.storing.confirming import LINK_COLUMNS, is_product_export, mark_absent
from apps.exchange.storing.merging import merge
from apps.exchange.storing.own_links import Links, Update, own_links, pairs, was_uploaded
from apps.exchange.storing.skus import Skus
from apps.merchandising.models import Pin

OURS_ALONE = "collection"  # the link column that only GoesWith writes
PAIR = pl.Schema({"anchor_id": pl.Int64, "product_id": pl.Int64})
FROM_AN_EXPORT = {"echo": "jsonb_strip_nulls(old.echo || new.echo)"}
# A list of prices or stock confirms nothing. If it has another title or variant, the product has changed since.
FROM_A_LIST = {
    "echo": "old.echo || jsonb_strip_nulls(jsonb_build_object('backordered', new.echo -> 'backordered'))",
    "confirmed": "CASE WHEN old.echo @> jsonb_strip_nulls(new.echo - 'backordered') THEN old.confirmed END",
}


def store_listings(batch: Batch, listings: pl.DataFrame, skus: Skus, report: FileReport, began: datetime) -> None:
    """The files of one import share `began`, and so count as one product export."""
    platform = batch.platform
    columns = [column for column in LINK_COLUMNS[platform] if column in batch.headers]
    links_unknown = len(columns) < len(LINK_COLUMNS[platform])
    known = Platform.objects.filter(name=platform).first() or Platform()
    Platform(platform, began, known.headers | batch.headers, no_own_links=known.no_own_links and links_unknown).save()
    ids = skus.products.select("sku", product_id="id", platform_id=pl.lit(platform))
    named = listings.join(ids, on="sku", maintain_order="left")
    listings = named.join(report.refused, left_on=ROW, right_on="row", how="anti", maintain_order="left")
    listings = listings.unique("sku", keep="first").sort("product_id")
    stored = Listing.objects.filter(platform=platform)
    earlier = stored.exclude(links={}, exported=[]).values_list("product_id", "links", "exported__0")
    before = {product: (links, exported) for product, links, exported in earlier} if columns else {}

    rows = listings.drop(ROW, "sku").with_columns(sent=pl.lit("{}"), confirmed=pl.lit(None, pl.String))
    if is_export := is_product_export(batch):
        mark_absent(platform, named["product_id"], began)
        rows = rows.with_columns(confirmed=pl.lit(began.isoformat()), absent=False, links_unknown=links_unknown)
        # A refused row may hold variants that the stored listing lacks.
        refused = named.join(listings, on="sku", how="anti")["product_id"]
        stored.filter(product__in=refused.to_list()).update(confirmed=None)
    updates = {
        "links": "jsonb_strip_nulls(old.links || new.links)",
        # Once the file shows a link column, what was sent to it is no longer in doubt.
        "sent": "old.sent - ARRAY(SELECT jsonb_object_keys(new.links))",
        **(FROM_AN_EXPORT if is_export else FROM_A_LIST),
    }
    inserts = {name: f"jsonb_strip_nulls(new.{name})" for name in ("links", "echo")}
    merge(Listing, rows, ["platform_id", "product_id"], updates, inserts)
    _follow_own_links(platform, columns, before, dict(listings.select("product_id", ROW).rows()), skus, report)


def _follow_own_links(
    platform: str,
    columns: Collection[str],
    before: dict[int, tuple[Links, Links | None]],
    rows: dict[int, int],
    skus: Skus,
    report: FileReport,
) -> None:
    """`before` has each product's links before this file, and the newest list that was exported for it."""
    stored = Listing.objects.filter(platform=platform)
    linked = stored.exclude(links={}, own={}, exported=[]).only("product_id", "links", "own", "pinned")
    listings = [listing for listing in linked.iterator() if listing.product_id in rows]
    had = {product: links for product, (links, _) in before.items()}
    changed = [each.pk for each in listings if each.product_id in had and each.links != had[each.product_id]]
    exported = dict(stored.filter(id__in=changed).values_list("id", "exported"))

    def update_of(listing: Listing) -> Update:
        lists = [pairs(links, columns) for links in exported.get(listing.pk, [])]
        return Update(pairs(had.get(listing.product_id, {}), columns), pairs(listing.links, columns), lists)

    awaited = {pk for pk, (links, last) in before.items() if last and pairs(last, columns) != pairs(links, columns)}
    matching = sum(update_of(listing).is_exact for listing in listings if listing.pk in exported)
    uploaded = was_uploaded(matching, len(awaited & rows.keys()), len(awaited))
    updated, new, gone, unknown = [], [], [], []
    for listing in listings:
        anchor = listing.product_id
        own = own_links(listing.own, listing.links, update_of(listing), columns, uploaded=uploaded)
        named = {sku: skus.find(sku) for column in own.values() for sku in column}
        unknown += [(rows[anchor], sku) for sku, found in named.items() if found is None]
        pinned = list(dict.fromkeys(found for found in named.values() if found not in (None, anchor)))
        new += [(anchor, product) for product in pinned if product not in listing.pinned]
        gone += [(anchor, product) for product in listing.pinned if product not in pinned]
        if (own, pinned) != (listing.own, listing.pinned):
            updated.append((listing.pk, json.dumps(own), json.dumps(pinned)))
    merge(Listing, pl.DataFrame(updated, {"id": pl.Int64, "own": pl.String, "pinned": pl.String}, orient="row"), ["id"])
    why = pl.format("it links to {}, which no product has as its SKU.", quoted("sku"))
    report.record(pl.DataFrame(unknown, {ROW: pl.Int64, "sku": pl.String}, orient="row"), "in doubt", why)
    _move_pins(pl.DataFrame(new, PAIR, orient="row"), pl.DataFrame(gone, PAIR, orient="row"), report)


def _move_pins(new: pl.DataFrame, gone: pl.DataFrame, report: FileReport) -> None:
    as_link = {"anchor_id": "product_id", "product_id": "addon_id"}
    removed = delete(Pin, gone.with_columns(imported=True))
    report.count("add-on links", removed=delete(AddOnLink, gone.rename(as_link)))
    report.count("add-on links", added=len(merge(AddOnLink, new.rename(as_link), list(as_link.values())).added))
    last = dict(Pin.objects.values_list("anchor").annotate(Max("position"))) if len(new) else {}
    after = pl.col("anchor_id").replace_strict(last, default=-1, return_dtype=pl.Int64)
    pins = new.with_columns(position=after + 1 + pl.int_range(pl.len()).over("anchor_id"), imported=True)
    kept = {"position": "old.position", "imported": "old.imported"}
    report.count("pins", added=len(merge(Pin, pins, PAIR.names(), kept).added), removed=removed)
