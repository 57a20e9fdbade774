"""Small sums and products of vectors, where numpy's calls would cost more than the arithmetic."""

import numpy as np
from numba import types

from ml.arrays import Floats, Rows
from ml.compiling import LINE, ROWS, VALUES, compiled, fetch, read

_MATRIX = read(types.float32, 2)


@compiled(_MATRIX, ROWS, VALUES, dense=True)
def weighted_mean(vectors: Floats, rows: Rows, weights: Floats) -> Floats:
    width = vectors.shape[1]
    for row in rows:
        if not 0 <= row < len(vectors):
            raise IndexError
        for at in range(0, width, LINE // 4):
            fetch(vectors, row * width + at)
    mean = np.zeros(width, np.float32)
    for number, row in enumerate(rows):
        weight = weights[number] / np.float32(len(rows))
        for at in range(width):
            mean[at] += weight * vectors[row, at]
    return mean


@compiled(VALUES, VALUES)
def moved(scores: Floats, by: Floats) -> Floats:
    """`by` is in standard deviations of the scores."""
    return scores + by * np.float32((scores.std() if len(scores) else 0) or 1)


@compiled(_MATRIX, ROWS, ROWS, ROWS)
def visit(vectors: Floats, viewed: Rows, anchors: Rows, bought: Rows) -> tuple[Floats, Floats]:
    """The vectors of the views and the anchors. Then the means of those, of the anchors alone, and of the purchases."""
    seen, means = np.concatenate((viewed, anchors)), np.empty((3, vectors.shape[1]), np.float32)
    evenly = np.ones(len(seen) + len(bought), np.float32)
    means[0] = weighted_mean(vectors, seen, evenly)
    means[1] = weighted_mean(vectors, anchors, evenly)
    means[2] = weighted_mean(vectors, bought, evenly)
    return vectors[seen], means
