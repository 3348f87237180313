"""Measures of predictions, class overlap, the generators and the leak formulas."""

from functools import partial

import numpy as np
from harness import QUICK, Case, about, usual_tables
from sklearn import metrics
from sklearn.neighbors import NearestNeighbors

from simstudy import data, theory
from simstudy.measures import score


def cases(rng, size):
    for n, decimals in [(100, 8), (100_000, 8), (100_000, 1), (3_000_000, 8)][: (1, 3, 4)[size]]:
        y = (rng.random(about(rng, n)) < 0.2).astype(np.int64)
        scores = (rng.normal(size=len(y)) + y).round(decimals)
        arguments = y, (scores > 1).astype(np.int64), scores
        name, peer = f"{len(y):,} rows{', ties' * (decimals == 1)}", partial(sklearn_measures, *arguments)
        yield Case("measures.score", "function", name, partial(score, *arguments), {"scikit-learn": peer})
    for name, X, y in usual_tables(rng, size, (0, 8000, 40_000)[size]):
        peer = {"scikit-learn": partial(plain_overlap, X, y)}
        yield Case("overlap", "function", name, partial(data.overlap, X, y), peer)

    n = about(rng, 1000 if size == QUICK else 100_000)
    for source, name in (
        (data.NullGaussian(n, 10), f"{n:,} x 10"),
        (data.ClusteredGaussian(n, 10), f"{n:,} x 10"),
        (data.DS1(), "as published"),
    ):
        yield Case(f"{type(source).__name__}.draw", "function", name, partial(source.draw, rng))

    for n_min in (10, 1000)[: 1 if size == QUICK else 2]:
        n_min = about(rng, n_min)
        n, reps = 10 * n_min, 20_000 // n_min
        for formula in (theory.replica_leak, theory.replica_leak_eq1, theory.one_nn_accuracy):
            yield Case(f"theory.{formula.__name__}", "function", f"{n:,} rows", partial(formula, n, n_min, 2))
        for simulation, peers in (
            (theory.simulate_replica_leak, {"plain NumPy": partial(plain_leak, rng, n, n_min, reps)}),
            (theory.simulate_replica_leak_eq1, {}),
        ):
            ours, name = partial(simulation, n, n_min, 2, reps=reps), f"{n:,} rows, {reps:,} replications"
            yield Case(f"theory.{simulation.__name__}", "function", name, ours, peers)


def sklearn_measures(y, predicted, scores):
    """The two ranking measures, and the counts from which the others follow."""
    return (
        metrics.confusion_matrix(y, predicted),
        metrics.roc_auc_score(y, scores),
        metrics.average_precision_score(y, scores),
    )


def plain_overlap(X, y):
    neighbours = NearestNeighbors(n_neighbors=5).fit(X).kneighbors(return_distance=False)
    return ((y[neighbours] != y[:, None]).sum(axis=1) > 2).mean()


def plain_leak(rng, n, n_min, reps):
    draws = (rng.integers(n_min, size=n - n_min) for _ in range(reps))
    return [(np.isin(rows[::2], rows[1::2]).mean(), np.isin(rows[1::2], rows[::2]).mean()) for rows in draws]
