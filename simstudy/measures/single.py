"""The measures of one set of predictions."""

from itertools import product
from typing import Any

import numpy as np

from simstudy.core.arrays import Flags, Floats, Labels
from simstudy.core.errors import InputError
from simstudy.core.parts import Parts
from simstudy.data.labels import encode_labels, factorize
from simstudy.measures.registry import MEASURES, needs_probabilities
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
    if probabilities is None:
        tally = _tally_by_rank(labels, called, ranking)
    else:
        rows = Parts.runs([len(labels)])
        predictions = Predictions.row_by_row(rows, ranking, called)
        tally = Tally.of(predictions, labels, rows.rows, np.zeros(1, np.int64), True)
    return {
        name: np.nan if probabilities is None and needs_probabilities(measure) else float(measure(tally)[0])
        for name, measure in MEASURES.items()
    }


def _tally_by_rank(labels: Labels, called: Flags, ranking: Floats) -> Tally:
    """No measure of a ranking tells apart the rows that lie between two positive ones, so they count as tied."""
    cuts = np.unique(ranking.compress(labels))
    counts = np.empty((2, 2 * len(cuts) + 1, 2))  # by label, place and prediction
    for label, call in product(range(2), repeat=2):
        run = np.sort(ranking.compress((labels == label) & (called == bool(call))))
        edges = np.column_stack([run.searchsorted(cuts, "left"), run.searchsorted(cuts, "right")]).ravel()
        counts[label, :, call] = np.diff(edges, prepend=0, append=len(run))
    n0, n1 = counts.reshape(2, -1)
    seen = np.flatnonzero(n0 + n1)
    return Tally(1, np.zeros_like(seen), (seen >> 1).astype(np.float64), (seen & 1) == 1, n0[seen], n1[seen])
