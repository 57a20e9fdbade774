"""Fits the sources that are vectors."""

import numpy as np
from scipy import sparse

from ml.arrays import NO_ROWS, Floats, Rows, best
from ml.byte_vectors import ByteVectors
from ml.catalog import Content
from ml.nearest import nearest
from ml.snapshot import Snapshot, derived
from ml.source import Training, Unsupported
from ml.sources import matrices as m
from ml.sources import texts
from ml.sources.categories import stocked
from ml.sources.cooccurrence import NO_EVIDENCE
from ml.sources.seeds import Seeds
from ml.sources.vectors import Tastes, Vectors
from ml.spilling import spilled

WIDTH = 64
NEAR = 60
RIDGE = 12_000  # over the number of products with evidence: the fewer, the more the traits' spread is evened out
SEARCHED = 12_000  # in a larger catalog, neighbours are sought among the best of each category
SHORTLIST = 1500


def _kept(vectors: Floats) -> Floats:
    return spilled(np.ascontiguousarray(vectors, np.float32))


def _with_neighbours(left: Floats, right: Floats, snapshot: Snapshot) -> Vectors:
    among = np.zeros(right.shape, np.float32)
    rows = best(stocked(snapshot).standing, SEARCHED)
    among[rows] = right[rows]
    return Vectors(left, right, nearest(left, among, snapshot.rules, NEAR))


def _tastes(vectors: Floats, seeds: Seeds, shortlist: Rows = NO_ROWS, weights: Floats | float = 1) -> Tastes:
    weighted = ByteVectors.of([(vectors[shortlist].T * weights).T], len(shortlist))
    return Tastes(vectors, seeds, shortlist.astype(np.int32), weighted)


@derived
def meanings(content: Content) -> Floats:
    vectors = texts.topics(content) if content.text_vectors is None else content.text_vectors
    if not vectors.any():
        return np.zeros((len(content.titles), 0), np.float32)
    return _kept(texts.compact(vectors, 3 * texts.WIDTH))


@derived
def looks(content: Content) -> Floats:
    if content.picture_vectors is None or not content.picture_vectors.any():
        return np.zeros((len(content.titles), 0), np.float32)
    return _kept(texts.compact(content.picture_vectors, WIDTH))


def text_likeness(snapshot: Snapshot, training: Training) -> Vectors:
    vectors = meanings(snapshot.content)
    if not vectors.any():
        raise Unsupported("It needs titles or descriptions that share words.")
    vectors = _kept(texts.unit(vectors[:, :WIDTH]))
    return _with_neighbours(vectors, vectors, snapshot)


def picture_likeness(snapshot: Snapshot, training: Training) -> Vectors:
    vectors = looks(snapshot.content)
    if not vectors.any():
        raise Unsupported("It needs product pictures, and an encoder for them.")
    training.learned_from = f"{vectors.any(axis=1).sum():,} pictures"
    return _with_neighbours(vectors, vectors, snapshot)


def pairings(snapshot: Snapshot, training: Training) -> Vectors:
    """Which traits of text and picture go with which: the canonical correlations of the two sides of known pairs."""
    content, strength = snapshot.content, m.evidence(snapshot)
    encoded = [meanings(content)] if content.text_vectors is not None else []
    traits = np.hstack([texts.topics(content), *encoded, 0.7 * looks(content)])
    if strength.nnz == 0 or not traits.any():
        raise Unsupported("It needs product text, and collections, add-on lists, orders or views.")
    damping = (m.sums(strength, 1) + 1) ** -0.25
    strength = m.scaled(strength + strength.T, damping, damping)
    weights = m.sums(strength, 1) / strength.sum()
    traits = traits - weights @ traits
    spread, directions = np.linalg.eigh((traits.T * weights) @ traits)
    ridge = np.clip(RIDGE / np.count_nonzero(weights), 1, 6) * spread.mean()
    white = traits @ (directions / np.sqrt(spread + ridge + 1e-9))
    correlation, directions = np.linalg.eigh(white.T @ (strength @ white) / strength.sum())
    main = np.argsort(-np.abs(correlation))[:WIDTH]
    right = _kept(white @ directions[:, main])
    del traits, white
    left = _kept(right * correlation[main].astype(np.float32))
    return _with_neighbours(left, right, snapshot)


@derived
def _factors(snapshot: Snapshot) -> Floats:
    """Products that the same collections, orders and shoppers hold lie close."""
    held = sparse.vstack([m.collections(snapshot), m.addons(snapshot), m.shoppers(snapshot)], "csr")
    held = held[np.diff(held.indptr) > 1]
    if min(held.shape) < 3:
        raise Unsupported(NO_EVIDENCE)
    uses = m.sums(held, 0)
    held = m.scaled(held, rows=m.sums(held, 1) ** -0.4, columns=(uses + 2) ** -0.3)
    _, strength, right = m.main_axes(held, min(WIDTH, min(held.shape) - 1), rounds=4)
    return _kept(right.T * np.sqrt(strength))


def shared_taste(snapshot: Snapshot, training: Training) -> Tastes:
    return _tastes(_kept(texts.unit(_factors(snapshot))), Seeds.VISIT)


def neighbourhood(snapshot: Snapshot, training: Training) -> Tastes:
    """Random vectors, spread along the evidence for a few steps: alike for products in one cluster of it."""
    strength = m.evidence(snapshot)
    if strength.nnz == 0:
        raise Unsupported(NO_EVIDENCE)
    step = m.shares(m.walk(snapshot))
    vectors = np.random.default_rng(0).standard_normal((snapshot.size, 128), np.float32)
    total = np.zeros_like(vectors)
    for steps in range(4):
        vectors = texts.unit(step @ vectors)
        total += vectors * (steps > 0)
    return _tastes(_kept(texts.unit(total)), Seeds.VISIT)


def own_taste(snapshot: Snapshot, training: Training) -> Tastes:
    """Proposes from what shoppers are trying now, as the factors alone favour what once sold."""
    if not snapshot.events.purchase.any():
        raise Unsupported("It needs orders.")
    lately, ever = m.tried(snapshot, 10), m.tried(snapshot, 365)
    shortlist = best(m.tried(snapshot, 30), SHORTLIST)
    weights = (ever + 2) ** 0.3 * ((lately + 0.3) / (ever + 3)) ** 0.7
    return _tastes(_factors(snapshot), Seeds.BOUGHT, shortlist, weights[shortlist])
