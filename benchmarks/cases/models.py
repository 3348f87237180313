"""CART and KNN as scikit-learn classifiers."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Case, about, labelled_table, r_has, r_job
from sklearn.datasets import load_breast_cancer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from simstudy.data import write_rds
from simstudy.models import CART, KNN

TREES = [(100, 10), (1000, 10), (20_000, 20), (200, 20_000), (200_000, 20)]
VOTES = [(100, 10), (5000, 3), (5000, 30), (500, 2000), (100_000, 4), (30_000, 20)]


def cases(rng, size):
    X, y = labelled_table(rng, 100, 3)
    CART().fit(X, y).surrogates()
    KNN().fit(X, y).predict(X)
    with tempfile.TemporaryDirectory() as folder:
        fit = partial(fitting, Path(folder) / "table.rds")
        yield fit("breast cancer", *load_breast_cancer(return_X_y=True))
        for n, p in TREES[: (2, 4, 5)[size]]:
            n, p = about(rng, n), about(rng, p)
            yield fit(f"{n:,} x {p:,}", *labelled_table(rng, n, p))
        n = about(rng, (1000, 20_000, 20_000)[size])
        yield fit(f"{n:,} x 12, ties", *labelled_table(rng, n, 12, ties=True))
        yield fit(f"{n:,} x 12, cp = 0", *labelled_table(rng, n, 12), cp=0)
        X, y = labelled_table(rng, n, 12)
        holes = np.where(rng.random(X.shape) < 0.1, np.nan, X)
        yield fit(f"{n:,} x 12, missing values", holes, y)
        factors = pd.DataFrame(X).apply(
            lambda column: column if column.name % 2 else pd.qcut(column, 6).astype(str)
        )
        yield fit(f"{n:,} x 12, factors", factors.astype(dict.fromkeys(range(0, 12, 2), "category")), y)
    tree, theirs = (
        CART().fit(X, y),
        DecisionTreeClassifier(max_leaf_nodes=max(CART().fit(X, y).get_n_leaves(), 2)),
    )
    peer = {"scikit-learn": partial(theirs.fit(X, y).predict_proba, X)}
    yield Case("CART.predict_proba", "class", f"{n:,} x 12", partial(tree.predict_proba, X), peer)
    for n, p in VOTES[: (2, 4, 6)[size]]:
        n, p = about(rng, n), about(rng, p)
        (X, y), new = labelled_table(rng, n, p), labelled_table(rng, n // 4, p)[0]
        ours, peer = (partial(vote, model, X, y, new) for model in (KNN(), KNeighborsClassifier()))
        yield Case("KNN fit and predict", "class", f"{n:,} x {p:,}", ours, {"scikit-learn": peer})


def fitting(path, name, X, y, cp=0.01):
    numbers = pd.get_dummies(X).to_numpy(float) if isinstance(X, pd.DataFrame) else X
    peers = {"scikit-learn": partial(DecisionTreeClassifier(max_depth=30).fit, numbers, y)}
    if X.shape[1] < 5000 and r_has("rpart"):  # R's formulas overflow their stack on wider tables
        write_rds(pd.DataFrame(X).add_prefix("x").assign(y=pd.Categorical(y.astype(str))), path)
        peers["rpart"] = r_job("rpart_peer.R", path, cp)
    return Case("CART.fit", "class", name, partial(CART(cp=cp).fit, X, y), peers)


def vote(model, X, y, new):
    return model.fit(X, y).predict_proba(new)
