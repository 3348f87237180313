"""The 11-arm null study in scikit-learn and imbalanced-learn, tuned as a careful user would tune it.

Input checks are off, indexing and measures are NumPy's, and only the tree and SMOTE come from the libraries.
"""

import numpy as np
import sklearn
from imblearn.over_sampling import SMOTE
from sklearn.tree import DecisionTreeClassifier


def replicate(rng, n, p, minority, folds):
    """One replication: the six measures of each arm, averaged over its folds."""
    X, y = rng.standard_normal((n, p)), (np.arange(n) < round(n * minority)).astype(int)
    fold = _deal(rng, y, folds)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        arms = {("none", "correct"): _cross_validate(rng, X, y, fold, "none")}
        for sampler in ("under", "over", "smote100", "smote200", "smote500"):
            arms[sampler, "correct"] = _cross_validate(rng, X, y, fold, sampler)
            sampled_X, sampled_y = _sample(rng, X, y, sampler)
            sampled_fold = _deal(rng, sampled_y, folds)
            arms[sampler, "incorrect"] = _cross_validate(rng, sampled_X, sampled_y, sampled_fold, "none")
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


def _cross_validate(rng, X, y, fold, sampler):
    scores = []
    for tested in np.arange(fold.max() + 1)[:, None] == fold:
        train_X, train_y = _sample(rng, X[~tested], y[~tested], sampler)
        tree = DecisionTreeClassifier(max_depth=30).fit(
            train_X.astype(np.float32), train_y, check_input=False
        )
        score = tree.predict_proba(X[tested].astype(np.float32), check_input=False)[:, 1]
        scores.append(_measures(y[tested] == 1, score))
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
