"""The search against a plain one that measures every pair."""

import numpy as np
import pytest

from simstudy.core.parts import Parts
from simstudy.neighbours import FACTOR, INVERTED_FACTOR, NUMERIC, nearest, nearest_in_parts


def plain_search(X, k, queries=None, kinds=None, by_range=False):
    Q, p = X if queries is None else queries, X.shape[1]
    total, shared = np.zeros((2, len(Q), len(X)))
    for j in range(p):
        known = X[np.isfinite(X[:, j]), j]
        span = (np.ptp(known) if len(known) else 0) or np.inf
        both = np.isfinite(Q[:, j, None]) & np.isfinite(X[:, j])
        with np.errstate(invalid="ignore"):
            z = (X[:, j] - Q[:, j, None]) / (span if by_range else 1)
        if kinds is not None and kinds[j] != NUMERIC:
            z = ((X[:, j] == Q[:, j, None]) == (kinds[j] == INVERTED_FACTOR)).astype(float)
        total += np.where(both, z * z, 0)
        shared += both
    distances = np.where(shared == p, total, np.where(shared, total * p / np.maximum(shared, 1), np.inf))
    if queries is None:
        np.fill_diagonal(distances, np.nan)
    positions = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return positions, np.take_along_axis(distances, positions, axis=1)


def check(X, k, **options):
    """Without distances the screen ranks most rows by itself, so both ways are checked."""
    expected = plain_search(X, k, **options)
    np.testing.assert_array_equal(nearest(X, k, distances=True, **options), expected)
    np.testing.assert_array_equal(nearest(X, k, **options).positions, expected[0])


VALUES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "ties": lambda rng, shape: rng.integers(4, size=shape).astype(float),
    "far from zero": lambda rng, shape: 1e9 + rng.normal(size=shape),
    "heavy tails": lambda rng, shape: rng.standard_cauchy(shape) ** 3,
    "unlike scales": lambda rng, shape: rng.normal(size=shape) * 10.0 ** np.linspace(-40, 40, shape[1]),
    "tight clusters": lambda rng, shape: rng.integers(3, size=(shape[0], 1)) + 1e-7 * rng.normal(size=shape),
}


@pytest.mark.parametrize("values", VALUES)
@pytest.mark.parametrize(
    ("n", "p", "k"), [(2, 1, 1), (17, 3, 16), (200, 40, 5), (300, 9, 60), (700, 2, 3), (1300, 4, 9)]
)
def test_equals_measuring_every_pair(values, n, p, k):
    rng = np.random.default_rng([n, p])
    X, Q = VALUES[values](rng, (n, p)), VALUES[values](rng, (n // 2 + 1, p))
    for options in ({}, {"queries": Q, "by_range": True}):
        check(X, k, **options)


def test_wide_tables_of_several_leaves():
    rng = np.random.default_rng(0)
    X, Q = rng.normal(size=(8300, 17)), rng.normal(size=(30, 17))
    check(X, 4, queries=Q)


@pytest.mark.parametrize("seed", range(12))
def test_factors_missing_values_and_constant_columns(seed):
    rng = np.random.default_rng(seed)
    n, kinds = (40, 1100)[seed % 2], rng.choice([NUMERIC, NUMERIC, FACTOR, INVERTED_FACTOR], 5)
    X = np.where(kinds == NUMERIC, rng.normal(size=(n, 5)), rng.integers(3, size=(n, 5)))
    X[:, 0] = 1
    X[(rng.random((n, 5)) < 0.3) & (rng.random(5) < 0.5)] = rng.choice([np.nan, np.inf])
    check(X, 4, kinds=kinds, by_range=True)


@pytest.mark.parametrize("size", [1e-170, 1e-161, 1e-120, 1e-30, 1e30, 1e120])
def test_extreme_sizes_and_far_queries(size):
    rng = np.random.default_rng(0)
    X, Q = rng.normal(size=(50, 3)) * size, rng.normal(size=(30, 3)) * size * np.logspace(0, 29, 30)[:, None]
    for by_range in (False, True):
        check(X, 3, queries=Q, by_range=by_range)


def test_a_row_whose_difference_overflows_is_the_farthest():
    X = np.array([[-1e308, 0], [1e308, 0], [1e308, 4], [1e308, 3]])
    found = nearest(X, 3, by_range=True, distances=True)
    assert found.positions[1].tolist() == [3, 2, 0]
    assert found.squared_distances[1].tolist() == [9 / 16, 1, np.inf]


def test_parts_of_unlike_sizes_share_their_space():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 3)).round(1)
    parts = Parts.of([rng.permutation(len(X))[:size] for size in (1100, 7, 300, 64, 65)])
    expected = np.concatenate([plain_search(X[rows], 5)[0] for rows in parts])
    np.testing.assert_array_equal(nearest_in_parts(X, parts, 5).positions, expected)


def test_parts_are_searched_apart_and_short_lists_are_padded():
    X = np.array([[0.0], [1], [3], [7], [15]])
    found = nearest_in_parts(X, Parts.of([np.array([4, 0, 2]), np.array([1, 3])]), 2, distances=True)
    assert found.positions.tolist() == [[2, 1], [2, 0], [1, 0], [1, -1], [0, -1]]
    assert found.squared_distances[3].tolist() == [36, np.inf]


def test_a_row_can_be_its_own_neighbour():
    assert nearest(np.array([[5.0], [5], [0]]), 2, skip_self=False).positions.tolist() == [
        [0, 1],
        [0, 1],
        [2, 0],
    ]
