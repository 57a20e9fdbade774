"""Finds the listed products that an import's files do not have, and delists them if it is a full one."""

import polars as pl

from apps.catalog.models import Product
from apps.core.bulk import read_frame
from apps.core.errors import Refused
from apps.exchange.report import FileReport, Report

NO_PRODUCTS = "A full import needs a file with products in it, or it would delist them all."


def with_refused_rows(report: Report) -> list[FileReport]:
    """The product files that have refused rows. Any product that they seem to lack may be in one of those rows."""
    return [file for file in report.files if "products" in file.counts and len(file.refused)]


def listed_products() -> pl.Series:
    """The ids of the listed products. Call it before the files are stored."""
    return read_frame(Product.objects.filter(delisted=False), {"id": pl.Int64})["id"]


def settle_absent(named: pl.Series, listed: pl.Series, report: Report, *, full: bool) -> None:
    """Call it after the products are stored. If a row was refused, no product counts as absent."""
    named = named.filter(named != "")
    report.skus = named.unique(maintain_order=True).to_list()
    if named.is_empty():
        if full:
            raise Refused(NO_PRODUCTS)
        return
    now = read_frame(Product.objects.filter(delisted=False).order_by("id"), {"id": pl.Int64, "sku": pl.String})
    absent = now.filter(pl.col("id").is_in(listed.implode()), ~pl.col("sku").is_in(named.implode()))
    report.listed = len(listed)
    if doubtful := with_refused_rows(report):
        if full or len(absent):
            doubtful[0].notes.append(
                "Nothing is delisted, because rows of this file were refused. "
                f"Products that seem absent: {len(absent):,}. "
                "To delist them, mend those rows and import the whole file again."
            )
        return
    if mended := [file for file in report.files if "products" in file.counts and file.is_mended]:
        if full:
            mended[0].notes.append("Nothing is delisted, because this file has only the rows that were refused before.")
        return
    report.delisted, report.absent = full, absent["sku"].to_list()
    if full:
        Product.objects.filter(id__in=absent["id"].to_list()).update(delisted=True)
