"""Trains the ranker with a softmax over each list, and the pair judge as a calibrated classifier."""

import operator
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.arrays import Floats, Mask, Rows
from ml.blend.examples import Lists, Pairs
from ml.blend.network import Network
from ml.fitting import DEVICE, Run, Schedule, array, tensor
from ml.holdout import held_out
from ml.source import Training

UNITS = 48
CHECKED = 0.12
RATE = 0.008
DECAY = 0.05
PAIR_DECAY = 1.0
BATCH = 64
EPOCHS = 10
PATIENCE = 5
AVERAGED_STEPS = 200
LABEL_WEIGHT = 2.0


class _Net(nn.Module):
    """`Network` on standardised inputs."""

    def __init__(self, sample: Floats, fixed_weights: Floats, units: int) -> None:
        super().__init__()
        sample = sample.astype(np.float32)
        spread = sample.std(axis=0)
        self.mean = tensor(sample.mean(axis=0))
        # An input that never varied in training must not act later.
        self.gain = tensor(np.where(spread > 1e-4, 1 / np.maximum(spread, 0.05), 0))
        self.fixed = tensor(fixed_weights)
        self.direct, self.hidden = nn.Linear(len(spread), 1), nn.Linear(len(spread), units)
        self.out = nn.Linear(units, 1, bias=False)
        nn.init.zeros_(self.direct.weight)
        nn.init.zeros_(self.out.weight)
        self.label_bar = nn.Parameter(torch.tensor(-4.0))
        self.to(DEVICE)

    def folded(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The weights as they act on plain inputs."""
        direct, hidden = self.direct.weight[0] * self.gain, self.hidden.weight * self.gain
        return (
            direct + self.fixed,
            self.direct.bias[0] - direct @ self.mean,
            hidden,
            self.hidden.bias - hidden @ self.mean,
        )

    def forward(self, inputs: Tensor) -> Tensor:
        direct, offset, hidden, bias = self.folded()
        return inputs @ direct + offset + self.out(functional.linear(inputs, hidden, bias).relu()).squeeze(-1)

    def served(self) -> Network:
        direct, offset, hidden, bias = map(array, self.folded())
        return Network(direct, hidden, bias, array(self.out.weight[0]), offset)


@dataclass
class _Lesson:
    learner: _Net
    averaged: _Net  # of the learner's recent weights. It is checked and served, as it owes less to the last batches.
    data: Lists | Pairs
    taught: Rows
    checked: Rows
    steps: int = 0

    @cached_property
    def network(self) -> nn.Module:
        return nn.ModuleList([self.learner, self.averaged])

    def __len__(self) -> int:
        return len(self.taught)

    def loss(self, batch: Rows) -> Tensor:
        return self._loss(self.learner, self.taught[batch])

    @torch.no_grad()
    def average(self) -> None:
        """A short run is averaged over about its last quarter."""
        share, self.steps = max(1 / AVERAGED_STEPS, 4 / (self.steps + 4)), self.steps + 1
        for mean, now in zip(self.averaged.parameters(), self.learner.parameters(), strict=True):
            mean.lerp_(now, share)

    def validation_loss(self) -> float:
        parts = np.array_split(self.checked, len(self.checked) // 1000 + 1)
        return float(np.mean([self._loss(self.averaged, part).item() for part in parts]))

    def _loss(self, network: _Net, rows: Rows) -> Tensor:
        scores = network(torch.from_numpy(self.data.inputs[rows]).to(DEVICE).float())
        if isinstance(self.data, Pairs):
            return _pair_loss(scores, tensor(self.data.true[rows]), float(self.data.true.mean()))
        return _list_loss(scores, self.data, rows, network.label_bar)


def _pair_loss(scores: Tensor, true: Tensor, share: float) -> Tensor:
    """Weighted as if half of all pairs were true."""
    return functional.binary_cross_entropy_with_logits(scores, true, true / (2 * share) + (1 - true) / (2 - 2 * share))


def _list_loss(scores: Tensor, lists: Lists, rows: Rows, label_bar: Tensor) -> Tensor:
    gains, labelled, weight = tensor(lists.gains[rows]), tensor(lists.labelled[rows]), tensor(lists.weight[rows])
    log_shares = scores - (scores + tensor(lists.stands_for[rows])).logsumexp(1, keepdim=True)
    wanted = gains.clamp(min=0)
    listwise = -(log_shares * wanted).sum(1) / wanted.sum(1).clamp(min=1)
    # A label says on which side of a bar one candidate belongs, and nothing of the others.
    pointwise = (functional.softplus(-gains.sign() * (log_shares - label_bar)) * (gains != 0)).sum(1)
    return (torch.where(labelled, LABEL_WEIGHT * pointwise, listwise) * weight).sum() / weight.sum()


def learn(
    data: Lists | Pairs,
    fixed_weights: Floats,
    ignoring: Sequence[Mask],
    training: Training,
    networks: int = 1,
    halved: bool = False,
) -> list[tuple[Network, Training]]:
    """For each set of inputs to ignore, the mean of some networks that learn a correction to the fixed weights.

    With `halved` there are twice as many of half the size, which cost the same to serve and err less.
    """
    networks, units = (2 * networks, UNITS // 2) if halved else (networks, UNITS)
    shares = np.zeros((len(ignoring), networks))

    def progress(place: tuple[int, ...], share: float) -> None:
        shares[place] = share
        training.progress(shares.mean())

    terms = {
        at: replace(training, seed=at[1], progress=partial(progress, at), epochs=[]) for at in np.ndindex(shares.shape)
    }
    prepared = [_prepared(data, fixed_weights, ignoring[at[0]], units, Run(own)) for at, own in terms.items()]
    # The steps are so small that the threads of one network would spend their time waiting for each other.
    threads = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            made = pool.map(operator.call, prepared)
            return [(Network.mean([*islice(made, networks)]), terms[number, 0]) for number in range(len(ignoring))]
    finally:
        torch.set_num_threads(threads)


def _prepared(data: Lists | Pairs, fixed_weights: Floats, ignored: Mask, units: int, run: Run) -> Callable[[], Network]:
    """Draws on torch's one generator now, so that the training can run beside others and still repeat exactly."""
    checked = held_out(data.group, CHECKED, salt=2 + run.training.seed)
    sample = data.inputs[:: len(data.inputs) // 2000 + 1].reshape(-1, len(fixed_weights))
    network = _Net(sample[sample.any(axis=1)] * ~ignored, fixed_weights, units)
    lesson = _Lesson(network, deepcopy(network), data, np.flatnonzero(~checked), np.flatnonzero(checked))
    batch, decay = (512, PAIR_DECAY) if isinstance(data, Pairs) else (BATCH, DECAY)
    weights = [{"params": [network.label_bar], "lr": 0.05, "weight_decay": 0.0}]
    weights.append({"params": [part for part in network.parameters() if part is not network.label_bar]})
    optimizer = torch.optim.AdamW(weights, lr=RATE, weight_decay=decay, fused=True)
    optimizer.register_step_post_hook(lambda *_: lesson.average())

    def train() -> Network:
        run.train(lesson, [optimizer], Schedule(batch=batch, epochs=EPOCHS, patience=PATIENCE, check_every=200 * batch))
        return lesson.averaged.served()

    return train
