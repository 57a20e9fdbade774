"""The ranker's arithmetic, as it is served."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from numba import types

from ml.arrays import Arrays, Floats, Rows
from ml.compiling import GRID, NUMBER, ROWS, VALUES, compiled, read

_LOG_2, _SERIES = np.float32(math.log(2)), tuple(np.float32(2 / n) for n in (1, 3, 5, 7))


def inputs(raw: Floats, scale: Floats, sources: int, compared: int = 0) -> Floats:
    """Every feature on a log scale, and then each source's score from its worst, 0, to its best, 1.

    With `compared`, worst and best are those of only so many of the first candidates.
    """
    return _inputs(raw, scale, sources, compared or len(raw))


@compiled(read(types.float32, 2), VALUES, NUMBER, NUMBER, dense=True)
def _inputs(raw: Floats, scale: Floats, sources: int, compared: int) -> Floats:
    count, features = raw.shape
    if len(scale) != features:
        raise ValueError
    made = np.empty((count, features + sources), np.float32)
    worst, best = np.full(sources, np.inf, np.float32), np.full(sources, -np.inf, np.float32)
    for place in range(min(compared, count)):
        for at in range(sources):
            worst[at], best[at] = min(worst[at], raw[place, at]), max(best[at], raw[place, at])
    for at in range(sources):
        best[at] = 1 / (best[at] - worst[at] + 1e-12)
    one = np.float32(1)
    for place in range(count):
        for at in range(features):
            # The library's log takes one number at a time. With x = 2ⁿ(1 + s)/(1 − s), a short series in s does.
            bits = np.float32(abs(raw[place, at]) * scale[at] + one).view(np.int32)
            fraction = np.int32(bits & 0x7FFFFF | 0x3F800000).view(np.float32)
            s = (fraction - one) / (fraction + one)
            series = s * (_SERIES[0] + s * s * (_SERIES[1] + s * s * (_SERIES[2] + s * s * _SERIES[3])))
            log = np.float32(np.int32((bits >> 23) - 127)) * _LOG_2 + series
            made[place, at] = math.copysign(log, raw[place, at])
        for at in range(np.uint64(sources)):
            made[place, np.uint64(features) + at] = min(
                max((raw[place, at] - worst[at]) * best[at], np.float32(0)), one
            )
    return made


@dataclass(frozen=True)
class Network:
    """A weighted sum of the inputs, plus one hidden layer. With no hidden units it is the fixed weights."""

    direct: Floats
    hidden: Floats  # units × inputs
    bias: Floats
    out: Floats
    offset: Floats

    @classmethod
    def linear(cls, weights: Floats, offset: float = 0) -> Self:
        none = np.empty(0, np.float32)
        return cls(weights.astype(np.float32), none.reshape(0, len(weights)), none, none, np.array(offset, np.float32))

    @classmethod
    def mean(cls, networks: Sequence["Network"]) -> Self:
        """One network whose score is the mean of theirs."""
        direct, hidden, bias, out, offset = zip(*(one.save().values() for one in networks), strict=True)
        joined = np.concatenate(hidden), np.concatenate(bias), np.concatenate(out) / np.float32(len(networks))
        return cls(np.mean(direct, axis=0), *joined, np.asarray(np.mean(offset)))

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(**{field.name: arrays[field.name] for field in fields(cls)})

    def save(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __call__(self, inputs: Floats) -> Floats:
        """`inputs` has a row a candidate."""
        return self.scores(self.sums(inputs))

    def sums(self, inputs: Floats) -> Floats:
        """For each candidate, what reaches each hidden unit, and last the direct sum."""
        return inputs @ self._weights

    def scores(self, sums: Floats) -> Floats:
        return _scores(sums, self.bias, self.out, float(self.offset))

    def moves(self, inputs: Floats, sums: Floats, shown: Rows, compared: int = 0) -> Floats:
        """How far each input lifts some candidates above the usual one: its slope where they stand, times its lead."""
        slopes = _pulls(sums, shown, self.bias, self.out) @ self._by_unit
        _times_lead(slopes, inputs, shown, compared or len(inputs))
        return slopes

    @cached_property
    def _by_unit(self) -> Floats:
        return np.vstack([self.hidden, self.direct])

    @cached_property
    def _weights(self) -> Floats:
        return np.ascontiguousarray(self._by_unit.T)


@compiled(read(types.float32, 2), VALUES, VALUES, types.float32, dense=True)
def _scores(sums: Floats, bias: Floats, out: Floats, offset: float) -> Floats:
    scores = np.empty(len(sums), np.float32)
    for place in range(len(sums)):
        total = sums[place, len(bias)] + offset
        for unit in range(len(bias)):
            total += out[unit] * max(sums[place, unit] + bias[unit], np.float32(0))
        scores[place] = total
    return scores


@compiled(read(types.float32, 2), ROWS, VALUES, VALUES, dense=True)
def _pulls(sums: Floats, shown: Rows, bias: Floats, out: Floats) -> Floats:
    pulls = np.ones((len(shown), sums.shape[1]), np.float32)
    for place, candidate in enumerate(shown):
        if not 0 <= candidate < len(sums):
            raise IndexError
        for unit in range(len(bias)):
            pulls[place, unit] = out[unit] * np.float32(sums[candidate, unit] + bias[unit] > 0)
    return pulls


@compiled(GRID, read(types.float32, 2), ROWS, NUMBER, dense=True)
def _times_lead(slopes: Floats, inputs: Floats, shown: Rows, compared: int) -> None:
    usual, share = np.zeros(inputs.shape[1], np.float32), np.float32(1 / max(compared, 1))
    for candidate in range(min(compared, len(inputs))):
        for at in range(len(usual)):
            usual[at] += inputs[candidate, at] * share
    for place, candidate in enumerate(shown):
        for at in range(len(usual)):
            slopes[place, at] *= inputs[candidate, at] - usual[at]
