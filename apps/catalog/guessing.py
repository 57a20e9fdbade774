"""The likeliest category for a product that has none, from the titles of those that have one."""

import numpy as np
import polars as pl

from apps.catalog.kinds import kind_named
from apps.catalog.shelf import Shelf, until_changed
from ml.arrays import Rows

WORD = r"[^\W\d_]{2,}"
SURE_ENOUGH = 0.3
MOST_VOTERS = 25_000  # titles, which are read again after each product that is filed


def likeliest_nodes(shelf: Shelf, rows: Rows) -> list[int | None]:
    """Each word votes for the categories whose titles hold it, and the title's head noun for those named so."""
    asked = shelf.products[rows].select("title").with_row_index("place")
    votes = asked.select("place", word=_words("title")).explode("word").join(_votes(shelf), on="word")
    scores = np.zeros((len(rows), len(shelf.categories)))
    np.add.at(scores, (votes["place"].to_numpy(), votes["node"].to_numpy()), votes["vote"].to_numpy())
    for place, title in enumerate(asked["title"]):
        if kind := kind_named(title):
            scores[place] += _kinds(shelf) == kind.name
    catalog, filed = shelf.catalog, shelf.catalog.category >= 0
    for codes in (catalog.gender, catalog.age_group):
        held = np.zeros((3, len(shelf.categories)))
        np.add.at(held, (codes[filed], catalog.category[filed]), 1)
        opposed = np.where(codes[rows, None] > 0, held[(3 - codes[rows]) % 3], 0)  # only the codes 1 and 2 clash
        scores *= 1 - opposed / np.maximum(held.sum(axis=0), 1)
    return [int(each.argmax()) if each.max(initial=0) >= SURE_ENOUGH else None for each in scores]


def _words(column: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase().str.extract_all(WORD).list.unique()


@until_changed("title", "category_id", "categories")
def _votes(shelf: Shelf) -> pl.DataFrame:
    titles = shelf.products.select("title", node=pl.Series(shelf.catalog.category)).filter(pl.col("node") >= 0)
    voters = titles.gather_every(1 + len(titles) // MOST_VOTERS)
    counts = voters.select("node", word=_words("title")).explode("word").group_by("word", "node").len()
    return counts.select("word", "node", vote=pl.col("len") / (pl.col("len").sum().over("word") + 1))


@until_changed("categories")
def _kinds(shelf: Shelf) -> np.ndarray:
    return np.array([kind.name if (kind := kind_named(name)) else "" for name in shelf.categories["name"]], str)
