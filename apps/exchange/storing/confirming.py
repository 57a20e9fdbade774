"""Records which products a platform's own product export has shown, since an export may name no others."""

from collections.abc import Collection
from datetime import datetime

import polars as pl
from django.db.models import QuerySet

from apps.core.bulk import read_frame
from apps.exchange.batch import Batch
from apps.exchange.formats import magento
from apps.exchange.models import Listing

LINK_COLUMNS = {
    "shopify": ("complements",),
    "woocommerce": ("cross_sells",),
    "magento": tuple(magento.LINKS),
    "google": ("related_product",),
}
# A product export has a column of each group. A list of prices or stock does not, and may lack some variants.
EXPORT_COLUMNS: dict[str, list[Collection[str]]] = {
    "shopify": [["option1_name"], ["option1_value"], ["body_html", "product_category", "type", "tags"]],
    "woocommerce": [["categories", "description", *LINK_COLUMNS["woocommerce"]]],
    "magento": [["categories", "description", *LINK_COLUMNS["magento"]]],
}


def is_product_export(batch: Batch) -> bool:
    return all(batch.headers.keys() & group for group in EXPORT_COLUMNS.get(batch.platform, []))


def present(platform: str) -> QuerySet[Listing]:
    """Returns the listings of the products that the platform still has, as far as is known."""
    return Listing.objects.filter(platform=platform, absent=False, product__delisted=False)


def mark_absent(platform: str, product_ids: pl.Series, began: datetime) -> None:
    """Marks what an import lacks as absent, if its files so far have most of the platform's known products.

    Call it before a file's listings are stored. A later file of the same import takes the mark off its own products.
    """
    known = read_frame(present(platform).exclude(confirmed=began), {"id": pl.Int64, "product_id": pl.Int64})
    lacking = known.filter(~pl.col("product_id").is_in(product_ids.implode()))["id"]
    if 0 < len(lacking) < present(platform).count() / 2:
        Listing.objects.filter(id__in=lacking.to_list()).update(absent=True)
