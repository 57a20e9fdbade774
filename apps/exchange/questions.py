"""Answers a file of queries or of pairs, as the API would answer each row."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from apps.activity.history import NO_HISTORY, histories
from apps.catalog.shelf import UnknownProduct
from apps.core.errors import Refused
from apps.exchange.files import tables_in
from apps.exchange.report import ROW
from apps.exchange.tables import Table
from apps.recommend.complements import pair_scores, query_for
from apps.recommend.engine import Engine
from ml.arrays import Rows
from ml.parallel import across_cores

HISTORY = ("shopper", "viewed", "bought")


def read_questions(path: Path, needs: Sequence[str]) -> Table:
    tables = tables_in(path, lambda keys: len({*needs, *HISTORY}.intersection(keys)))
    for column in needs:
        if not tables or column not in tables[0]:
            raise Refused(f"{path.name}: the column “{column}” is missing.")
    return tables[0]


def recommendations(engine: Engine, table: Table, *, strategy: str, limit: int) -> pl.DataFrame:
    """`sku` is one product, or a cart with ";" between its products."""
    asked = table.cells.select(ROW, "query", "sku", *(table.first_of(name).alias(name) for name in HISTORY)).rows()
    stored = histories(shopper for _, _, _, shopper, _, _ in asked if shopper)
    queries = []
    for row, _, sku, shopper, viewed, bought in asked:
        history = {"viewed": _skus(engine, viewed), "bought": _skus(engine, bought)}
        try:
            queries.append(query_for(engine, _skus(engine, sku), **history, stored=stored.get(shopper, NO_HISTORY)))
        except UnknownProduct as unknown:
            raise Refused(f"{table.name}, row {row}: {unknown}") from unknown

    answers = engine.answers
    lists = across_cores(lambda query: [item[:2] for item in answers.complements(query, limit, strategy)], queries)
    found = [
        (one[1], rank, *item) for one, items in zip(asked, lists, strict=True) for rank, item in enumerate(items, 1)
    ]
    schema = pl.Schema({"query": pl.String, "rank": pl.Int64, "sku": pl.Int64, "score": pl.Float64})
    frame = pl.DataFrame(found, schema, orient="row")
    return frame.with_columns(engine.shelf.products["sku"].gather(frame["sku"]))


def scores(engine: Engine, table: Table, *, strategy: str) -> pl.DataFrame:
    anchors, others = (_rows(engine, table, column) for column in ("sku", "other_sku"))
    chances = pl.Series(pair_scores(engine, anchors, others, strategy=strategy), dtype=pl.Float64)
    return table.cells.select("sku", "other_sku", score=chances.round(6))


def _skus(engine: Engine, cell: str) -> list[str]:
    return [cell] if cell in engine.shelf.rows_by_sku else [sku.strip() for sku in cell.split(";")]


def _rows(engine: Engine, table: Table, column: str) -> Rows:
    rows = np.empty(len(table.cells), np.intp)
    for place, sku in enumerate(table.cells[column].to_list()):
        try:
            rows[place] = engine.shelf.find(sku)
        except UnknownProduct as unknown:
            raise Refused(f"{table.name}, row {table.cells[ROW][place]}: {unknown}") from unknown
    return rows
