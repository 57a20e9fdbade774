"""The speed of the papers' models, on made-up inputs of the papers' sizes. Run it on an idle machine.

python -m benchmarks.paper_speed training | scoring | annoy PACK
"""

import time
import timeit
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np

from benchmarks.paper_packs import import_pack
from ml import addons
from ml.catalog import Catalog
from ml.fitting import DEVICE, Run, Schedule, tensor
from ml.nearest import TREES, approximate, as_table, nearest, share_found
from ml.rules import RuleSet
from ml.session.network import SessionNetwork
from ml.session.sampling import Examples, Spans
from ml.session.settings import PAPER, ZSF_C
from ml.session.training import Learner, SessionLesson
from ml.source import Query, Training
from ml.table import Table
from ml.tree import Tree
from ml.twins.model import COSINES, TwinModel
from ml.twins.training import NEIGHBOURS

PRODUCTS, CATEGORIES = 120_000, 1400
EXAMPLES, VIEWED, BOUGHT = 40_960, 10, 3  # the paper's sequences average 13 events
RANDOM = np.random.default_rng(0)


def made_up_rules() -> RuleSet:
    none, ones = np.zeros(PRODUCTS, int), np.ones(PRODUCTS)
    catalog = Catalog(
        RANDOM.integers(CATEGORIES, size=PRODUCTS), none - 1, none, none, none, none, ones, ones > 0, ones
    )
    return RuleSet(catalog, Tree(np.full(CATEGORIES, -1)))


def made_up_examples() -> Examples:
    """One target each. Products are drawn independently, with a popularity that falls as 1 / (rank + 10)."""
    chances, each = 1 / (np.arange(PRODUCTS) + 10), np.arange(EXAMPLES)

    def spans(length: int) -> Spans:
        return Spans(
            RANDOM.choice(PRODUCTS, EXAMPLES * length, p=chances / chances.sum()), each * length, (each + 1) * length
        )

    return Examples(spans(1).values, each, each, spans(VIEWED), spans(BOUGHT), spans(1), each % 2 == 0)


@click.group()
def main() -> None:
    pass


@main.command()
def training() -> None:
    """Examples a second, over one epoch."""
    rules, examples = made_up_rules(), made_up_examples()
    sized = replace(ZSF_C, width=PAPER.width, negatives=PAPER.negatives)
    for name, settings in (("the paper's size", sized), ("the paper's size and Adam", PAPER), ("the defaults", ZSF_C)):
        learner = Learner(SessionNetwork(tensor(rules.catalog.category), settings).to(DEVICE), settings, 10**6)
        lesson = SessionLesson(learner.network, examples, examples.select(np.arange(100)), rules, settings, RANDOM)
        record = Training(3600)
        Run(record).train(lesson, learner.optimizers, Schedule(learner.batch, epochs=1))
        click.echo(f"zsf-c at {name}: {EXAMPLES / record.epochs[0].seconds:,.0f} examples/s")


@main.command()
def scoring() -> None:
    """A million pairs of the add-on paper's 13,000 products, and one request's 200 candidates."""
    vectors = RANDOM.standard_normal((13_000, 150), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    twin = TwinModel(vectors, COSINES / 2 + 0.5, Table.of_entries(*np.zeros((3, 0), int), len(vectors)))
    session = SessionNetwork(tensor(made_up_rules().catalog.category), ZSF_C).export()
    a, b = RANDOM.integers(len(vectors), size=(2, 1_000_000))
    for name, work, times in (
        ("1M given pairs", partial(twin.score_pairs, a, b), 1),
        ("1,000 against 1,000", partial(twin.score_all, a[:1000], b[:1000]), 1),
        ("a twin, 200 candidates", partial(twin.score, Query(a[:1]), b[:200]), 1000),
        ("zsf-c, 200 candidates, full history", partial(session.score, Query(a[:1], a[1:16], a[16:21]), b[:200]), 1000),
    ):
        click.echo(f"{name}: {np.median(timeit.repeat(work, number=times)) / times * 1000:.3g} ms")


@main.command()
@click.argument("pack", type=click.Path(exists=True, file_okay=False, path_type=Path))
def annoy(pack: Path) -> None:
    """The share of the exact neighbours that Annoy finds among the add-on twin's vectors, however slow its search."""
    snapshot = import_pack(pack, encoders=False)[1]
    vectors, rules = addons.RECIPES[0].fit(snapshot, Training(20)).save()["vectors"], snapshot.rules
    encoded, began = np.flatnonzero(vectors.any(axis=1)), time.process_time()
    exact, between = nearest(vectors, vectors, rules, NEIGHBOURS), time.process_time()
    found = approximate(
        vectors, rules, encoded, encoded[rules.catalog.for_sale[encoded]], NEIGHBOURS, TREES * len(encoded)
    )
    click.echo(f"Processor time: exact {between - began:.1f} s, Annoy {time.process_time() - between:.1f} s")
    click.echo(f"Annoy found {share_found(as_table(found or [], rules), exact):.1%} of the exact neighbours")


if __name__ == "__main__":
    main()
