"""Stores how a platform has each product, and takes the links that the shop set by hand as add-ons and pins."""

import json

import polars as pl
from django.db.models import Max
from django.utils import timezone

from apps.catalog.models import AddOnLink
from apps.core.bulk import delete
from apps.exchange import limits
from apps.exchange.batch import Batch
from apps.exchange.models import Listing, Platform
from apps.exchange.report import ROW, FileReport, quoted
from apps.exchange.storing.merging import merge
from apps.exchange.storing.skus import Skus
from apps.merchandising.models import Pin

OURS_ALONE = "collection"  # the link column that only GoesWith writes
PAIR = pl.Schema({"anchor_id": pl.Int64, "product_id": pl.Int64})


def store_listings(batch: Batch, listings: pl.DataFrame, skus: Skus, report: FileReport) -> None:
    known = Platform.objects.filter(name=batch.platform).values_list("headers", flat=True).first() or {}
    Platform(name=batch.platform, imported=timezone.now(), headers=known | batch.headers).save()
    listings = listings.join(report.refused, left_on=ROW, right_on="row", how="anti").unique("sku", keep="first")
    ids = skus.products.select("sku", product_id="id", platform_id=pl.lit(batch.platform))
    listings = listings.join(ids, on="sku").sort("product_id")
    updates = {name: f"jsonb_strip_nulls(old.{name} || new.{name})" for name in ("links", "echo")}
    inserts = {name: f"jsonb_strip_nulls(new.{name})" for name in updates}
    # Once the file shows a link column, what was sent to it is no longer in doubt.
    updates["sent"] = "old.sent - ARRAY(SELECT jsonb_object_keys(new.links))"
    # A link of ours that has left the shop, and is not on its way back, is the shop's own if it shows again.
    gone = " EXCEPT ".join(map(_skus_in, ["old.links", "old.links || new.links", "old.sent"]))
    updates["added"] = f"CASE WHEN old.added = '[]' THEN old.added ELSE old.added - ARRAY({gone}) END"
    rows = listings.drop(ROW, "sku").with_columns(sent=pl.lit("{}"), added=pl.lit("[]"))
    merge(Listing, rows, ["platform_id", "product_id"], updates, inserts)
    _follow_own_links(batch.platform, dict(listings.select("product_id", ROW).rows()), skus, report)


def _skus_in(links: str) -> str:
    return f"SELECT jsonb_path_query(({links}) - '{OURS_ALONE}', '$.*[*]') #>> '{{}}'"


def _follow_own_links(platform: str, rows: dict[int, int], skus: Skus, report: FileReport) -> None:
    updated, new, gone, unknown = [], [], [], []
    for listing in Listing.objects.filter(platform=platform).exclude(links={}, own={}).iterator():
        if (anchor := listing.product_id) not in rows:
            continue
        own = _own_links(listing)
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


def _own_links(listing: Listing) -> dict[str, list[str]]:
    """Not what an export of ours put there, or we would learn from our own output; but what it left out, still."""
    own = {}
    for column in sorted({*listing.links, *listing.own} - {OURS_ALONE}):
        before, now = listing.own.get(column, []), listing.links.get(column, [])[: limits.LIST_LENGTH]
        if any(sku in listing.added or sku in listing.dropped for sku in [*before, *now]):
            kept = [sku for sku in before if sku in now or sku in listing.dropped]
            now = kept + [sku for sku in now if sku not in before and sku not in listing.added]
        if now:
            own[column] = now
    return own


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
