"""CART, GiniTree and KNN as scikit-learn classifiers. The other named models are scikit-learn's own."""

from functools import partial

import pandas as pd
from harness import QUICK, Case, as_frame, drawn_table, r_has, r_job, real_tables, with_factors, with_holes
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from simstudy.data import write_rds
from simstudy.models import CART, KNN, GiniTree

TREES = [(100, 10), (1000, 10), (20_000, 20), (200, 20_000), (200_000, 20)]
VOTES = [(100, 10), (5000, 3), (5000, 30), (500, 2000), (100_000, 4), (30_000, 20)]


def cases(rng, size):
    fit = partial(fitting, size)
    for table in [*real_tables(size), *(drawn_table(rng, *shape) for shape in TREES[: (2, 4, 5)[size]])]:
        yield fit(*table)
    n = (1000, 10_000, 50_000)[size]
    yield fit(*drawn_table(rng, n, 12, ties=True))
    name, X, y = drawn_table(rng, n, 12)
    yield fit(f"{name}, cp = 0", X, y, cp=0)
    yield fit(f"{name}, missing values", with_holes(rng, X), y)
    yield fit(f"{name}, factors", with_factors(X), y)

    trees = GiniTree(), DecisionTreeClassifier()
    ours, peer = (partial(tree.fit, X, y) for tree in trees)
    yield Case("GiniTree.fit", "class", name, ours, {"scikit-learn": peer})
    trees = CART(cp=0), DecisionTreeClassifier(max_depth=30)
    ours, peer = (partial(tree.fit(X, y).predict_proba, X) for tree in trees)
    yield Case("CART.predict_proba", "class", f"{name}, cp = 0", ours, {"scikit-learn": peer})

    tables = [drawn_table(rng, *shape) for shape in VOTES[: (2, 4, 6)[size]]]
    for name, X, y in [*tables, drawn_table(rng, n, 8, ties=True), *real_tables(size)]:
        ours, peer = (partial(vote, model, X, y) for model in (KNN(), KNeighborsClassifier()))
        yield Case("KNN fit and predict", "class", name, ours, {"scikit-learn": peer})


def fitting(size, name, X, y, cp=0.01):
    numbers = pd.get_dummies(X).to_numpy(float) if isinstance(X, pd.DataFrame) else X
    peers = {"scikit-learn": partial(DecisionTreeClassifier(max_depth=30).fit, numbers, y)}
    # R's formulas overflow their stack on wider tables.
    if size > QUICK and X.shape[1] < 5000 and r_has("rpart"):
        write_rds("table.rds", as_frame(X, pd.Categorical(y.astype(str))))
        peers["rpart"] = r_job("rpart.R", "table.rds", cp)
    return Case("CART.fit", "class", name, partial(CART(cp=cp).fit, X, y), peers)


def vote(model, X, y):
    tested = len(y) // 5
    return model.fit(X[tested:], y[tested:]).predict_proba(X[:tested])
