"""Whole replications against a plain computation from the rows that a spying model is given."""

from typing import ClassVar

import numpy as np
import pytest
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin

from simstudy import cv_bias
from simstudy.data import NullGaussian
from simstudy.models import CART, KNN


class Spy(ClassifierMixin, BaseEstimator):
    """Scores by the first column, and notes what it sees."""

    seen: ClassVar[list] = []

    def fit(self, X, y):
        self.training_ = X.copy(), y.copy()
        return self

    def predict(self, X):
        self.seen.append((*self.training_, X.copy()))
        return (X[:, 0] > 0).astype(int)

    def decision_function(self, X):
        return X[:, 0]


class Wrapped(ClassifierMixin, BaseEstimator):
    """Hides a model's batch interface."""

    def __init__(self, model):
        self.model = model

    def fit(self, X, y):
        self.model.fit(X, y)
        return self

    def predict(self, X):
        return self.model.predict(X)

    def predict_proba(self, X):
        return self.model.predict_proba(X)


@pytest.fixture
def table():
    Spy.seen.clear()
    rng = np.random.default_rng(0)
    y = rng.permutation(np.arange(80) < 22)
    return rng.normal(size=(80, 3)) + y[:, None], y


def shared_rows(a, b):
    return np.isin(a[:, 0], b[:, 0])


def estimates(results, order):
    return results.table.query("order == @order").set_index("measure")["estimate"].to_dict()


def plain_measures(y, score):
    pa_min, pa_maj = metrics.recall_score(y, score > 0), metrics.recall_score(~y, score <= 0)
    return {
        "auc": metrics.roc_auc_score(y, score),
        "gm": np.sqrt(pa_min * pa_maj),
        "f1": metrics.f1_score(y, score > 0),
        "pa": metrics.accuracy_score(y, score > 0),
        "pa_min": pa_min,
        "pa_maj": pa_maj,
        "leak": 0,
    }


@pytest.mark.parametrize("pooled", [False, True])
def test_measures_are_scikit_learns(table, pooled):
    X, y = table
    results = cv_bias(table, ["none"], model=Spy(), cv=3, pooled=pooled, reps=1, seed=1)
    tests = [np.ones(80, bool)] if pooled else [shared_rows(X, test) for _, _, test in Spy.seen]
    each = [plain_measures(y[rows], X[rows, 0]) for rows in tests]
    assert estimates(results, "correct") == pytest.approx(
        {name: np.mean([m[name] for m in each]) for name in each[0]}
    )


@pytest.mark.parametrize("sampler", ["under", "over", "smote200"])
def test_the_correct_order_tests_each_original_row_once_and_never_trains_on_it(table, sampler):
    cv_bias(table, [sampler], model=Spy(), cv=4, reps=1, seed=1)
    correct = Spy.seen[:4]
    assert sorted(np.concatenate([test[:, 0] for _, _, test in correct])) == sorted(table[0][:, 0])
    for train, _, test in correct:
        assert not shared_rows(test, train).any()
        originals = train[shared_rows(train, table[0])]
        for row in train[~shared_rows(train, table[0])]:
            assert len(parents_of(row, originals)) == 2


def parents_of(row, originals):
    """The two originals that the row lies between, by their first value; or the row itself."""
    if row[0] in originals[:, 0]:
        return {row[0]}
    away = (originals - row) / np.linalg.norm(originals - row, axis=1, keepdims=True)
    return set(originals[np.nonzero(away @ away.T < -1 + 1e-12)[0], 0])


@pytest.mark.parametrize("sampler", ["over", "smote100", "smote200"])
def test_the_leak_is_what_the_rows_themselves_show(table, sampler):
    X, y = table
    results = cv_bias(table, [sampler], model=Spy(), cv=2, reps=1, seed=1)
    leaked = []
    for train, _, test in Spy.seen[2:]:
        trained = set().union(*(parents_of(row, X) for row in train))
        leaked += [bool(parents_of(row, X) & trained) for row in test if row[0] not in X[~y, 0]]
    assert 0 < np.mean(leaked) < 1
    assert estimates(results, "incorrect")["leak"] == pytest.approx(np.mean(leaked))


@pytest.mark.filterwarnings("ignore:SMOTE's k was lowered")
@pytest.mark.parametrize("model", [CART(), CART(cp=0, minsplit=6), KNN(3), KNN(3, "distance")], ids=repr)
def test_a_batch_of_fits_equals_the_same_fits_one_by_one(model):
    models = {"batch": model, "single": Wrapped(model)}
    table = cv_bias(NullGaussian(120, 9), model=models, cv=3, truth=50, reps=4, seed=1).table
    batch, single = (table.query("model == @name")["estimate"].to_numpy() for name in ("batch", "single"))
    np.testing.assert_allclose(batch, single, rtol=1e-12)
