"""Small sums and products of vectors, where numpy's calls would cost more than the arithmetic."""

import numpy as np
from numba import types

from ml.arrays import Floats, Rows
from ml.compiling import ROWS, VALUES, compiled, fetch, read

_MATRIX = read(types.float32, 2)
_A_LINE = 16  # numbers that the processor fetches at a time


@compiled(_MATRIX, ROWS, VALUES, dense=True)
def weighted_mean(vectors: Floats, rows: Rows, weights: Floats) -> Floats:
    width = vectors.shape[1]
    for row in rows:
        if not 0 <= row < len(vectors):
            raise IndexError
        for at in range(0, width, _A_LINE):
            fetch(vectors, row * width + at)
    mean = np.zeros(width, np.float32)
    for number, row in enumerate(rows):
        weight = weights[number] / np.float32(len(rows))
        for at in range(width):
            mean[at] += weight * vectors[row, at]
    return mean
