from math import comb

import numpy as np
import pytest

from simstudy import InputError, theory


@pytest.mark.parametrize(
    ("n_min", "folds", "eq1", "exact"),
    [
        (10, 2, 0.9974, 0.9913),
        (20, 2, 0.8825, 0.8715),
        (25, 2, 0.7576, 0.7835),
        (40, 2, 0.2956, 0.5321),
        (50, 2, 0, 0.3965),
        (20, 5, 0.9938, 0.9625),
    ],
)
def test_reference_values(n_min, folds, eq1, exact):
    assert theory.replica_leak_eq1(100, n_min, folds) == pytest.approx(eq1, abs=1e-4)
    assert theory.replica_leak(100, n_min, folds) == pytest.approx(exact, abs=1e-4)


def test_equation_1_is_its_binomial_ratio():
    assert theory.replica_leak_eq1(60, 10, 3) == pytest.approx(1 - comb(55, 15) / comb(59, 19))
    assert theory.replica_leak_eq1(100, 2, 5) == 1


@pytest.mark.parametrize("study", [(100, 20, 2), (60, 15, 4), (12, 4, 3)])
def test_each_formula_matches_its_simulation(study):
    mean, mcse = theory.simulate_replica_leak(*study, reps=40_000)
    assert abs(mean - theory.replica_leak(*study)) < 4 * mcse
    mean, mcse = theory.simulate_replica_leak_eq1(*study, reps=40_000)
    assert abs(mean - theory.replica_leak_eq1(*study)) < 4 * mcse


def test_one_nn_reference_values():
    assert theory.one_nn_accuracy(100, 20, 2) == pytest.approx((0.9095, 0.6968), abs=1e-4)


def test_one_nn_matches_a_real_nearest_neighbour_in_uneven_folds():
    n, n_min, folds, reps = 17, 6, 3, 3000
    rng = np.random.default_rng(1)
    y = np.repeat([1, 0], n - n_min)
    fold = np.arange(len(y)) % folds
    scores = np.empty((reps, 2))
    for rep in range(reps):
        X = rng.standard_normal((n, 3))[np.r_[rng.integers(n_min, size=n - n_min), n_min:n]]
        distance = np.where(fold[:, None] == fold, np.inf, ((X[:, None] - X) ** 2).sum(axis=2))
        right = y[distance.argmin(axis=1)] == y
        scores[rep] = [np.mean([right[(fold == f) & (y == c)].mean() for f in range(folds)]) for c in (1, 0)]
    errors = scores.mean(axis=0) - theory.one_nn_accuracy(n, n_min, folds)
    assert np.all(np.abs(errors) < 4 * scores.std(axis=0) / reps**0.5)


@pytest.mark.parametrize("study", [(100, 60, 2), (100, 0, 2), (100, 10, 1), (100, 10, 91), (1e12, 10, 2)])
def test_impossible_studies_are_refused(study):
    with pytest.raises(InputError):
        theory.replica_leak(*study)
