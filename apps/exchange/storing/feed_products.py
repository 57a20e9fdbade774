"""Records which products each feed has, and delists those that a feed had and no feed has any more."""

import polars as pl

from apps.catalog.models import Product
from apps.core.bulk import delete, read_frame
from apps.core.changes import announce
from apps.core.errors import Refused
from apps.core.models import Topic
from apps.exchange.models.feeds import Feed, FeedProduct
from apps.exchange.report import Report
from apps.exchange.storing import delisting
from apps.exchange.storing.merging import merge

LISTED = {"id": pl.Int64, "sku": pl.String}


def settle(feed: Feed, skus: list[str], report: Report) -> None:
    """Call it after the feed's import, in the same transaction. `skus` are those of the products in the feed."""
    if feed.full and not skus:
        raise Refused(delisting.NO_PRODUCTS)
    listed = read_frame(Product.objects.filter(delisted=False).order_by("id"), LISTED)
    has = listed.filter(pl.col("sku").is_in(pl.Series(skus, dtype=pl.String).implode()))
    merge(FeedProduct, _rows(feed, has["id"]).with_columns(present=True), ["feed_id", "product_id"])
    report.absent = []
    if delisting.with_refused_rows(report):
        return
    Feed.objects.filter(pk=feed.pk).update(products_known=True)
    if not skus:
        return
    had = read_frame(FeedProduct.objects.filter(feed=feed), {"product_id": pl.Int64})["product_id"]
    lacks = had.filter(~had.is_in(has["id"].implode()))
    dropped = listed.filter(pl.col("id").is_in(lacks.implode()))
    if not feed.full:
        dropped = dropped.clear()
    gone = _in_no_other_feed(feed, dropped, report)
    kept = dropped.join(gone, on="id", how="anti")["id"]
    merge(FeedProduct, _rows(feed, kept).with_columns(present=False), ["feed_id", "product_id"])
    delete(FeedProduct, _rows(feed, lacks.filter(~lacks.is_in(kept.implode()))))
    report.delisted, report.absent = feed.full, gone["sku"].to_list()
    if report.much_is_absent:
        raise Refused(
            f"The feed at {feed} lacks {len(gone):,} of {report.listed:,} products, so nothing was imported. "
            "If that is right, drop the whole catalog on the import screen and delist them there."
        )
    if len(gone):
        Product.objects.filter(id__in=gone["id"].to_list()).update(delisted=True)
        announce(Topic.CATALOG)


def _rows(feed: Feed, products: pl.Series) -> pl.DataFrame:
    return products.to_frame("product_id").with_columns(feed_id=feed.pk)


def _in_no_other_feed(feed: Feed, dropped: pl.DataFrame, report: Report) -> pl.DataFrame:
    others = Feed.objects.exclude(pk=feed.pk)
    if len(dropped) and (unknown := others.filter(products_known=False, succeeded__isnull=False).first()):
        report.files[0].notes.append(
            f"Nothing is delisted until the feed at {unknown} has been imported without a refused row, "
            "because it may have the products that this one lacks."
        )
        return dropped.clear()
    theirs = read_frame(FeedProduct.objects.filter(feed__in=others, present=True), {"product_id": pl.Int64})
    return dropped.join(theirs, left_on="id", right_on="product_id", how="anti")
