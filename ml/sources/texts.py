"""The catalog's text as matrices, made once and shared by the sources."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ml.arrays import Codes, Floats
from ml.catalog import Content
from ml.snapshot import derived
from ml.sources.matrices import Matrix, main_axes, matrix, scaled, sums
from ml.spilling import spilled
from ml.words import word_codes

DESCRIPTION_LETTERS = 500
WIDTH = 128


class Bag(NamedTuple):
    codes: Codes  # sorted; a word's position is its column
    rarity: Floats
    weights: Matrix  # TF-IDF, products × words, rows of length 1


def bag(texts: list[str]) -> Bag:
    """Only words that tell products apart: those of at least two products, and not of all."""
    known: dict[str, list[int]] = {}
    coded = [known.get(text) or known.setdefault(text, word_codes(text)) for text in texts]
    codes, columns = np.unique(np.fromiter(chain.from_iterable(coded), np.int64), return_inverse=True)
    rows = np.arange(len(texts)).repeat([len(text) for text in coded])
    present = matrix(rows, columns, None, (len(texts), len(codes)))
    uses = sums(present, 0)
    keep = (uses > 1) & (uses < len(texts))
    rarity = np.log(len(texts) / uses[keep]).astype(np.float32)
    return Bag(codes[keep], rarity, unit(scaled(present[:, keep], columns=rarity)))


def unit(rows: Matrix) -> Matrix:
    return normalize(rows) if min(rows.shape) else rows


@derived
def titles(content: Content) -> Bag:
    return bag(content.titles)


@derived
def details(content: Content) -> Bag:
    pairs = zip(content.tags, content.descriptions, strict=True)
    return bag([f"{tags} {description[:DESCRIPTION_LETTERS]}" for tags, description in pairs])


@derived
def everything(content: Content) -> Matrix:
    """Title, category, brand and details side by side. Empty for a product whose text says nothing."""
    said = sparse.hstack([titles(content).weights, 0.6 * details(content).weights], "csr")
    filed = sparse.hstack([0.6 * bag(content.categories).weights, 0.3 * bag(content.brands).weights], "csr")
    return unit(sparse.hstack([said, scaled(filed, rows=np.diff(said.indptr) > 0)], "csr")).astype(np.float32)


@derived
def topics(content: Content) -> Floats:
    """`everything` in few dimensions."""
    text = everything(content)
    if text.nnz == 0:
        return np.zeros((text.shape[0], 0), np.float32)
    left, strength, _ = main_axes(text, min(WIDTH, *text.shape), rounds=3)
    return spilled(unit(left * strength).astype(np.float32))


def compact(vectors: Floats, width: int) -> Floats:
    """Centred, cut to their main directions and brought back to length 1. A zero row stays zero."""
    known = np.asarray(vectors.any(axis=1))
    centred = np.where(known[:, None], vectors - vectors[known].mean(axis=0), 0).astype(np.float32)
    _, directions = np.linalg.eigh(centred.T @ centred)
    return unit(centred @ directions[:, ::-1][:, :width]).astype(np.float32)
