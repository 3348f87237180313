"""Our side of each comparison. The R function of the same name in sides.R must give the same values."""

from typing import Any

import numpy as np
import pandas as pd

from r_compat import dmwr
from r_compat.generator import RRandom
from simstudy.core.arrays import Floats, Integers
from simstudy.crossval.api import cv_bias
from simstudy.data import encode_features
from simstudy.measures import score
from simstudy.models import CART

Values = dict[str, Any]
_MEASURES = ("auc", "gm", "f1", "pa", "pa_min", "pa_maj")


def generator(seed: int, sample_kind: str, calls: list[Values]) -> Values:
    rng = RRandom(seed, sample_kind)
    drawn = [getattr(rng, call["name"])(**call["arguments"]) for call in calls]
    return {"drawn": np.concatenate(drawn), "next_uniform": rng.runif(1)}


def tree(X: pd.DataFrame, y: Integers, X_new: pd.DataFrame, control: Values) -> Values:
    fit = CART(**control).fit(X, y)
    nodes, surrogates = fit.nodes(), fit.surrogates()
    inner = nodes[~nodes["leaf"]]
    return {
        **{name: nodes[name].to_numpy() for name in ("node", "n", "label")},
        **_described("split", inner, X),
        "improve": inner["improve"].to_numpy(float),
        "surrogate.node": surrogates["node"].to_numpy(float),
        **_described("surrogate", surrogates, X),
        "probability": fit.predict_proba(X_new)[:, 1],
        "prediction": fit.predict(X_new),
    }


def _described(prefix: str, splits: pd.DataFrame, X: pd.DataFrame) -> Values:
    def sides(split: Any) -> str:
        if isinstance(split.below, str):
            return "LR" if split.below == "left" else "RL"
        letters = dict.fromkeys(split.left_levels, "L") | dict.fromkeys(split.right_levels, "R")
        return "".join(letters.get(level, "-") for level in X[split.column].cat.categories)

    return {
        f"{prefix}.column": splits["column"].to_numpy(object),
        f"{prefix}.cut": splits["cut"].to_numpy(float),
        f"{prefix}.sides": np.array([sides(split) for split in splits.itertuples()], object),
    }


def smote(X: pd.DataFrame, y: Integers, seed: int, sample_kind: str, **options: Any) -> Values:
    rng = RRandom(seed, sample_kind)
    sampled, labels = dmwr.smote(X, y, rng=rng, **options)
    return {"y": labels, "X": encode_features(sampled)[0], "next_uniform": rng.runif(1)}


def measures(y: Integers, scores: Floats, threshold: float) -> Values:
    values = score(y, (scores > threshold).astype(int), scores, positive=1)
    return {name: values[name] for name in _MEASURES}


def replication(
    n: int, p: int, n_min: int, folds: int, samplers: list[str], seed: int, sample_kind: str
) -> Values:
    """One replication of the null study of Blagus & Lusa (2015), on one stream of R's."""
    rng = RRandom(seed, sample_kind)

    def resample(X: Floats, y: Integers, sampler: str) -> tuple[Floats, Integers]:
        minority, majority = np.flatnonzero(y == 1), np.flatnonzero(y == 0)
        if sampler == "none":
            return X, y
        if sampler == "under":
            rows = np.concatenate([minority, rng.sample(majority, len(minority))])
        elif sampler == "over":
            rows = np.concatenate([majority, rng.sample(minority, len(majority), True)])
        else:
            perc_over, k = int(sampler.removeprefix("smote")), min(5, len(minority) - 1)
            return dmwr.smote(X, y, perc_over=perc_over, perc_under=100, k=k, rng=rng)
        return X[rows], y[rows]

    def cross_validate(X: Floats, y: Integers, sampler: str) -> Any:
        fold, scored = np.empty(len(y), int), []
        for label in (0, 1):
            fold[y == label] = rng.sample(np.resize(np.arange(folds), np.sum(y == label)))
        for test in (fold == f for f in range(folds)):
            fit = CART().fit(*resample(X[~test], y[~test], sampler))
            values = score(y[test], fit.predict(X[test]), fit.predict_proba(X[test])[:, 1], positive=1)
            scored.append([values[name] for name in _MEASURES])
        return np.mean(scored, axis=0)

    X, y = rng.rnorm(n * p).reshape(p, n).T, np.repeat([1, 0], [n_min, n - n_min])
    arms = {}
    for sampler in samplers:
        arms[f"{sampler}.correct"] = cross_validate(X, y, sampler)
        if sampler != "none":
            arms[f"{sampler}.incorrect"] = cross_validate(*resample(X, y, sampler), "none")
    return arms | {"next_uniform": rng.runif(1)}


def study(X: pd.DataFrame, y: Integers, folds: int, seed: int, model: Any = "cart") -> Values:
    """`cv_bias` grows its trees in batches, which single fits do not test. R's side passes rpart as `model`."""
    results = cv_bias((X, y), model=model, cv=folds, measures=_MEASURES, positive=1, reps=1, seed=seed)
    if len(results.failures):
        raise RuntimeError(results.failures["error"].iloc[0])
    arms = results.table.groupby(["sampler", "order"], observed=True)["estimate"]
    return {f"{sampler}.{order}": estimates.to_numpy() for (sampler, order), estimates in arms}
