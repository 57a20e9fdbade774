"""Recognises a stored product under a new SKU or handle, and renames it so that it keeps its history and decisions."""

import polars as pl
from django.db.models import Q

from apps.catalog.models import FormerSku, Product, Variant
from apps.core.bulk import FEW_ROWS, copy_into, delete, read_frame
from apps.exchange import limits
from apps.exchange.batch import Batch
from apps.exchange.models import Listing
from apps.exchange.report import ROW, FileReport
from apps.exchange.storing.merging import merge

STORED = {"id": pl.Int64, "sku": pl.String, "title": pl.String, "platform_id": pl.String}
RENAMES = pl.Schema({ROW: pl.Int64, "id": pl.Int64, "old": pl.String, "sku": pl.String})


def follow_renames(products: pl.DataFrame, batch: Batch, named: pl.Series, report: FileReport) -> pl.DataFrame:
    """Renames the stored products that these rows name anew. `named` has the SKUs of all the import's files.

    Returns the rows. Those of a file without titles, which cannot add a product, get the SKUs that products have now.
    """
    if "title" not in products:
        return _with_present_skus(products)
    rows = products.filter(pl.col("sku").str.len_chars().is_between(1, limits.NAME_LENGTH), pl.col("title") != "")
    rows = rows.unique("sku", keep="first")
    renames = RENAMES.to_frame()
    if "platform_id" in rows:
        renames = _by_platform_id(rows)
    if batch.variants is not None and "sku" in batch.variants:
        found = _by_variants(rows.join(renames, on=ROW, how="anti"), batch.variants, batch.platform, named)
        renames = pl.concat([renames, found.join(renames, on="id", how="anti")])
    if len(renames):
        _rename(renames)
        report.count("products", renamed=len(renames))
        report.record(renames, "renamed", pl.format("{} is now {}, and keeps its history and decisions.", "old", "sku"))
    return products


def _with_present_skus(products: pl.DataFrame) -> pl.DataFrame:
    former = FormerSku.objects.exclude(sku__in=Product.objects.values("sku")).order_by("id")
    now = read_frame(former, {"sku": pl.String, "product__sku": pl.String}).unique("sku", keep="last")
    return products.with_columns(pl.col("sku").replace(now["sku"], now["product__sku"]))


def _by_platform_id(rows: pl.DataFrame) -> pl.DataFrame:
    """A shop that was rebuilt, or a second shop, gives the same ids to other products, so an id alone is not enough.

    It counts if the title is the same too, or if the new SKU is unknown and most of the file's ids have kept theirs.
    """
    stored = read_frame(Product.objects.all(), STORED)
    rows = rows.filter(pl.col("platform_id") != "", pl.col("platform_id").is_unique())
    same_id = rows.select(ROW, "sku", "title", "platform_id").join(
        stored.select("id", "platform_id", old="sku", old_title="title"), on="platform_id"
    )
    ids_hold = ((pl.col("sku") == pl.col("old")) | (pl.col("title") == pl.col("old_title"))).mean() >= 0.5
    holders = stored.select("sku", holders_title="title")
    return (
        same_id.with_columns(ids_hold=ids_hold)
        .join(holders, on="sku", how="left")
        .filter(
            pl.col("sku") != pl.col("old"),
            pl.col("title").ne_missing(pl.col("holders_title")),
            (pl.col("title") == pl.col("old_title")) | pl.col("ids_hold"),
            pl.col(ROW).is_unique(),
        )
        .select(RENAMES.names())
    )


def _by_variants(rows: pl.DataFrame, variants: pl.DataFrame, platform: str, named: pl.Series) -> pl.DataFrame:
    """A new product that shares most of its variant SKUs with one that the files lack is that product.

    The two must come from one platform, and an unpublished copy never takes the place of a published product. Shops
    also reuse variants' SKUs, in a gift box for example. So the titles must agree unless the files have most of the
    catalog, which shows that the old product has gone.
    """
    known = read_frame(Product.objects.filter(_among("sku", rows["sku"])), {"sku": pl.String})
    new = rows.join(known, on="sku", how="anti")
    own = variants.filter(pl.col("sku") != "").select(ROW, variant="sku").join(new, on=ROW, how="semi").unique()
    if own.is_empty() or not Variant.objects.exists():
        return RENAMES.to_frame()
    listed = Listing.objects.filter(platform=platform).values("product")
    sharing = Variant.objects.filter(_among("sku", own["variant"])).values("product")
    of_platform = Q(product__in=listed) if listed.exists() else Q(product__listings=None)
    columns: dict[str, type[pl.DataType]] = {"product_id": pl.Int64, "product__published": pl.Boolean}
    columns |= dict.fromkeys(["product__sku", "product__title", "sku"], pl.String)
    theirs = read_frame(Variant.objects.filter(of_platform, product__in=sharing).exclude(sku=""), columns).unique()
    theirs.columns = ["id", "was_published", "old", "old_title", "variant"]
    is_whole = 2 * named.n_unique() > Product.objects.filter(delisted=False).count()
    most_of_both = (2 * pl.col("len") > pl.max_horizontal("had", "has")) & is_whole
    most_of_one = (2 * pl.col("len") > pl.min_horizontal("had", "has")) & (pl.col("title") == pl.col("old_title"))
    shared = (
        theirs.with_columns(had=pl.len().over("id"))
        .join(own.with_columns(has=pl.len().over(ROW)), on="variant")
        .group_by(ROW, "id", "old", "old_title", "was_published", "had", "has")
        .len()
        .join(new.select(ROW, "sku", "title", published=pl.col("published") if "published" in new else True), on=ROW)
        .filter(most_of_both | most_of_one)
        .filter(pl.col("published") >= pl.col("was_published"))
        .filter(pl.col("was_published") == pl.max("was_published").over(ROW))
        .filter(pl.col("published") == pl.max("published").over("id"))
    )
    certain = shared.filter(pl.col(ROW).is_unique(), pl.col("id").is_unique(), ~pl.col("old").is_in(named.implode()))
    return certain.select(RENAMES.names())


def _rename(renames: pl.DataFrame) -> None:
    """A product that holds one of the new SKUs has left the shop. It is delisted, under a SKU that says so."""
    holders = read_frame(Product.objects.filter(_among("sku", renames["sku"])), {"id": pl.Int64, "sku": pl.String})
    holders = holders.join(renames, on="sku", how="semi")
    replaced = pl.format("{} (replaced, {})", "sku", "id")
    displaced = holders.join(renames, on="id", how="anti").select("id", old="sku", sku=replaced)
    Product.objects.filter(id__in=displaced["id"].to_list()).update(delisted=True)
    moves = pl.concat([displaced, renames.drop(ROW)])
    # Two products may swap their SKUs, so each first gives its own up.
    merge(Product, moves.select("id", sku=pl.format("\x01{}", "id")), ["id"])
    merge(Product, moves.select("id", "sku"), ["id"])
    former = moves.select(product_id="id", sku="old")
    delete(FormerSku, former)
    copy_into(FormerSku._meta.db_table, former)
    # A product export in this import confirms the new names again. After any other file, no export may write them.
    Listing.objects.filter(product__in=moves["id"].to_list()).update(confirmed=None)
    Listing.rename_links(dict(renames.select("old", "sku").rows()))


def _among(column: str, values: pl.Series) -> Q:
    """A filter that is worth its cost for an API call's few values. For a whole file's it lets every row pass."""
    return Q(**{f"{column}__in": ["", *values]}) if len(values) <= FEW_ROWS else Q()
