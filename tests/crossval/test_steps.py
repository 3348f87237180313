"""Transformers fitted before the split and inside the folds."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from simstudy import cv_bias
from simstudy.data import NullGaussian
from simstudy.models import CART


@pytest.mark.parametrize("model", [CART(), LogisticRegression()], ids=repr)
@pytest.mark.parametrize("step", [SelectKBest(k=3), PCA(2), StandardScaler(), SimpleImputer()], ids=repr)
def test_both_orders_are_scikit_learns(step, model):
    X, y = NullGaussian(60, 20, 0.3).draw(np.random.default_rng(0))
    if isinstance(step, SimpleImputer):
        X[X > 1] = np.nan
    cv = StratifiedKFold(3)
    results = cv_bias((X, y), [step], model=model, cv=cv, measures=["auc", "leak"], reps=1, seed=1)
    inside = cross_val_score(make_pipeline(step, model), X, y, cv=cv, scoring="roc_auc").mean()
    before = cross_val_score(model, step.fit_transform(X, y), y, cv=cv, scoring="roc_auc").mean()
    np.testing.assert_allclose(results.table["estimate"], [inside, np.nan, before, np.nan])


def test_selection_before_the_split_finds_signal_in_noise():
    source, steps = NullGaussian(60, 500, 0.3), {"select": SelectKBest(k=10)}
    results = cv_bias(source, steps, model="knn", cv=3, truth=100, measures=["auc"], reps=40, seed=1)
    auc = results.summary().set_index("quantity")
    for honest in ("correct", "truth"):
        assert abs(auc["mean"][honest] - 0.5) < 4 * auc["mcse"][honest]
    assert auc["mean"]["gap"] > 10 * auc["mcse"]["gap"]
    assert results.finding().startswith("Fitting a step before the split overstates")
