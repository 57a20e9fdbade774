"""What ours is compared with, and how near its approximations come to the exact answer."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

from apps.recommend.engine import engine
from apps.refresh.snapshot import read_snapshot
from benchmarks.scale import als
from benchmarks.scale.bench import Bench, Figure
from benchmarks.scale.load import LONG, SHORT, Result
from benchmarks.scale.serving import RUNS, WARMING, shoppers
from ml.byte_vectors import ByteVectors
from ml.fitting import DEVICE, Run, Schedule, tensor
from ml.session.network import SessionNetwork
from ml.session.sampling import sample
from ml.session.settings import PAPER, ZSF_C
from ml.session.training import Learner, SessionLesson
from ml.snapshot import Snapshot
from ml.source import Query, Training
from ml.sources.habits import Multiplying

ALS_SECONDS = 10
EXAMPLES = 30_000
QUERIES = 500


def measure(bench: Bench) -> Iterator[Figure]:
    snapshot = read_snapshot()[1]
    als.fit(snapshot, model := bench.folder / "als.npz")
    load = shoppers(bench)
    with als.serving(model) as url:
        load.run(url, LONG, WARMING)
        for asked in (LONG, SHORT):
            result = Result.of_runs([load.run(url, asked, ALS_SECONDS) for _ in range(RUNS)])
            assert not result.failed
            yield Figure(f"Baseline ALS, {asked.name}", result.rate, "requests/s")
            yield Figure(f"Baseline ALS, {asked.name}, p99", result.p99, "ms")
    yield from _training(snapshot)
    yield from _exactness(snapshot.size)


def _training(snapshot: Snapshot) -> Iterator[Figure]:
    random, rules = np.random.default_rng(0), snapshot.rules
    examples = sample(snapshot.events, rules, ZSF_C.sampling, random)
    examples = examples.select(random.permutation(len(examples))[:EXAMPLES])
    pairs = (examples.targets.stops - examples.targets.starts).sum()
    sized = replace(ZSF_C, width=PAPER.width, negatives=PAPER.negatives)
    for name, settings in (("its default size", ZSF_C), ("the paper's size", sized)):
        for dense in (False, True):
            network = SessionNetwork(tensor(rules.catalog.category + 1), settings).to(DEVICE)
            learner = Learner(network, settings, 10**6)
            network.m.sparse = not dense
            optimizers = [torch.optim.Adam(network.parameters(), settings.rate)] if dense else learner.optimizers
            lesson = SessionLesson(network, examples, examples.select(np.arange(100)), rules, settings, random)
            record = Training(3600)
            Run(record).train(lesson, optimizers, Schedule(learner.batch, epochs=1))
            what = f"{'Baseline zsf-c with dense Adam' if dense else 'zsf-c'}, at {name}"
            yield Figure(what, pairs / record.epochs[0].seconds, "pairs/s")


class _Floats(ByteVectors):
    """Takes the dot products from the sources' own vectors."""

    tables: list[np.ndarray]

    def write(self, wishes, candidates, columns, out) -> None:
        for table, wish, column in zip(self.tables, wishes, columns, strict=True):
            out[:, column] = table[candidates] @ wish


def _exactness(size: int) -> Iterator[Figure]:
    ours, random = engine().answers, np.random.default_rng(0)
    blend = ours.recommender.blend
    floats = _Floats(**vars(blend.pool.packed))
    _Floats.tables = [source.vectors for source in blend.pool.sources.values() if isinstance(source, Multiplying)]
    recommender = replace(ours.recommender, blend=replace(blend, pool=replace(blend.pool, packed=floats)))
    exact = replace(ours, recommender=recommender, rankings=None)
    for asked in (LONG, SHORT):
        queries = [
            Query(*(random.integers(size, size=n) for n in (1, asked.viewed, asked.bought))) for _ in range(QUERIES)
        ]
        shares = [np.isin(exact.rows(query, asked.limit), ours.rows(query, asked.limit)).mean() for query in queries]
        yield Figure(f"Share of the exact answer, {asked.name}", 100 * np.mean(shares), "%", 98)
