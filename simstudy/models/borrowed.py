"""scikit-learn's classifiers, set up as the published protocols use them. Each is imported on first use.

Parameters go to the classifier itself. Where scale matters, the columns are standardised by the training rows.
"""

from typing import Any

import numpy as np


def _standardized(model: Any) -> Any:
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler

    return Pipeline([("scale", StandardScaler()), ("model", model)])


def entropy_tree(**params: Any) -> Any:
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(criterion="entropy", **params)


def random_forest(**params: Any) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(**params)


def naive_bayes(**params: Any) -> Any:
    from sklearn.naive_bayes import GaussianNB

    # Its variance floor is a share of the largest variance, so raw units would let one column blur the rest.
    return _standardized(GaussianNB(**params))


def logistic(**params: Any) -> Any:
    from sklearn.linear_model import LogisticRegression

    return _standardized(LogisticRegression(**{"C": np.inf, "max_iter": 1000, **params}))


def linear_svm(**params: Any) -> Any:
    from sklearn.svm import LinearSVC

    return _standardized(LinearSVC(**{"dual": False, **params}))


def radial_svm(**params: Any) -> Any:
    from sklearn.svm import SVC

    return _standardized(SVC(**{"gamma": "auto", **params}))


def mlp(**params: Any) -> Any:
    from simstudy.models.mlp import MLP

    return _standardized(MLP(**params))
