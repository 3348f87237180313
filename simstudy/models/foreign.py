"""Any scikit-learn classifier as the model of a study."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from simstudy.core.arrays import Floats
from simstudy.core.foreign import seeded_copy
from simstudy.core.parts import Parts
from simstudy.data.table import Table
from simstudy.models.batch import Predictions
from simstudy.models.presentation import Presentation


class ForeignFits:
    """A seeded copy of `model` fitted to each sample, with the positive class as 1."""

    def __init__(self, model: Any, table: Table, samples: Parts, rngs: Iterable[np.random.Generator]) -> None:
        labels, any_missing = (table.classes.negative, table.classes.positive), bool(np.isnan(table.X).any())
        self._fits = []
        for rows, rng in zip(samples, rngs, strict=True):
            fresh, X = seeded_copy(model, rng, labels), table.X[rows]
            present = Presentation(fresh, table.columns, X, any_missing)
            fresh.fit(present(X), table.y[rows].astype(np.int64))
            self._fits.append((fresh, present))

    def predict(self, X: Floats, rows: Parts) -> Predictions:
        scores, positives = [], []
        for (fit, present), part in zip(self._fits, rows, strict=True):
            given = present(X[part])
            predicted = np.asarray(fit.predict(given))
            if not ((predicted == 0) | (predicted == 1)).all():
                raise ValueError("The model's predict must give the labels that it was fitted to, 0 and 1.")
            positives.append(predicted == 1)
            if hasattr(fit, "predict_proba"):
                scores.append(np.asarray(fit.predict_proba(given))[:, 1])
            else:
                scores.append(
                    fit.decision_function(given) if hasattr(fit, "decision_function") else positives[-1]
                )
        score = np.concatenate(scores, dtype=np.float64)
        if np.isnan(score).any():
            raise ValueError("The model gave scores that are NaN.")
        return Predictions.row_by_row(rows, score, np.concatenate(positives))
