"""The 11-arm null study in scikit-learn and imbalanced-learn, tuned as a careful user would tune it.

Input checks are off, indexing and measures are NumPy's, and only the tree and SMOTE come from the libraries.
"""

import numpy as np
import sklearn
from imblearn.over_sampling import SMOTE
from sklearn.tree import DecisionTreeClassifier


def tree(X, y):
    """A model is fitted by a function that returns its scoring function."""
    fitted = DecisionTreeClassifier(max_depth=30).fit(X.astype(np.float32), y, check_input=False)
    return lambda new: fitted.predict_proba(new.astype(np.float32), check_input=False)[:, 1]


def classifier(make):
    def fit(X, y):
        fitted = make().fit(X, y)
        return lambda new: fitted.predict_proba(new)[:, 1]

    return fit


def replicate(rng, n, p, minority, folds, truth=0, fit=tree):
    """One replication on null data, with `truth` fresh rows."""

    def draw(rows):
        return rng.standard_normal((rows, p)), (np.arange(rows) < round(rows * minority)).astype(int)

    return on_table(rng, *draw(n), folds, fit, draw(truth) if truth else None)


def on_table(rng, X, y, folds, fit=tree, fresh=None):
    """The six measures of each arm, averaged over its folds."""
    fold = _deal(rng, y, folds)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        arms = {("none", "correct"): _cross_validate(rng, X, y, fold, "none", fit, fresh)}
        for sampler in ("under", "over", "smote100", "smote200", "smote500"):
            arms[sampler, "correct"] = _cross_validate(rng, X, y, fold, sampler, fit, fresh)
            sampled_X, sampled_y = _sample(rng, X, y, sampler)
            sampled_fold = _deal(rng, sampled_y, folds)
            arms[sampler, "incorrect"] = _cross_validate(rng, sampled_X, sampled_y, sampled_fold, "none", fit)
    return arms


def _deal(rng, y, folds):
    fold = np.empty(len(y), int)
    fold[np.lexsort((rng.random(len(y)), y))] = np.arange(len(y)) % folds
    return fold


def _sample(rng, X, y, sampler):
    if sampler == "none":
        return X, y
    few, many = np.flatnonzero(y), np.flatnonzero(y == 0)
    if sampler == "under":
        rows = np.concatenate([rng.choice(many, len(few), replace=False), few])
    elif sampler == "over":
        rows = np.concatenate([many, rng.choice(few, len(many))])
    else:
        new = int(sampler.removeprefix("smote")) // 100 * len(few)
        rows = np.concatenate([rng.choice(many, new), few])
        smote = SMOTE(
            sampling_strategy={1: len(few) + new},
            k_neighbors=min(5, len(few) - 1),
            random_state=int(rng.integers(2**31)),
        )
        return smote.fit_resample(X[rows], y[rows])
    return X[rows], y[rows]


def _cross_validate(rng, X, y, fold, sampler, fit, fresh=None):
    scores = []
    for tested in np.arange(fold.max() + 1)[:, None] == fold:
        predict = fit(*_sample(rng, X[~tested], y[~tested], sampler))
        tests = [(X[tested], y[tested]), *([fresh] if fresh else [])]
        scores.append([_measures(labels == 1, predict(rows)) for rows, labels in tests])
    return np.mean(scores, axis=0)


def _measures(positive, score):
    called, negatives = score > 0.5, np.sort(score[~positive])
    wins = negatives.searchsorted(score[positive], "left") + negatives.searchsorted(score[positive], "right")
    pa_min, pa_maj = called[positive].mean(), 1 - called[~positive].mean()
    f1 = 2 * (called & positive).sum() / (called.sum() + positive.sum())
    return (
        wins.mean() / 2 / len(negatives),
        np.sqrt(pa_min * pa_maj),
        f1,
        (called == positive).mean(),
        pa_min,
        pa_maj,
    )
