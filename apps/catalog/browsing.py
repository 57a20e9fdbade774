"""Products by the page, and one level of the category tree with how many of them lie under each branch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl
from django.core.paginator import Page
from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest

from apps.catalog.models import Category, Product
from apps.catalog.search import line_of
from apps.catalog.shelf import Shelf
from apps.core.bulk import read_frame
from apps.core.screens import page_of
from ml.arrays import Rows

Counts = Counter[int | None]


class Level(NamedTuple):
    line: list[Category]  # from the root down to it
    branches: list[tuple[Category | None, int]]  # None is "no category"


def products_by_id(ids: Iterable[int]) -> dict[int, Product]:
    return Product.objects.select_related("category").defer("description", "attributes").in_bulk(ids)


def products_at(shelf: Shelf, rows: Rows | list[int]) -> list[Product]:
    ids = shelf.ids[rows].tolist()
    found = products_by_id(ids)
    return [found[pk] for pk in ids]


def page_of_products(request: HttpRequest, shelf: Shelf, rows: Rows, size: int = 50) -> Page[Product]:
    page = page_of(request, rows, size)
    page.object_list = products_at(shelf, np.asarray(page.object_list))
    return page


def among(shelf: Shelf, rows: Rows, products: QuerySet[Product]) -> Rows:
    return rows[np.isin(shelf.ids[rows], read_frame(products, {"id": pl.Int64})["id"].to_numpy())]


def counted(shelf: Shelf, rows: Rows) -> Counts:
    """How many of the products are in and below each category."""
    parents = dict(shelf.categories.select("id", "parent_id").rows())
    uncategorised, *held = np.bincount(shelf.catalog.category[rows] + 1, minlength=len(parents) + 1).tolist()
    below = Counts({None: uncategorised})
    for pk, count in zip(parents, held, strict=True):
        while count and pk is not None:
            below[pk] += count
            pk = parents[pk]
    return below


def level(category: Category | None, counts: Counts) -> Level:
    """What is below the category. A leaf is shown among its siblings, and a lone branch is opened."""
    line, branches = line_of(category), _branches(category, counts)
    if category and not branches:
        return Level(line[:-1], _branches(category.parent, counts))
    while len(branches) == 1 and (only := branches[0][0]) and (deeper := _branches(only, counts)):
        line, branches = [*line, only], deeper
    return Level(line, branches)


def _branches(parent: Category | None, counts: Counts) -> list[tuple[Category | None, int]]:
    children = [*Category.objects.filter(parent=parent).order_by(Lower("name")), *([] if parent else [None])]
    return [(child, count) for child in children if (count := counts[child.pk if child else None])]
