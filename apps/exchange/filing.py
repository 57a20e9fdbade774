"""Picks the category that says what a product is, from the paths that a platform has it under."""

import html
import re
from collections import Counter
from functools import lru_cache

import polars as pl

from apps.catalog.kinds import kind_named
from apps.catalog.models import SEPARATOR

OTHER = "Other"
PROMOTION = re.compile(
    r"\b(sales?|promotions?|promos?|clearance|outlet|deals?|offers?|specials?|featured|collections?|brands|"
    r"new (in|arrivals?)|arrivals|"
    r"best ?sellers?|trending|gifts? (for|guide|ideas)|shop all|all products)\b|^new$|^all$",
    re.IGNORECASE,
)
UNFILED = {"uncategorized", "uncategorised", "unkategorisiert", "non classé", "sin categorizar"}
DEPARTMENT_WORDS = """s and for men mens man menswear women womens woman womenswear ladies unisex kids children
    childrens boys girls baby accessories accessory apparel clothing clothes fashion home living outdoor outdoors gear
    goods gifts lifestyle misc miscellaneous other general merch merchandise products"""
_DEPARTMENT_WORDS = frozenset(DEPARTMENT_WORDS.split())


def with_categories(products: pl.DataFrame) -> pl.DataFrame:
    """From `paths`, adds `category`, `kind` and `filed_under`; the paths that were not taken become tags."""
    paths = [[names for path in each if (names := _names(path))] for each in products["paths"].to_list()]
    chosen = _one_spelling([max(each, key=_merit, default=()) for each in paths])
    above_others = {names[:depth] for names in set(chosen) for depth in range(1, len(names))}
    categories, kinds = [], []
    for names, (title, tags, color) in zip(chosen, products.select("title", "tags", "color").iter_rows(), strict=True):
        if not names or _is_department(names[-1]) or (names in above_others and not _kind(names[-1])):
            kind = _kind_of(title, [tag for tag in tags if tag.casefold() != color.casefold()]) or (
                OTHER if names else ""
            )
            names = (*names, kind) if kind else ()
        categories.append(SEPARATOR.join(names))
        kinds.append(_kind(names[-1]) or names[-1] if names else "")
    others = [[names[-1] for names in each if names != max(each, key=_merit)] for each in paths]
    return products.with_columns(
        category=pl.Series(categories, dtype=pl.String),
        kind=pl.Series(kinds, dtype=pl.String),
        filed_under=pl.Series([" | ".join(map(SEPARATOR.join, each)) for each in paths], dtype=pl.String),
        tags=pl.col("tags").list.concat(pl.Series(others, dtype=pl.List(pl.String))).list.unique(maintain_order=True),
    )


@lru_cache(maxsize=10_000)
def _names(path: str) -> tuple[str, ...]:
    names = (" ".join(name.split()) for name in html.unescape(path).replace("’", "'").split(">"))
    return tuple(name for name in names if name and name.casefold() not in UNFILED)


@lru_cache(maxsize=10_000)
def _merit(names: tuple[str, ...]) -> tuple[bool, bool, int]:
    return not any(map(PROMOTION.search, names)), bool(_kind(names[-1])), len(names)


def _one_spelling(paths: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Names that differ only in letter case take the most usual spelling."""
    uses = Counter(name for names in paths for name in names)
    usual = {name.casefold(): name for name in sorted(uses, key=lambda name: (uses[name], name))}
    return [tuple(usual[name.casefold()] for name in names) for names in paths]


@lru_cache(maxsize=10_000)
def _is_department(name: str) -> bool:
    words = re.findall(r"\w+", name.casefold())
    return _DEPARTMENT_WORDS.issuperset(words) or bool(PROMOTION.fullmatch(name))


def _kind_of(title: str, tags: list[str]) -> str:
    tagged = Counter(kind for tag in tags if (kind := _kind(tag)))
    return _kind(title) or max(tagged, key=tagged.__getitem__, default="")


@lru_cache(maxsize=10_000)
def _kind(text: str) -> str:
    kind = kind_named(text)
    return kind.name if kind else ""
