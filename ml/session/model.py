"""A trained `stamp` or `zsf-c` as it is served: network.py's forward pass for one query, in numpy."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ml.arrays import Arrays, Floats, Rows
from ml.kernels.vectors import visit
from ml.sieve import Sieve
from ml.source import VIEWS, Query
from ml.sources.habits import Multiplying

PURCHASES = 5  # of a history, the newest


@dataclass(frozen=True, eq=False)
class SessionModel(Multiplying):
    """Each event type's factor (1 + t) is folded into the weights that follow it, so one table serves all."""

    vectors: Floats  # x, of equation 3
    item_gate: Floats  # the attention's W1, halved: sigmoid(z) = (1 + tanh(z / 2)) / 2
    context_gate: Floats  # its W2 over its W3, halved
    gate_bias: Floats
    attention: Floats  # its w0, halved
    layers: Floats  # Ws, Wt and, in zsf-c, Wo
    biases: Floats

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(**{field.name: np.asarray(arrays[field.name]) for field in fields(SessionModel)})

    def save(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(SessionModel)}

    def propose(self, query: Query, count: int, sieve: Sieve) -> Rows:
        return self.search(query, count, sieve)

    def wish(self, query: Query) -> Floats:
        """The vector that candidates are multiplied by. A cart's anchor is the mean of its products."""
        seen, inputs = visit(self.vectors, query.viewed[-VIEWS:], query.anchors, query.bought[-PURCHASES:])
        gates = np.tanh(seen @ self.item_gate + (inputs[:2].ravel() @ self.context_gate + self.gate_bias))
        inputs[0] = ((gates + 1) @ self.attention) @ seen
        h = np.tanh((inputs[: len(self.layers), None] @ self.layers)[:, 0] + self.biases)
        return h[0] + h[1] + h[2] if len(h) == 3 else h[0] * h[1]  # equation 2, or 1
