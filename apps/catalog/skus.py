"""Finds which product a SKU names."""

from collections.abc import Collection

import polars as pl
from django.db.models import Q

from apps.catalog.models import FormerSku, Product, Variant
from apps.core.bulk import read_frame

AMBIGUOUS = -1
LIVE = Q(delisted=False, published=True)


def sku_owners(only: Collection[str] | None = None) -> pl.DataFrame:
    """Each `sku` with its `product_id`, and whether it is a variant's. One that several products share is AMBIGUOUS.

    A product that is in the shop beats one that is delisted or unpublished. Among those, a product's own SKU beats a
    variant's. A SKU that a product had before it was renamed finds it as long as nothing else has that SKU.
    """
    wanted, columns = Q() if only is None else Q(sku__in=only), {"sku": pl.String, "product_id": pl.Int64}
    own = read_frame(Product.objects.filter(wanted), {"sku": pl.String, "id": pl.Int64}).rename({"id": "product_id"})
    variants = read_frame(Variant.objects.filter(wanted).exclude(sku=""), columns)
    former = read_frame(FormerSku.objects.filter(wanted).order_by("id"), columns).unique("sku", keep="last")
    gone = Product.objects.exclude(LIVE)
    if only is not None:
        gone = gone.filter(id__in=[0, *own["product_id"], *variants["product_id"]])
    penalty = 2 * pl.col("product_id").is_in(read_frame(gone, {"id": pl.Int64})["id"].implode()).cast(pl.Int32)
    claims = pl.concat(
        [
            own.with_columns(rank=penalty, of_variant=False),
            variants.with_columns(rank=penalty + 1, of_variant=True),
            former.with_columns(rank=pl.lit(4, pl.Int32), of_variant=False),
        ]
    )
    best = claims.filter(pl.col("rank") == pl.min("rank").over("sku"))
    ends = best.group_by("sku").agg(pl.min("product_id"), pl.first("of_variant"), last=pl.max("product_id"))
    one = pl.when(pl.col("product_id") == pl.col("last")).then("product_id").otherwise(AMBIGUOUS)
    return ends.select("sku", one, "of_variant")
