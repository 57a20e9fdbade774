"""The likeliest category for a product that has none, from the titles of those that have one."""

import numpy as np
import polars as pl

from apps.catalog.kinds import kind_named
from apps.catalog.shelf import Shelf, until_changed
from ml.arrays import Rows

WORD = r"[^\W\d_]{2,}"
SURE_ENOUGH = 0.3
MOST_VOTERS = 30_000  # titles, spread evenly over a larger catalog


def likeliest_nodes(shelf: Shelf, rows: Rows) -> list[int | None]:
    """Each word votes for the categories whose titles hold it, and the title's head noun for those named so."""
    asked = shelf.products[rows].select("title").with_row_index("place")
    words = asked.select("place", word=_words("title")).explode("word")
    votes = words.join(_votes(shelf, words["word"]), on="word")
    scores = np.zeros((len(rows), len(shelf.categories)))
    np.add.at(scores, (votes["place"].to_numpy(), votes["node"].to_numpy()), votes["vote"].to_numpy())
    for place, title in enumerate(asked["title"]):
        if kind := kind_named(title):
            scores[place] += _kinds(shelf) == kind.name
    catalog, filed = shelf.catalog, shelf.catalog.category >= 0
    for codes in (catalog.gender, catalog.age_group):
        held = np.bincount(catalog.category[filed] * 3 + codes[filed], minlength=3 * scores.shape[1]).reshape(-1, 3).T
        opposed = np.where(codes[rows, None] > 0, held[(3 - codes[rows]) % 3], 0)  # only the codes 1 and 2 clash
        scores *= 1 - opposed / np.maximum(held.sum(axis=0), 1)
    return [int(each.argmax()) if each.max(initial=0) >= SURE_ENOUGH else None for each in scores]


def _words(column: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase().str.extract_all(WORD).list.unique()


def _votes(shelf: Shelf, words: pl.Series) -> pl.DataFrame:
    voters = _voters(shelf).filter(pl.col("word").is_in(words.implode()))
    voters = voters.select("word", node=pl.Series(shelf.catalog.category[voters["row"].to_numpy()]))
    counts = voters.filter(pl.col("node") >= 0).group_by("word", "node").len()
    return counts.select("word", "node", vote=pl.col("len") / (pl.col("len").sum().over("word") + 1))


@until_changed("title")
def _voters(shelf: Shelf) -> pl.DataFrame:
    titles = shelf.products.select("title").with_row_index("row").gather_every(1 + len(shelf) // MOST_VOTERS)
    return titles.select("row", word=_words("title")).explode("word")


@until_changed("categories")
def _kinds(shelf: Shelf) -> np.ndarray:
    return np.array([kind.name if (kind := kind_named(name)) else "" for name in shelf.categories["name"]], str)
