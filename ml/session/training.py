"""Section 5.3: training the session models."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from ml.arrays import Floats, Rows
from ml.fitting import DEVICE, RowAdagrad, Run, Schedule, dropout, tensor
from ml.holdout import held_out
from ml.rules import RuleSet
from ml.session.model import SessionModel
from ml.session.network import History, SessionNetwork, sampled_softmax
from ml.session.sampling import Examples, sample
from ml.session.settings import Settings
from ml.snapshot import DAY, Snapshot
from ml.source import Training, Unsupported

LEAST_EXAMPLES = 200
VALIDATION_SHARE, MOST_VALIDATION = 0.05, 4000
STRANGERS = 0.1  # of examples lose their purchases, since many requests come without any
FEATURE_SPREAD = 0.15
FAINT = 0.05  # of one example's gradient: a product met only as a negative keeps most of its features
EXPORT_SECONDS = 8e-6  # a product


def fit(snapshot: Snapshot, training: Training, settings: Settings) -> "FittedSession":
    run = Run(training)
    examples = _examples(snapshot, run, settings)
    category = np.unique(snapshot.catalog.category, return_inverse=True)[1]
    network = SessionNetwork(tensor(category), settings).to(DEVICE)
    features = starting_features(snapshot)
    if settings.pictures and features is not None:
        _start_from(features, network.m.weight.data)
    learner = Learner(network, settings, len(examples))
    return learner.learn(examples, snapshot.rules, run, settings.epochs, training.exact_epochs)


def starting_features(snapshot: Snapshot) -> Floats | None:
    """Picture features, else text features: whichever more of the products have."""
    offered = [v for v in (snapshot.content.picture_vectors, snapshot.content.text_vectors) if v is not None]
    return next((vectors for vectors in offered if vectors.any(axis=1).mean() >= 0.5), None)


def _start_from(features: Floats, base: Tensor) -> None:
    """Section 5.2.3. The features' main axes fill the base vectors; products without any stay random."""
    known = np.flatnonzero(features.any(axis=1))
    centred = tensor(features[known] - features[known].mean(axis=0, dtype=np.float32))
    some = centred[:: len(centred) // 10_000 + 1]
    projected = centred @ torch.linalg.eigh(some.T @ some).eigenvectors[:, -base.shape[1] :]
    base[tensor(known), : projected.shape[1]] = projected * FEATURE_SPREAD / (projected.std() + 1e-9)


def _examples(snapshot: Snapshot, run: Run, settings: Settings) -> Examples:
    if not len(snapshot.events):
        raise Unsupported("It learns from views or orders, and the shop has none yet.")
    examples = sample(snapshot.events, snapshot.rules, settings.sampling, run.random)
    if len(examples) < LEAST_EXAMPLES:
        raise Unsupported(
            f"It needs {LEAST_EXAMPLES} views or purchases that led to a complementary product, "
            f"and the shop has {len(examples)}."
        )
    run.training.learned_from = (
        f"{len(examples):,} views or purchases that led to {len(examples.targets.values):,} products"
    )
    return examples


def split(examples: Examples, learned_until: int) -> tuple[Examples, Examples]:
    """Training and validation examples. A shopper's day stays on one side, as its examples repeat each other."""
    fresh = examples.time > learned_until
    fresh = fresh if fresh.sum() >= LEAST_EXAMPLES else np.ones_like(fresh)
    days = examples.shopper.astype(np.int64) << 20 | examples.time // DAY
    aside = fresh.copy()
    aside[fresh] = held_out(days[fresh], min(VALIDATION_SHARE, MOST_VALIDATION / fresh.sum()))
    if aside.all():
        raise Unsupported("It needs the views or orders of more than one shopper's visit.")
    return examples.select(np.flatnonzero(~aside)), examples.select(np.flatnonzero(aside))


class Learner:
    """A network with its optimisers, kept after a fit so that it can go on."""

    def __init__(self, network: SessionNetwork, settings: Settings, examples: int) -> None:
        self.network, self.settings = network, settings
        # A small shop takes smaller batches, so that an epoch has enough steps.
        self.batch = batch = int(np.clip(examples // 40, 32, settings.batch))
        self.newest = -1
        base = [network.m.weight]
        rest = [weight for weight in network.parameters() if weight is not base[0]]
        self.optimizers = [
            RowAdagrad(base, settings.row_rate, FAINT / batch)
            if settings.row_rate
            else torch.optim.SparseAdam(base, settings.rate),
            torch.optim.Adam(rest, settings.rate, fused=True),
        ]

    def learn(self, examples: Examples, rules: RuleSet, run: Run, epochs: float, exactly: int = 0) -> "FittedSession":
        settings = self.settings
        lesson = SessionLesson(self.network, *split(examples, self.newest), rules, settings, run.random)
        # A small catalog is soon learned. In a long log, a few examples move the validation loss less than its noise.
        check_every = max(len(lesson) // 4, min(30 * len(rules.catalog), 100_000))
        schedule = Schedule(self.batch, epochs, check_every=check_every, anneal=settings.anneal)
        if exactly:
            schedule = replace(schedule, epochs=exactly, patience=2**31, check_every=len(lesson))
        run.train(lesson, self.optimizers, schedule, reserve=EXPORT_SECONDS * len(rules.catalog))
        self.newest = int(examples.time.max())
        return FittedSession(**self.network.export().save(), learner=self)


@dataclass(frozen=True, eq=False)
class FittedSession(SessionModel):
    learner: Learner | None = None

    def resume(self, snapshot: Snapshot, training: Training) -> SessionModel:
        """Learn the examples that are new, mixed with as many old ones, so that those are not forgotten."""
        assert self.learner is not None
        run, learner = Run(training), self.learner
        examples = _examples(snapshot, run, learner.settings)
        new = examples.time > learner.newest
        replayed = run.random.random(len(examples)) < max(new.sum(), LEAST_EXAMPLES) / len(examples)
        return learner.learn(examples.select(np.flatnonzero(new | replayed)), snapshot.rules, run, epochs=2)


class SessionLesson:
    def __init__(
        self,
        network: SessionNetwork,
        examples: Examples,
        validation: Examples,
        rules: RuleSet,
        settings: Settings,
        random: np.random.Generator,
    ) -> None:
        self.network, self.settings, self.random = network, settings, random
        self.examples, self.validation = examples, validation
        counts = np.bincount(examples.targets.values, minlength=len(rules.catalog))
        chances = (counts + 1.0) ** settings.negative_power
        self.chances = chances / chances.sum()
        self.thresholds = self.chances.cumsum()
        kinds, self.kind = np.unique(rules.kind, return_inverse=True)
        self.shown = np.stack([rules.kind_blocks(kind)[kinds] == 0 for kind in kinds.tolist()])
        self.validation_negatives = self._negatives(4 * settings.negatives)

    def __len__(self) -> int:
        return len(self.examples)

    def loss(self, batch: Rows) -> Tensor:
        examples = self.examples.select(batch)
        bought = examples.bought
        stops = np.where(self.random.random(len(batch)) < STRANGERS, bought.starts, bought.stops)
        examples = replace(examples, bought=replace(bought, stops=stops))
        return self._loss(examples, *self._negatives(self.settings.negatives))

    def validation_loss(self) -> float:
        parts = np.array_split(np.arange(len(self.validation)), len(self.validation) // 1024 + 1)
        return float(np.mean([self._loss(self.validation.select(p), *self.validation_negatives).item() for p in parts]))

    def _negatives(self, count: int) -> tuple[Rows, Floats]:
        """Products drawn at random, and how many of the catalog each stands for."""
        size = len(self.chances)
        if size <= count:
            return np.arange(size), np.ones(size, np.float32)
        spots = (np.arange(count) + self.random.random(count)) / count
        drawn = np.searchsorted(self.thresholds, spots).clip(max=size - 1)
        return drawn, (1 / (count * self.chances[drawn])).astype(np.float32)

    def _loss(self, examples: Examples, negatives: Rows, stands_for: Floats) -> Tensor:
        viewer, views = examples.viewed.positions()
        buyer, purchases = examples.bought.positions()
        wanter, targets = examples.targets.positions()
        if not self.settings.orders:
            buyer, purchases = buyer[:0], purchases[:0]
        seen, bought, wanted, rivals = self._vectors(
            np.concatenate([examples.anchor, examples.viewed.values[views]]),
            examples.bought.values[purchases],
            examples.targets.values[targets],
            negatives,
        )
        viewer = np.concatenate([np.arange(len(examples)), viewer])
        wishes = self.network(seen[: len(examples)], History(seen, tensor(viewer)), History(bought, tensor(buyer)))
        # The rules remove what cannot be shown, so the network need not spend itself on scoring that low.
        if not self.settings.sampling.next_click:
            stands_for = self.shown.take(self.kind[examples.anchor], 0).take(self.kind[negatives], 1) * stands_for
        losses = sampled_softmax(wishes, History(wanted, tensor(wanter)), rivals, tensor(stands_for))
        if not self.network.training:
            # A network grows sure of itself while its lists still improve. Uncapped, the targets that
            # nothing could foresee would end training early.
            losses = losses.clamp(max=np.log(len(self.chances)))
        weights = tensor(np.where(examples.ordered[targets], self.settings.ordered_weight, 1.0))
        return (losses * weights).sum() / weights.sum()

    def _vectors(self, *lists: Rows) -> tuple[Tensor, ...]:
        """The vectors of each list of products. A product is fused once, however often the batch holds it."""
        distinct, places = np.unique(np.concatenate(lists), return_inverse=True)
        vectors = self.network.vectors(tensor(distinct))
        if self.network.training:
            vectors = dropout(vectors, self.settings.dropout, self.random)
        return vectors.index_select(0, tensor(places)).split([len(products) for products in lists])
