"""Training a twin on pairs, then encoding the catalog with it, all within the budget."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn import functional as F

from ml import fitting
from ml.arrays import Floats, Mask, Rows
from ml.fitting import DEVICE, RowAdagrad, Run, Schedule, array, tensor
from ml.holdout import held_out
from ml.nearest import listed_if_quick, seconds_to_list
from ml.snapshot import Snapshot
from ml.source import Training, Unsupported
from ml.spilling import spilled
from ml.table import Table
from ml.twins.layers import Twin
from ml.twins.model import COSINES, TwinModel
from ml.twins.pairs import Acquaintance, Material, Pairs, with_negatives
from ml.twins.settings import Pace

LEAST_PAIRS, LEAST_GROUPS = 50, 15
VALIDATION_SHARE, MOST_VALIDATION = 0.1, 1500
RIVAL_SHARE = 0.25  # of the negatives' weight
NEIGHBOURS = 60
PRODUCTS_A_BATCH = 256


def split(pairs: Pairs) -> tuple[Pairs, Pairs]:
    """Training and validation pairs, with no group on both sides."""
    groups = len(np.unique(pairs.group))
    if len(pairs) < LEAST_PAIRS or groups < LEAST_GROUPS:
        raise Unsupported(
            f"It needs {LEAST_PAIRS} linked pairs across {LEAST_GROUPS} add-ons or collections, "
            f"and the shop has {len(pairs):,} across {groups:,}."
        )
    aside = held_out(pairs.group, min(VALIDATION_SHARE, MOST_VALIDATION / len(pairs)), least=4)
    return pairs.select(~aside), pairs.select(aside)


def optimizers_for(network: nn.Module, table: nn.Embedding, pace: Pace) -> list[torch.optim.Optimizer]:
    rest = [weight for weight in network.parameters() if weight is not table.weight]
    dense = torch.optim.RMSprop(rest, pace.rate, alpha=0.9) if pace.rmsprop else torch.optim.Adam(rest, pace.rate)
    return [RowAdagrad([table.weight], pace.word_rate), dense]


class Learner:
    """A twin with its optimisers, kept after a fit so that it can go on."""

    def __init__(self, twin: Twin, pace: Pace, gather: Callable[[Snapshot, np.random.Generator], Material]) -> None:
        self.twin, self.pace, self.gather = twin.to(DEVICE), pace, gather
        self.optimizers = optimizers_for(twin, twin.table.table, pace)
        texts = np.hstack(twin.words.fields)
        _, firsts, self.text = np.unique(texts.view(f"V{texts[0].nbytes}")[:, 0], True, True)
        self.lengths = np.count_nonzero(texts, axis=1)
        self.distinct = firsts

    def learn(
        self, snapshot: Snapshot, material: Material, run: Run, epochs: float, spare: float = 0.0
    ) -> "FittedTwin":
        """`spare` seconds of the budget are left for the caller."""
        pace = self.pace
        run.training.learned_from = material.learned_from
        lesson = TwinLesson(self, material, Acquaintance.of(snapshot), run.random)
        schedule = Schedule(pace.batch, epochs, pace.patience, check_every=10_000, anneal=pace.anneal)
        run.train(lesson, self.optimizers, schedule, spare + self._seconds_to_finish(listing=not run.training.interim))
        vectors = spilled(self.encode(self.distinct)[self.text])
        slope, bias = lesson.calibration()
        chances = expit(slope * array(self.twin.head(tensor(COSINES))) + bias).astype(np.float32)
        neighbours = (
            Table.empty(len(vectors)) if run.training.interim else listed_if_quick(vectors, snapshot.rules, NEIGHBOURS)
        )
        return FittedTwin(vectors, chances, neighbours, self)

    @torch.no_grad()
    def encode(self, products: Rows) -> Floats:
        """Texts of one length go together, so that little padding is read."""
        self.twin.eval()
        order = np.argsort(self.lengths[products], kind="stable")
        parts = np.array_split(products[order], len(products) // PRODUCTS_A_BATCH + 1)
        vectors = np.concatenate([array(self.twin(part)) for part in parts])[np.argsort(order)]
        return vectors * (self.lengths[products] > 0)[:, None]

    def _seconds_to_finish(self, *, listing: bool) -> float:
        some = self.distinct[:: len(self.distinct) // 1000 + 1]
        start = fitting.clock()
        width = self.encode(some).shape[1]
        return (fitting.clock() - start) * len(self.distinct) / len(some) + listing * seconds_to_list(
            len(self.text), width
        )


@dataclass(frozen=True, eq=False)
class FittedTwin(TwinModel):
    learner: Learner | None = None

    def resume(self, snapshot: Snapshot, training: Training, spare: float = 0.0) -> "FittedTwin":
        assert self.learner is not None
        run = Run(training)
        return self.learner.learn(snapshot, self.learner.gather(snapshot, run.random), run, 3, spare)


class TwinLesson:
    """Cross-entropy over true and false pairs of equal weight.

    A batch's false pairs are its own anchors and add-ons, mismatched. They cost no further encoding, and each
    product weighs as much among the false pairs as among the true ones.
    """

    def __init__(self, learner: Learner, material: Material, known: Acquaintance, random: np.random.Generator) -> None:
        self.learner, self.network, self.known, self.random = learner, learner.twin, known, random
        self.pairs, aside = split(material.pairs)
        self.rivals = material.rivals
        aside = aside.select(random.permutation(len(aside))[: 2 * MOST_VALIDATION])
        self.validation = with_negatives(aside + aside + aside, known, random)
        if self.validation.positive.all():
            raise Unsupported("Nearly every product is linked to every other, so there is nothing to tell apart.")

    def __len__(self) -> int:
        return len(self.pairs)

    def loss(self, batch: Rows) -> Tensor:
        pairs = self.pairs.select(batch)
        rivals = self.rivals.select(self.random.choice(len(self.rivals), min(len(self.rivals), len(batch) // 4)))
        lists = (pairs.anchor, pairs.other, rivals.anchor, rivals.other)
        distinct, places = np.unique(np.concatenate(lists), return_inverse=True)
        anchors, others, left, right = self.network(distinct)[tensor(places)].split([len(rows) for rows in lists])
        logits = self.network.head(anchors @ others.T)
        false = tensor(self._mismatched(pairs))
        false_loss = (F.softplus(logits) * false).sum() / false.sum().clamp(min=1)
        if len(rivals):
            false_loss = false_loss.lerp(F.softplus(self.network.head((left * right).sum(1))).mean(), RIVAL_SHARE)
        return (F.softplus(-logits.diagonal()).mean() + false_loss) / 2

    def _mismatched(self, pairs: Pairs) -> Mask:
        place = np.arange(len(pairs))
        near = (place - place[:, None]) % len(pairs) <= self.learner.pace.negatives
        return near & self.known.all_strangers(pairs.anchor, pairs.other)

    def validation_loss(self) -> float:
        """After calibration, since a twin grows too sure of itself well before its order stops improving."""
        return calibrate(self._validation_logits(), self.validation.positive)[2]

    def calibration(self) -> tuple[float, float]:
        return calibrate(self._validation_logits(), self.validation.positive)[:2]

    def _validation_logits(self) -> Floats:
        distinct, places = np.unique([self.validation.anchor, self.validation.other], return_inverse=True)
        anchors, others = self.learner.encode(distinct)[places]
        return array(self.network.head(tensor(np.vecdot(anchors, others))))


def calibrate(logits: Floats, true: Mask) -> tuple[float, float, float]:
    """The rising line that turns logits into chances, were half of all pairs true, and its cross-entropy."""
    mean, spread = logits.mean(), logits.std() + 1e-6
    line = LogisticRegression(class_weight="balanced").fit((logits[:, None] - mean) / spread, true)
    slope = max(float(line.coef_[0, 0]), 0.05) / spread
    bias = float(line.intercept_[0]) - slope * mean
    fitted = slope * logits + bias
    return slope, bias, float(np.logaddexp(0, -fitted[true]).mean() + np.logaddexp(0, fitted[~true]).mean()) / 2
