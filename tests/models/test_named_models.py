import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from simstudy import InputError, cv_bias, models
from simstudy.models import CART, KNN, GiniTree


def table(n=200, seed=0):
    rng = np.random.default_rng(seed)
    y = (np.arange(n) % 4 == 0).astype(int)
    return (rng.normal(size=(n, 4)) + 1.2 * y[:, None]) * [1, 100, 0.01, 5], y


@pytest.mark.parametrize("name", models.names())
def test_every_named_model_learns(name):
    X, y = table()
    X = X / X.std(axis=0)
    results = cv_bias((X, y), "none", model=name, cv=2, measures=["auc"], reps=1, seed=1)
    assert results.failures.empty and results.warnings.empty
    assert results.table["estimate"].item() > 0.7


@pytest.mark.parametrize("name", ["logistic", "naive-bayes", "linear-svm", "radial-svm", "mlp"])
def test_units_of_measurement_do_not_matter(name):
    X, y = table()
    first, second = (
        cv_bias((data, y), "none", model=name, cv=2, reps=1, seed=1).table["estimate"]
        for data in (X, X * [1000, 0.001, 7, 1] + 3)
    )
    np.testing.assert_allclose(first, second, atol=1e-9)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_standardized_knn_is_a_scaler_and_knn_fitted_within_each_fold(weights):
    X, y = table()
    X[:, 3] = 0.1
    X[0, 3] = 9  # constant in the training part of one fold
    folds = PredefinedSplit(np.arange(len(y)) % 3)
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(5, weights=weights))
    ours = KNN(5, weights, standardize=True)
    np.testing.assert_allclose(
        ours.fit(X[:150], y[:150]).predict_proba(X[150:]), peer.fit(X[:150], y[:150]).predict_proba(X[150:])
    )
    batch = cv_bias((X, y), "none", model=ours, cv=folds, measures=["auc"], reps=1, seed=1)
    expected = cross_val_score(peer, X, y, cv=folds, scoring="roc_auc").mean()
    assert batch.table["estimate"].item() == pytest.approx(expected, abs=1e-3)


def test_standardized_knn_leaves_factors_alone_and_skips_missing_values():
    X, y = table()
    X[::7, 1] = np.nan
    frame = pd.DataFrame(X).assign(site=np.resize(["a", "b", "c"], len(y)))
    scaled = frame.copy()
    scaled[[0, 1, 2, 3]] /= np.nanstd(X, axis=0)
    np.testing.assert_allclose(
        KNN(standardize=True).fit(frame, y).predict_proba(frame), KNN().fit(scaled, y).predict_proba(scaled)
    )


@pytest.mark.parametrize("seed", range(5))
def test_gini_tree_is_scikit_learns_and_not_rparts(seed):
    X, y = table(2000, seed)
    X = X.astype(np.float32)
    expected = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, y).predict_proba(X)
    # Sorted, because two columns may give the same counts on either side.
    np.testing.assert_allclose(
        np.sort(clone(GiniTree(3)).fit(X, y).predict_proba(X), 0), np.sort(expected, 0)
    )
    assert CART(cp=0, maxdepth=5).fit(X, y).get_n_leaves() < GiniTree(5).fit(X, y).get_n_leaves()
    assert (GiniTree().fit(X, y).predict(X) == y).all()


def test_the_grids():
    sizes = {"gini-tree": 3, "entropy-tree": 3, "knn": 4, "linear-svm": 2, "mlp": 3}
    assert pd.Series([name.split()[0] for name in models.grid()]).value_counts().to_dict() == sizes
    assert list(models.grid("Linear-SVM")) == ["linear-svm C=1", "linear-svm C=10"]
    X, y = table(40)
    widths = [net.fit(X, y)[-1].network_.coefs_[0].shape[1] for net in models.grid("mlp").values()]
    assert widths == [4, 2, 1]
    with pytest.raises(InputError, match="Did you mean 'knn'"):
        models.grid("kn")
    with pytest.raises(InputError, match="does not take these parameters"):
        models.get("logistic", depth=3)
