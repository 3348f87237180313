"""CART against a plain tree that tries every cut and grows every node, on tables larger than the recordings."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from simstudy import InputError
from simstudy.models import CART, KNN, get


def term(count, size):
    return size * (count / size * (1 - count / size))


class PlainTree:
    def __init__(self, X, y, cp, minsplit, minbucket):
        self.X, self.y, self.minsplit, self.minbucket, self.largest = X, y, minsplit, minbucket, 0
        risk = min(y.sum(), len(y) - y.sum())
        self.alpha = cp * risk
        self.nodes = self.grow(np.arange(len(y)), 1, risk)["nodes"]

    def best_cut(self, rows):
        n, n1, best = len(rows), self.y[rows].sum(), None
        for column in range(self.X.shape[1]):
            order = rows[np.argsort(self.X[rows, column])]
            x, low, l1 = self.X[order, column], np.arange(1, n), self.y[order].cumsum()[:-1]
            high, h1 = n - low, n1 - l1
            impurity = term(low - l1, low) + term(high - h1, high) + term(l1, low) + term(h1, high)
            impurity[(x[:-1] == x[1:]) | (np.minimum(low, high) < self.minbucket)] = np.inf
            i = impurity.argmin()
            improvement = term(n - n1, n) + term(n1, n) - impurity[i]
            self.largest = max(self.largest, improvement)
            if improvement > self.largest * 1e-10 and (best is None or improvement > best[0]):
                best = improvement, column, (x[i] + x[i + 1]) / 2, l1[i] / low[i] < h1[i] / high[i]
        return best

    def grow(self, rows, number, bound):
        risk, alpha = min(self.y[rows].sum(), len(rows) - self.y[rows].sum()), self.alpha
        leaf = {"risk": risk, "T": risk, "s": 0, "c": alpha, "nodes": [(number, len(rows))]}
        if (
            len(rows) < self.minsplit
            or number >= 2**30
            or min(risk, bound) <= alpha
            or not (best := self.best_cut(rows))
        ):
            return leaf
        goes_left = (self.X[rows, best[1]] < best[2]) == best[3]
        left = self.grow(rows[goes_left], 2 * number, min(risk, bound) - alpha)
        by_left = max((risk - left["T"]) / (left["s"] + 1), risk - left["risk"])
        right = self.grow(rows[~goes_left], 2 * number + 1, min(bound, by_left) - alpha)

        def complexity():
            return (risk - left["T"] - right["T"]) / (left["s"] + right["s"] + 1)

        for child in sorted([right, left], key=lambda child: child["c"]):
            if complexity() <= child["c"]:
                break
            child.update(T=child["risk"], s=0)
        if complexity() <= alpha:
            return leaf
        nodes = [(number, len(rows), *best[:3]), *left["nodes"], *right["nodes"]]
        return leaf | {
            "T": left["T"] + right["T"],
            "s": left["s"] + right["s"] + 1,
            "c": complexity(),
            "nodes": nodes,
        }


def as_plain(tree):
    return [
        (node.node, node.n)
        if node.leaf
        else (node.node, node.n, node.improve, int(node.column[1:]), node.cut)
        for node in tree.nodes().itertuples()
    ]


VALUES = [
    lambda z: z,
    lambda z: np.round(3 * z),
    lambda z: np.exp(8 * z),
    lambda z: 1e9 + z / 1000,
    lambda z: np.maximum(z, 0.5),
    lambda z: z * 1e300,
]


@pytest.mark.parametrize("seed", range(48))
def test_equals_the_plain_tree(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([300, 1500, 6000]), rng.choice([1, 3, 9])
    z = rng.normal(size=(n, p))
    y = (rng.choice([0, 0.5, 3]) * z[:, 0] * z[:, -1] + rng.logistic(size=n) > rng.choice([0, 2])).astype(int)
    X = np.column_stack([VALUES[rng.integers(len(VALUES))](column) for column in z.T])
    if seed % 3 == 0:
        X, y = X[(rows := rng.integers(n // 2, size=n))], y[rows]
    control = {
        "cp": rng.choice([0, 0.002, 0.01, 0.03]),
        "minsplit": rng.choice([2, 20]),
        "minbucket": rng.choice([1, 7]),
    }
    assert as_plain(CART(**control).fit(X, y)) == PlainTree(X, y, **control).nodes


@pytest.mark.parametrize("n", [*range(2, 19), 255, 256, 257, 512, 513, 16_384, 16_385])
def test_every_size_at_which_the_sort_changes(n):
    rng = np.random.default_rng(n)
    z = rng.normal(size=(n, len(VALUES)))
    X = np.column_stack([values(column) for values, column in zip(VALUES, z.T, strict=True)])
    y, cp = (z.sum(axis=1) > np.median(z.sum(axis=1))).astype(int), 0.01 * (n > 1000)
    assert as_plain(CART(cp=cp).fit(X, y)) == PlainTree(X, y, cp, 2, 1).nodes


@pytest.mark.parametrize("n", [40, 17_000])
@pytest.mark.parametrize("unknown", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("count", [1, 5])
def test_a_value_that_is_not_finite_takes_no_part_in_a_split(n, unknown, count):
    rng = np.random.default_rng(count)
    X = np.column_stack([rng.normal(size=n), np.zeros(n)])
    y = (X[:, 0] + rng.normal(size=n) > 0).astype(int)
    X[:count, 0] = unknown
    root, known = CART(maxdepth=1).fit(X, y).nodes().iloc[0], PlainTree(X[count:], y[count:], 1, 2, 1)
    assert (root["improve"], 0, root["cut"]) == known.best_cut(np.arange(n - count))[:3]


@pytest.mark.parametrize("cp", [0.5, 0.1, 0.03, 0.004])
def test_no_more_splits_stay_than_cp_pays_for(cp):
    """The memory for a tree's nodes is set aside by this rule."""
    X = np.arange(400.0)[:, None]
    for run in (1, 2, 5, 13, 40, 100):
        assert CART(cp=cp).fit(X, X[:, 0] // run % 2).get_n_leaves() - 1 <= 1 / cp


def test_a_large_table_with_many_small_nodes():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(40_000, 2))
    y = (np.sin(9 * X[:, 0]) * X[:, 1] + rng.normal(0, 0.05, 40_000) > 0).astype(int)
    assert as_plain(CART(cp=0).fit(X, y)) == PlainTree(X, y, 0, 2, 1).nodes


def test_a_wide_and_long_table():
    rng = np.random.default_rng(2)
    X = rng.normal(size=(5000, 60))
    y = (X[:, 0] + X[:, 59] ** 2 + rng.normal(size=5000) > 1).astype(int)
    assert as_plain(CART(cp=0.03).fit(X, y)) == PlainTree(X, y, 0.03, 2, 1).nodes


def test_many_nodes_with_frames_of_their_own_and_missing_values():
    """A column that is never known cannot matter, but it takes the tree through its code for missing values."""
    rng = np.random.default_rng(3)
    X = rng.normal(size=(3000, 2))
    y = (np.sin(5 * X[:, 0]) * X[:, 1] + rng.normal(0, 0.3, 3000) > 0).astype(int)
    assert (
        as_plain(CART(cp=0).fit(np.column_stack([X, np.full(3000, np.nan)]), y))
        == PlainTree(X, y, 0, 2, 1).nodes
    )


def test_an_unpruned_tree_separates_adjacent_doubles():
    X = [[1.0], [1 + 2**-52]]
    tree = get("gini-tree").fit(X, [0, 1])
    assert (tree.get_n_leaves(), tree.predict(X).tolist()) == (2, [0, 1])


def test_a_value_missing_only_at_prediction_follows_a_surrogate():
    X = np.column_stack([np.arange(20.0), np.arange(20.0) + np.tile([0, 1.5], 10)])
    tree = CART().fit(X, X[:, 0] >= 12)
    X[:] = 0  # the fit must not depend on the caller's array
    tree = pickle.loads(pickle.dumps(tree))
    assert tree.predict([[np.nan, 19], [np.nan, 2], [np.nan, np.nan]]).tolist() == [True, False, False]


def test_a_table_with_factors_gets_surrogates_for_a_value_missing_only_at_prediction():
    X = pd.DataFrame({"dose": np.arange(20.0), "site": ["a"] * 10 + ["b"] * 10})
    tree = CART().fit(X, X["dose"] >= 12)
    assert tree.predict(pd.DataFrame({"dose": [np.nan] * 2, "site": ["b", "a"]})).tolist() == [True, False]


def test_a_saved_tree_does_not_hold_its_training_rows():
    X = np.random.default_rng(4).normal(size=(200, 3))
    tree = CART().fit(X, X[:, 0] + X[:, 1] > 0)
    saved = pickle.dumps(tree)
    assert not any(value.tobytes() in saved for value in X.ravel())
    assert saved == pickle.dumps(CART().fit(X, X[:, 0] + X[:, 1] > 0))
    X[::2, 0] = np.nan
    assert (pickle.loads(saved).predict_proba(X) == tree.predict_proba(X)).all()


def test_an_unseen_level_counts_as_missing():
    tree = CART().fit(pd.DataFrame({"site": list("aaabb")}), ["no"] * 3 + ["yes"] * 2)
    assert tree.predict(pd.DataFrame({"site": list("bca")})).tolist() == ["yes", "no", "no"]


def test_prints_as_rpart_does():
    frame = pd.DataFrame({"dose": np.arange(1, 13) / 7, "site": list("abcabcabcabc")})
    labels = ["no", "no", "yes", "no", "no", "yes", "no", "yes", "yes", "yes", "yes", "no"]
    assert str(CART(minsplit=5, minbucket=2).fit(frame, labels)).splitlines() == [
        "n= 12 ",
        "",
        "node), split, n, loss, yval, (yprob)",
        "      * denotes terminal node",
        "",
        "1) root 12 6 no (0.5000000 0.5000000)  ",
        "  2) dose< 0.7857143 5 1 no (0.8000000 0.2000000) *",
        "  3) dose>=0.7857143 7 2 yes (0.2857143 0.7142857) *",
    ]


@pytest.mark.parametrize(
    "parameters", [{"cp": -1}, {"maxdepth": 31}, {"minsplit": 1.5}, {"usesurrogate": 3}], ids=str
)
def test_a_bad_parameter_is_named(parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        CART(**parameters).fit([[0], [1]], [0, 1])


@parametrize_with_checks([CART(), KNN()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
