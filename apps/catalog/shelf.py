"""The live catalog in memory: arrays for the rules, and the maps between SKUs, ids and rows."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl
from django.db.models import Func, QuerySet, TextField, Value

from apps.catalog.models import Category, ColorName, Product
from apps.catalog.skus import AMBIGUOUS, LIVE, sku_owners
from apps.core.bulk import read_frame
from apps.core.errors import Refused
from ml import colors
from ml.arrays import Codes, Rows
from ml.catalog import AgeGroup, Catalog, Gender

COLUMNS = {
    "id": pl.Int64,
    "category_id": pl.Int64,
    "price": pl.Float64,
    "live": pl.Boolean,  # listed and published, whatever its stock
    "for_sale": pl.Boolean,
    "stock_share": pl.Float32,
    **dict.fromkeys(["sku", "title", "url", "image", "picture"], pl.String),
    **dict.fromkeys(["brand", "style", "color", "gender", "age_group", "tag_lines", "attribute_lines"], pl.String),
    **dict.fromkeys(["language", "translation_group", "part_lines"], pl.String),
}
Made = TypeVar("Made")


class UnknownProduct(Refused):
    pass


def until_changed(*parts: str) -> Callable[[Callable[["Shelf"], Made]], Callable[["Shelf"], Made]]:
    """Keeps a result that rests on these columns, "categories" or "color_names", for as long as they are the same."""

    def keeping(make: Callable[["Shelf"], Made]) -> Callable[["Shelf"], Made]:
        @wraps(make)
        def kept(shelf: "Shelf") -> Made:
            if (make, parts) not in shelf.kept:
                shelf.kept[make, parts] = make(shelf)
            return shelf.kept[make, parts]

        return kept

    return keeping


@dataclass(frozen=True, eq=False)
class Shelf:
    products: pl.DataFrame  # COLUMNS, in the order of ids
    categories: pl.DataFrame  # id, parent_id, name and path, in the order of ids; a position is a node of the Tree
    color_names: dict[str, list[str]]
    rows_by_sku: dict[str, int]  # a variant's SKU that several products share maps to -1
    kept: dict[tuple[object, tuple[str, ...]], Any] = field(default_factory=dict)  # see `until_changed`

    @classmethod
    def load(cls) -> Self:
        products = _read(Product.objects.all())
        return cls(products, _categories(), _color_names(), _rows_by_sku(products))

    def reread(self, product_ids: Collection[int]) -> Self:
        """The shelf with the categories, the colours and these products read again. They are on it already."""
        fresh = _read(Product.objects.filter(id__in=product_ids)) if product_ids else self.products.clear()
        rows, categories, color_names = self.rows(fresh["id"]), _categories(), _color_names()
        changed = {new.name for new, old in zip(fresh, self.products[rows], strict=True) if not new.equals(old)}
        products = self.products.with_columns(
            self.products[name].clone().scatter(rows, fresh[name]) for name in changed
        )
        if categories.equals(self.categories):
            categories = self.categories
        else:
            changed.add("categories")
        if color_names != self.color_names:
            changed.add("color_names")
        kept = {key: made for key, made in self.kept.copy().items() if changed.isdisjoint(key[1])}
        rows_by_sku = _rows_by_sku(products) if "live" in changed else self.rows_by_sku
        return type(self)(products, categories, color_names, rows_by_sku, kept)

    def __len__(self) -> int:
        return len(self.products)

    @cached_property
    def ids(self) -> Codes:
        return self.products["id"].to_numpy()

    def rows(self, product_ids: Any) -> Rows:
        return np.searchsorted(self.ids, np.asarray(product_ids, np.int64))

    def nodes(self, category_ids: Any) -> Codes:
        return np.searchsorted(self.categories["id"].to_numpy(), np.asarray(category_ids, np.int64))

    def find(self, sku: str) -> int:
        """The row of the product that has this SKU, or a variant with it."""
        row = self.rows_by_sku.get(sku)
        if row is None:
            raise UnknownProduct(f"No product has the SKU “{sku}”.")
        if row < 0:
            raise UnknownProduct(f"Variants of several products have the SKU “{sku}”. Use the product's own.")
        return row

    def known(self, skus: Iterable[str]) -> Rows:
        """The rows of those SKUs that name one product."""
        return np.array([row for sku in skus if (row := self.rows_by_sku.get(sku, -1)) >= 0], np.intp)

    def color_families(self, color: str) -> list[str]:
        names = [name.strip().lower() for name in color.split(";")]
        return [family for name in names for family in self.color_names.get(name, colors.families_named(name))]

    @cached_property
    def catalog(self) -> Catalog:
        products = self.products
        return Catalog(
            category=_category_codes(self),
            style=_style_codes(self),
            brand=_brand_codes(self),
            colors=_color_bits(self),
            gender=_coded(products["gender"], male=Gender.MALE, female=Gender.FEMALE),
            age_group=_coded(products["age_group"], adult=AgeGroup.ADULT, kids=AgeGroup.KIDS),
            price=products["price"].fill_null(np.nan).cast(pl.Float32).to_numpy(),
            for_sale=products["for_sale"].to_numpy(),
            stock_share=products["stock_share"].to_numpy(),
            language=_language_codes(self),
            translation_group=_translation_codes(self),
            parts=_parts(self),
        )


def _rows_by_sku(products: pl.DataFrame) -> dict[str, int]:
    owners, ids = sku_owners(), pl.col("product_id")
    owners = owners.filter(ids <= (products["id"].max() or 0))
    row = pl.when(ids == AMBIGUOUS).then(-1).otherwise(pl.lit(products["id"]).search_sorted(ids).cast(pl.Int64))
    return dict(zip(owners["sku"].to_list(), owners.select(row).to_series().to_list(), strict=True))


def _read(products: QuerySet[Product]) -> pl.DataFrame:
    names = Func("attributes", template="ARRAY(SELECT jsonb_object_keys(%(expressions)s))", output_field=TextField())
    lines = {"tag_lines": _lines("tags"), "attribute_lines": _lines(names), "part_lines": _lines("parts")}
    return read_frame(products.annotate(live=LIVE, **lines).order_by("id"), COLUMNS).rechunk()


def _lines(array: str | Func) -> Func:
    return Func(array, Value("\n"), function="array_to_string", output_field=TextField())


def _categories() -> pl.DataFrame:
    columns = {"id": pl.Int64, "parent_id": pl.Int64, "name": pl.String, "path": pl.String}
    return read_frame(Category.objects.order_by("id"), columns)


def _color_names() -> dict[str, list[str]]:
    return dict(ColorName.objects.values_list("name", "families"))


@until_changed("category_id", "categories")
def _category_codes(shelf: Shelf) -> Codes:
    ids = shelf.products["category_id"].fill_null(0).to_numpy()
    return np.where(ids > 0, shelf.nodes(ids), -1).astype(np.int32)


@until_changed("style")
def _style_codes(shelf: Shelf) -> Codes:
    return _codes(shelf.products["style"])


@until_changed("brand")
def _brand_codes(shelf: Shelf) -> Codes:
    return _codes(shelf.products["brand"].str.to_lowercase())


@until_changed("language")
def _language_codes(shelf: Shelf) -> Codes | None:
    languages = shelf.products["language"].replace("", None)
    if languages.drop_nulls().n_unique() < 2:
        return None
    return languages.rank("dense").fill_null(0).cast(pl.Int32).to_numpy()


@until_changed("translation_group")
def _translation_codes(shelf: Shelf) -> Codes | None:
    groups = shelf.products["translation_group"]
    return _codes(groups) if groups.filter(groups != "").is_duplicated().any() else None


@until_changed("part_lines", "live")
def _parts(shelf: Shelf) -> Rows:
    """Pairs each set with its parts, and with the parts of any set inside it."""
    sets = shelf.products.select("part_lines").with_row_index().filter(pl.col("part_lines") != "")
    inside = {row: shelf.known(lines.split("\n")).tolist() for row, lines in sets.rows()}
    pairs = []
    for row, parts in inside.items():
        found, new = {row}, set(parts)
        while new := new - found:
            found |= new
            new = {deeper for part in new for deeper in inside.get(part, ())}
        pairs += [(row, part) for part in found - {row}]
    return np.array(pairs, np.intp).reshape(-1, 2)


@until_changed("color", "color_names")
def _color_bits(shelf: Shelf) -> Codes:
    names = shelf.products["color"]
    bits = {"": 0} | {color: colors.bits(shelf.color_families(color)) for color in names.unique()}
    return names.replace_strict(bits, default=0, return_dtype=pl.Int32).to_numpy()


def _coded(words: pl.Series, **codes: int) -> Codes:
    return np.select([(words == word).to_numpy() for word in codes], list(codes.values())).astype(np.int8)


def _codes(names: pl.Series) -> Codes:
    return np.where((names == "").to_numpy(), -1, names.rank("dense").cast(pl.Int32).to_numpy())
