"""Finds the product that a row names."""

from functools import cached_property

import polars as pl

from apps.catalog.models import Product
from apps.catalog.skus import AMBIGUOUS, LIVE, sku_owners
from apps.core.bulk import read_frame
from apps.exchange.report import FileReport, quoted


class Skus:
    """Reads the catalog when it is first asked."""

    @cached_property
    def products(self) -> pl.DataFrame:
        columns = {
            "id": pl.Int64,
            "live": pl.Boolean,
            **dict.fromkeys(["sku", "platform_id", "title", "brand"], pl.String),
        }
        return read_frame(Product.objects.annotate(live=LIVE).order_by("id"), columns)

    @cached_property
    def _ids(self) -> tuple[pl.Series, pl.Series]:
        owners = sku_owners()
        return owners["sku"], owners["product_id"]

    def id_of(self, column: str) -> pl.Expr:
        """The product's id: null when there is none, AMBIGUOUS when there are several."""
        return pl.col(column).replace_strict(*self._ids, default=None, return_dtype=pl.Int64)

    def find(self, sku: str) -> int | None:
        found = self._by_sku.get(sku)
        return None if found == AMBIGUOUS else found

    @cached_property
    def _by_sku(self) -> dict[str, int]:
        return dict(zip(*self._ids, strict=True))

    def resolve(self, frame: pl.DataFrame, column: str, into: str, report: FileReport) -> pl.DataFrame:
        """Adds the ids, and refuses the rows that have none."""
        why = (
            pl.when(pl.col(column) == "")
            .then(pl.lit(f"{column} is empty."))
            .when(pl.col(into).is_null())
            .then(pl.format("no product has the SKU {}.", quoted(column)))
            .otherwise(pl.format("variants of several products have the SKU {}.", quoted(column)))
        )
        frame = frame.with_columns(self.id_of(column).alias(into))
        return report.refuse(frame, pl.col(into).fill_null(AMBIGUOUS) == AMBIGUOUS, why)
