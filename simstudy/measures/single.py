"""The measures of one set of predictions."""

from typing import Any

import numpy as np

from simstudy.core.errors import InputError
from simstudy.core.parts import Parts
from simstudy.data.labels import encode_labels, factorize
from simstudy.measures.registry import MEASURES
from simstudy.measures.tally import Tally
from simstudy.models.batch import Predictions


def score(
    y: Any, predicted: Any, scores: Any = None, *, probabilities: Any = None, positive: Any = None
) -> dict[str, float]:
    """Every measure, by name, of the `predicted` labels against the true labels `y`.

    `scores` rank the rows for `auc` and `pr_auc`, higher for the positive class; without them the predictions
    do. Give `probabilities` of the positive class in their place to get `brier` and calibration too. What is
    undefined is NaN. The positive class is the rarer in `y` unless it is named.
    """
    if probabilities is not None:
        if scores is not None:
            raise InputError("Give either scores or probabilities. Probabilities serve as scores too.")
        scores = np.asarray(probabilities, np.float64)
        if (scores < 0).any() or (scores > 1).any():
            raise InputError("probabilities must be from 0 to 1. Give any other ranking as `scores`.")
    labels, classes = encode_labels(y, positive)
    codes, seen = factorize(predicted, "predicted")
    if strange := set(seen) - set(factorize(y, "y")[1]):
        raise InputError(
            f"The prediction {strange.pop()!r} is not among the labels. Give scores as `scores`."
        )
    called = np.array([label == classes.positive for label in seen])[codes]
    ranking = np.asarray(called if scores is None else scores, np.float64)
    if not labels.shape == called.shape == ranking.shape or np.isnan(ranking).any():
        raise InputError("Give one prediction, and one score that is not NaN, for each label.")
    rows = Parts.runs([len(labels)])
    predictions = Predictions.row_by_row(rows, ranking, called)
    tally = Tally.of(predictions, labels, rows.rows, np.zeros(1, np.int64), probabilities is not None)
    return {name: float(measure(tally)[0]) for name, measure in MEASURES.items()}
