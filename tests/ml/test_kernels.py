"""The compiled loops against plain numpy."""

import multiprocessing
from contextlib import suppress

import numpy as np
import pytest
from scipy import sparse

from ml import spilling
from ml.arrays import best
from ml.blend.network import inputs
from ml.byte_vectors import ByteVectors
from ml.sieve import Sieve
from ml.source import Query
from ml.sources.seeds import Seeds
from ml.sources.shelves import Shelves
from ml.table import Entries, Table


@pytest.mark.parametrize("share_passing", [0, 0.01, 0.3, 1])
@pytest.mark.parametrize("size", [0, 5, 90, 4000])
def test_the_heaviest_that_pass_are_those_of_a_full_sort_ties_included(size, share_passing):
    random = np.random.default_rng(size)
    keys, values = random.permutation(5000)[:size].astype(np.int32), random.integers(-50, 50, size).astype(np.float32)
    sieve = Sieve(np.arange(5000, dtype=np.int32), random.random(5000) < share_passing, keys[:3].astype(np.int64))
    kept = sieve.passes[keys] & (np.arange(size) >= 3)
    for count in (0, 1, 40):
        assert sieve.heaviest(keys, values, count)[0].tolist() == keys[kept][best(values[kept], count)].tolist()


def test_a_run_that_a_narrowed_sieve_empties_has_fallen_short():
    keys, values = np.arange(6, dtype=np.int32), np.ones(6, np.float32)
    runs = keys, values, np.array([3, 0, 3]), np.array([2, 2, 2]), np.array([9])
    rows, short = (
        Sieve(np.zeros(10, np.int32), np.ones(1, bool), np.array([5]))
        .narrowed(lambda rows: rows > 2)
        .heaviest_of_each(*runs)
    )
    assert (rows.tolist(), short.tolist()) == ([3, 4, 9], [True, False, False])


def test_combined_rows_are_the_matrix_product():
    matrix = sparse.random(200, 300, 0.2, "csr", np.float32, rng=0)
    rows, weights = np.array([3, 150, 3, 77]), np.array([1, 0.5, 2, 0.25], np.float32)
    found = Table.of_matrix(matrix).combined(rows, weights, 300)
    assert found.at(np.arange(300)) == pytest.approx(weights @ matrix[rows].toarray())


def test_the_rankers_inputs_are_signed_logs_and_shares_of_the_range():
    raw = (np.random.default_rng(0).standard_normal((50, 20)) * 10.0 ** np.arange(-10, 10)).astype(np.float32)
    raw[0], scale = 0, np.full(20, 2, np.float32)
    made, last = inputs(raw, scale, 20), raw[:, -1]
    assert made[:, :20] == pytest.approx(np.sign(raw) * np.log1p(2 * np.abs(raw)), abs=1e-4)
    assert made[:, -1] == pytest.approx((last - last.min()) / np.ptp(last), abs=1e-5)
    assert not made[0, :20].any()


def test_byte_vectors_keep_dot_products_to_a_hundredth_of_their_spread():
    random = np.random.default_rng(0)
    tables = [random.standard_normal((300, width), np.float32) * size for width, size in ((64, 1), (7, 1e3))]
    wishes, rows, out = [table[0] for table in tables], np.arange(299, 0, -2), np.zeros((150, 3), np.float32)
    vectors = ByteVectors.of(tables, 300)
    vectors.write(wishes, rows, np.array([2, 0]), out)
    for table, column in zip(tables, (2, 0), strict=True):
        exact = table[rows] @ table[0]
        assert (out[:, column] - exact).std() < 0.01 * exact.std()
    with pytest.raises(IndexError):
        vectors.write(wishes, np.array([300]), np.array([2, 0]), out)


@pytest.mark.parametrize("large", [100, 500, 10**6])
def test_an_array_is_the_same_in_a_file(monkeypatch, large):
    monkeypatch.setattr(spilling, "LARGE", large)
    array = np.arange(300.0).reshape(30, 10).T
    assert (spilling.spilled(array) == array).all()
    assert (spilling.joined(array, float) == array.ravel()).all()


def test_a_table_whose_starts_were_overwritten_does_not_hang_a_kernel():
    def read_damaged_tables():
        random, rows, weights = np.random.default_rng(0), np.array([0, 2]), np.ones(2, np.float32)
        for _ in range(200):
            table = Table(np.frombuffer(random.bytes(32), np.int64), np.zeros(9, np.int32), np.ones(9, np.float32))
            with suppress(IndexError, ValueError, MemoryError):
                table.combined(rows, weights, 9)
            with suppress(IndexError):
                table.times(rows, Entries(rows.astype(np.int32), weights, 9))

    # Nothing in this process could interrupt a kernel that hangs.
    child = multiprocessing.get_context("fork").Process(target=read_damaged_tables)
    child.start()
    child.join(30)
    child.kill()
    assert child.exitcode == 0


def test_byte_vectors_do_not_follow_starts_that_are_overwritten_after_loading():
    arrays = ByteVectors.of([np.ones((2, 4), np.float32)], 2).save()
    loaded = ByteVectors.load(arrays)
    arrays["starts"][-1] = 1
    assert loaded.times(np.ones(4, np.float32)) == pytest.approx([4, 4])


OUTSIDE, ONES = 2**31 - 1, np.ones(2, np.float32)


def table_of(*columns):
    return Table(np.array([0, len(columns), len(columns)]), np.array(columns, np.int32), ONES)


def fit_with(fits):
    return Shelves(np.zeros(2, np.int32), ONES, ONES, fits, fits, Seeds.ANCHORS).score(Query(np.array([0])), [1])


@pytest.mark.parametrize(
    "call",
    [
        lambda: table_of(3, OUTSIDE).combined(np.array([0, 1]), ONES, 9),
        lambda: table_of(3, OUTSIDE).times(np.array([0]), Entries(np.array([3, 4], np.int32), ONES, 9)),
        lambda: Entries(np.array([3, 4], np.int32), ONES, 9).at(np.array([OUTSIDE])),
        lambda: Sieve(np.zeros(9, np.int32), np.ones(1, bool), np.array([3] * 9 + [OUTSIDE]))(np.array([1])),
        lambda: fit_with(table_of(1, OUTSIDE)),
        lambda: fit_with(table_of(1, 3)),
    ],
)
def test_a_kernel_that_meets_a_bad_index_leaves_nothing_behind_for_the_next(call):
    nothing = Entries(np.empty(0, np.int32), np.empty(0, np.float32), 9)
    assert not nothing.at(np.arange(9)).any()
    with pytest.raises(IndexError):
        call()
    assert not nothing.at(np.arange(9)).any()
