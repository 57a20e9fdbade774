"""Finds the listed products that an import's files do not have, and delists them if it is a full one."""

import polars as pl

from apps.catalog.models import Product
from apps.core.bulk import read_frame
from apps.core.errors import Refused
from apps.exchange.report import Report


def listed_products() -> pl.Series:
    """The ids of the listed products. Call it before the files are stored."""
    return read_frame(Product.objects.filter(delisted=False), {"id": pl.Int64})["id"]


def settle_absent(named: pl.Series, listed: pl.Series, report: Report, *, full: bool) -> None:
    """Call it after the products are stored. A refused row's product is not absent, since the shop still has it."""
    if not (named != "").any():
        if full:
            raise Refused("A full import needs a file with products in it, or it would delist them all.")
        return
    now = read_frame(Product.objects.filter(delisted=False).order_by("id"), {"id": pl.Int64, "sku": pl.String})
    absent = now.filter(pl.col("id").is_in(listed.implode()), ~pl.col("sku").is_in(named.implode()))
    report.listed, report.delisted, report.absent = len(listed), full, absent["sku"].to_list()
    if full:
        Product.objects.filter(id__in=absent["id"].to_list()).update(delisted=True)
