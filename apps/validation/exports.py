"""A study's labels and accuracies as tables to download."""

import polars as pl

from apps.core.bulk import read_frame
from apps.recommend.engine import engine
from apps.validation.models import Study
from apps.validation.results import Results, counted_labels

LABEL_COLUMNS = {
    **dict.fromkeys(["pair_id", "pair__anchor", "pair__product"], pl.Int64),
    **dict.fromkeys(["pair__root", "validator__username", "answer", "reason", "at"], pl.String),
    "simulated": pl.Boolean,
}


def labels(study: Study) -> pl.DataFrame:
    """A row for each label that the results count, with a column for each method that says if it proposed the pair."""
    results, rows = Results.of(study), read_frame(counted_labels(study).order_by("pair", "id"), LABEL_COLUMNS)
    anchors, products = _products(rows["pair__anchor"]), _products(rows["pair__product"])
    proposed = {m.name: results.proposals.filter(pl.col("method") == m.pk)["id"].implode() for m in results.methods}
    return rows.select(
        anchor_sku=anchors["sku"],
        anchor_title=anchors["title"],
        root_category="pair__root",
        sku=products["sku"],
        title=products["title"],
        validator="validator__username",
        label="answer",
        reason="reason",
        time="at",
        simulated="simulated",
        **{name: pl.col("pair_id").is_in(ids) for name, ids in proposed.items()},
    )


def accuracy(study: Study) -> pl.DataFrame:
    """A row for each anchor and method: what the tests are made from."""
    results = Results.of(study)
    return results.by_anchor.select(
        anchor_sku=_products(results.by_anchor["anchor_id"])["sku"],
        root_category="root",
        method=pl.col("method").replace_strict({m.pk: m.name for m in results.methods}, return_dtype=pl.String),
        judged="judged",
        accuracy="accuracy",
        simulated=results.simulated,
    )


def _products(ids: pl.Series) -> pl.DataFrame:
    shelf = engine().shelf
    return shelf.products.select("sku", "title")[shelf.rows(ids)]


TABLES = {"labels": labels, "accuracy": accuracy}
