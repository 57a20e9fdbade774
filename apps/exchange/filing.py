"""Picks the category that says what a product is, from the paths that a platform has it under."""

import html
import re
from collections import Counter
from functools import lru_cache
from itertools import starmap

import polars as pl

from apps.catalog.kinds import SECTION_BREAK, kind_named
from apps.catalog.models import SEPARATOR

OTHER = "Other"
PROMOTION = re.compile(
    r"\b(sales?|promotions?|promos?|clearance|outlet|deals?|offers?|specials?|featured|collections?|brands|"
    r"new (in|arrivals?)|arrivals|"
    r"\w*kollektion(en)?|collezion[ei]|colecci[oó]n(es)?|collecties?|coleç(ão|ões)|soldes|saldi|rebajas|angebote|"
    r"aanbiedingen|best ?sellers?|trending|gifts? (for|guide|ideas)|shop all|all products)\b|^new$|^all$",
    re.IGNORECASE,
)
UNFILED = {"uncategorized", "uncategorised", "unkategorisiert", "non classé", "sin categorizar"}
DEPARTMENT_WORDS = """s and for men mens man menswear women womens woman womenswear ladies unisex kids children
    childrens boys girls baby accessories accessory apparel clothing clothes fashion home living outdoor outdoors gear
    goods gifts lifestyle misc miscellaneous other general merch merchandise products gentlemen gents lady
    damen herren kinder femme femmes homme hommes enfants mujer hombre donna uomo dames heren kinderen dam herr"""
_DEPARTMENT_WORDS = frozenset(DEPARTMENT_WORDS.split())


def with_categories(products: pl.DataFrame) -> pl.DataFrame:
    """From `paths`, adds `category`, `kind` and `filed_under`; the paths that were not taken become tags."""
    products = products.with_columns(_paths=pl.col("paths").list.join("\0"))
    own = products.select("_paths", "title", "brand", "tags", "color")
    filings = own.join(_filings(products), on="_paths", how="left", maintain_order="left")
    categories, vague = filings["category"], filings["vague"].arg_true()
    guesses = starmap(_one_level_down, filings[vague].select("category", "title", "brand", "tags", "color").rows())
    categories = categories.scatter(vague, pl.Series(guesses, dtype=pl.String))
    last_names = {path: path.rpartition(SEPARATOR)[2] for path in categories.unique()}
    return products.drop("_paths").with_columns(
        category=categories,
        kind=categories.replace({path: _kind(name) or name for path, name in last_names.items()}),
        filed_under=filings["filed_under"],
        tags=pl.col("tags").list.concat(filings["others"]).list.unique(maintain_order=True),
    )


def _filings(products: pl.DataFrame) -> pl.DataFrame:
    """For each distinct list of paths: the best, whether that is too vague to be a category, and the others."""
    distinct = products["_paths"].value_counts()
    paths = [[names for path in each.split("\0") if (names := _names(path))] for each in distinct["_paths"]]
    best = [max(each, key=_merit, default=()) for each in paths]
    chosen = _one_spelling(best, distinct["count"].to_list())
    above_others = {names[:depth] for names in set(chosen) for depth in range(1, len(names))}

    def is_vague(names: tuple[str, ...]) -> bool:
        return not names or _is_department(names[-1]) or (names in above_others and not _kind(names[-1]))

    others = [[names[-1] for names in each if names != taken] for each, taken in zip(paths, best, strict=True)]
    return distinct.with_columns(
        category=pl.Series(map(SEPARATOR.join, chosen), dtype=pl.String),
        vague=pl.Series(map(is_vague, chosen), dtype=pl.Boolean),
        filed_under=pl.Series([" | ".join(map(SEPARATOR.join, each)) for each in paths], dtype=pl.String),
        others=pl.Series(others, dtype=pl.List(pl.String)),
    ).drop("count")


def _one_level_down(path: str, title: str, brand: str, tags: list[str], color: str) -> str:
    first, *rest = SECTION_BREAK.split(title, maxsplit=1)
    if rest and first.casefold() == brand.casefold():  # "Pepe Jeans - Wool Scarf" names a scarf.
        title = rest[0]
    kind = _kind_of(title, [tag for tag in tags if tag.casefold() != color.casefold()])
    return path + SEPARATOR + (kind or OTHER) if path else kind


@lru_cache(maxsize=10_000)
def _names(path: str) -> tuple[str, ...]:
    names = (" ".join(name.split()) for name in html.unescape(path).replace("’", "'").split(">"))
    return tuple(name for name in names if name and name.casefold() not in UNFILED)


@lru_cache(maxsize=10_000)
def _merit(names: tuple[str, ...]) -> tuple[bool, bool, int]:
    return not any(map(PROMOTION.search, names)), bool(_kind(names[-1])), len(names)


def _one_spelling(paths: list[tuple[str, ...]], products: list[int]) -> list[tuple[str, ...]]:
    """Names that differ only in letter case take the most usual spelling."""
    uses = Counter[str]()
    for names, count in zip(paths, products, strict=True):
        for name in names:
            uses[name] += count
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
