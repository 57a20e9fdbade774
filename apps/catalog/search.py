"""Finding products and categories by what a person types."""

import re

import numpy as np
import polars as pl
from django.db.models import Case, Q, QuerySet, When
from django.db.models.functions import Length

from apps.catalog.models import SEPARATOR, Category, Variant
from apps.catalog.shelf import Shelf, until_changed
from ml.arrays import NO_ROWS, Mask, Rows

MOST_WORDS = 8
MOST_BRANDS = 500


def words_in(text: str) -> list[str]:
    return text.replace("\0", " ").split()[:MOST_WORDS]


def matching_rows(shelf: Shelf, text: str) -> Mask:
    """The products that have this SKU, or every word in their name, SKU or brand."""
    matching = np.ones(len(shelf), bool)
    for word in words_in(text):
        matching &= _words(shelf).str.contains(word.lower(), literal=True).to_numpy()
    matching[_with_sku(shelf, text)] = True
    return matching


def find_rows(shelf: Shelf, text: str) -> Rows:
    """`matching_rows`, the closest first, and of those the ones for sale."""
    rows = np.flatnonzero(matching_rows(shelf, text))
    if not (words := words_in(text)):
        return rows
    distance = np.where(_words(shelf).str.starts_with(f"{' '.join(words).lower()} ").to_numpy(), 1, 2).astype(np.int8)
    distance[_with_sku(shelf, text)] = 0
    return rows[np.argsort(2 * distance[rows] + ~shelf.catalog.for_sale[rows], kind="stable")]


def _with_sku(shelf: Shelf, text: str) -> Rows:
    """As their own or a variant's."""
    if (sku := " ".join(words_in(text))) not in shelf.rows_by_sku:
        return NO_ROWS
    owners = Variant.objects.filter(sku=sku, product__lte=shelf.ids[-1]).values_list("product", flat=True)
    return np.append(shelf.known([sku]), shelf.rows(list(owners)))


@until_changed("title", "brand")
def _words(shelf: Shelf) -> pl.Series:
    return shelf.products.select(pl.concat_str("title", "sku", "brand", separator=" ").str.to_lowercase()).to_series()


def of_brand(shelf: Shelf, brand: str) -> Mask:
    return _having(shelf, _by_brand(shelf), brand)


def tagged(shelf: Shelf, tag: str) -> Mask:
    return _having(shelf, _by_tag(shelf), tag)


def _having(shelf: Shelf, rows_by_name: pl.DataFrame, name: str) -> Mask:
    having = np.zeros(len(shelf), bool)
    for rows in rows_by_name["row"].filter(rows_by_name["name"] == name.lower()):
        having[rows.to_numpy()] = True
    return having


@until_changed("brand")
def _by_brand(shelf: Shelf) -> pl.DataFrame:
    return shelf.products.select(name=pl.col("brand").str.to_lowercase()).with_row_index("row").group_by("name").all()


@until_changed("tag_lines")
def _by_tag(shelf: Shelf) -> pl.DataFrame:
    lists = shelf.products.select(name=pl.col("tag_lines").str.to_lowercase().str.split("\n"))
    return lists.with_row_index("row").explode("name").group_by("name").all()


def find_categories(text: str) -> QuerySet[Category]:
    """Those with every word in their path; first the ones named so, then the broadest."""
    words = words_in(text)
    found = Category.objects.filter(*(Q(path__icontains=word) for word in words))
    name = " ".join(words)
    closeness = Case(When(name__iexact=name, then=0), When(name__icontains=name, then=1), default=2)
    return found.select_related("parent").order_by(closeness, Length("parent__path").asc(nulls_first=True), "path")


def meant_categories(text: str) -> QuerySet[Category]:
    """Those found where each word begins a word, if any: "men" does not mean Women, nor "ski" Sheepskin."""
    found = find_categories(text)
    begun = found.filter(*(Q(path__iregex=rf"(^|\W){re.escape(word)}") for word in words_in(text)))
    return begun if begun.exists() else found


def branch(*categories: Category) -> QuerySet[Category]:
    """The categories and all below them."""
    below = (Q(path__startswith=category.path + SEPARATOR) for category in categories)
    return Category.objects.filter(Q(Q(pk__in=[category.pk for category in categories]), *below, _connector=Q.OR))


def line_of(category: Category | None) -> list[Category]:
    """The category and those above it, the root first."""
    names = category.path.split(SEPARATOR) if category else []
    paths = [SEPARATOR.join(names[:depth]) for depth in range(1, len(names) + 1)]
    return list(Category.objects.filter(path__in=paths).order_by(Length("path")))


@until_changed("brand")
def brands(shelf: Shelf) -> list[str]:
    """The largest, by name: what a brand's text box offers."""
    named = shelf.products.filter(pl.col("brand") != "")["brand"]
    return named.value_counts(sort=True)["brand"].head(MOST_BRANDS).sort().to_list()
