"""The same 11 arms and 5 folds, per replication, with the truth draw, other models and other tables."""

from functools import partial

import numpy as np
import pandas as pd
from harness import QUICK, Case, Scaled, about, drawn_table, real_tables, with_factors, with_holes
from peers import null_study
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import simstudy
from simstudy.data import ClusteredGaussian, NullGaussian
from simstudy.splitters import DOBSCV


def cases(rng, size):
    def study(feature, name, data, peer, reps, label="scikit-learn", **options):
        reps = max(2, reps // (10, 1, 1)[size])
        ours = partial(
            simstudy.cv_bias, data, reps=reps, seed=int(rng.integers(2**31)), **{"truth": 0} | options
        )
        return Case(feature, "function", name, Scaled(ours, 1 / reps), {label: peer} if peer else {})

    for n, reps in [(120, 100), (1000, 30)][: 1 if size == QUICK else 2]:
        n, p = about(rng, n), about(rng, 10)
        shape, peer = (f"{n:,} x {p}", NullGaussian(n, p)), partial(null_study.replicate, rng, n, p, 0.1, 5)
        yield study("study with the truth draw", *shape, partial(peer, truth=2000), reps, truth=2000)
        knn, logistic = map(null_study.classifier, (KNeighborsClassifier, LogisticRegression))
        yield study("study with KNN", *shape, partial(peer, fit=knn), reps, model="knn")
        yield study(
            "study with LogisticRegression",
            *shape,
            partial(peer, fit=logistic),
            5,
            model=LogisticRegression(),
        )

    def on_table(name, X, y, reps, numbers=None, label="scikit-learn"):
        peer = partial(null_study.on_table, rng, X if numbers is None else numbers, y, 5)
        return study("study on a table", name, (X, y), peer, reps, label)

    for name, X, y in real_tables(size):
        yield on_table(name, X, y, 30_000 // len(y) + 5)
    name, X, y = drawn_table(rng, (200, 1000, 5000)[size], 10)
    factors, holes = with_factors(X), with_holes(rng, X)
    # The peer takes neither factors nor, in SMOTE, missing values. Preparing its table is not timed.
    yield on_table(
        f"{name}, factors", factors, y, 20, pd.get_dummies(factors).to_numpy(float), "scikit-learn, one-hot"
    )
    yield on_table(f"{name}, missing values", holes, y, 20, np.nan_to_num(holes), "scikit-learn, imputed")
    if size > QUICK:
        yield on_table(*drawn_table(rng, 2000, 10, ties=True), 30)
        yield on_table(*drawn_table(rng, 100, 1000), 20)
    n = about(rng, 600)
    yield study("study with DOB-SCV", f"clustered, {n} x 4", ClusteredGaussian(n, 4), None, 30, cv=DOBSCV(5))
