"""Steps other than sampling that people do before the split: selection, imputation, scaling and the like."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simstudy.core.arrays import Floats
from simstudy.core.foreign import seeded_copy
from simstudy.core.parts import Parts, offsets
from simstudy.data.columns import encode_features
from simstudy.data.table import Table
from simstudy.models.batch import Fits, Predictions
from simstudy.models.presentation import Presentation


@dataclass(frozen=True)
class Step:
    """A scikit-learn transformer in a sampler's place."""

    wrapped: Any


class FittedStep:
    """A seeded copy of a step, fitted to a table. `output` is that table transformed."""

    def __init__(self, step: Step, table: Table, any_missing: bool, rng: np.random.Generator) -> None:
        self._step = seeded_copy(step.wrapped, rng, (table.classes.negative, table.classes.positive))
        self._present = Presentation(self._step, table.columns, table.X, any_missing)
        transformed = self._step.fit_transform(self._present(table.X.copy()), table.y.astype(np.int64))
        X, columns = encode_features(_dense(transformed))
        self.output = replace(table, X=X, columns=columns)

    def transform(self, X: Floats) -> Floats:
        return self.output.columns.encode(_dense(self._step.transform(self._present(X))))


class StepThenModel:
    """The correct order: in each fold the step, like the model, sees only the training rows."""

    def __init__(
        self,
        step: Step,
        fit_model: Callable[[Table, Parts, list[np.random.Generator]], Fits],
        table: Table,
        training: Parts,
        rngs: Iterable[np.random.Generator],
    ) -> None:
        any_missing = bool(np.isnan(table.X).any())
        self._folds = []
        for rows, rng in zip(training, rngs, strict=True):
            fitted = FittedStep(
                step, replace(table, X=table.X[rows], y=table.y[rows], groups=None), any_missing, rng
            )
            self._folds.append((fitted, fit_model(fitted.output, Parts.runs([len(rows)]), [rng])))

    def predict(self, X: Floats, rows: Parts) -> Predictions:
        each = [
            fits.predict(step.transform(X[part]), Parts.runs([len(part)]))
            for (step, fits), part in zip(self._folds, rows, strict=True)
        ]
        starts = offsets([len(fold.score) for fold in each])
        return Predictions(
            (np.concatenate([fold.outcome for fold in each]) + rows.per_row(starts[:-1])).astype(np.uint32),
            np.concatenate([fold.score for fold in each]),
            np.concatenate([fold.positive for fold in each]),
            starts,
        )


def _dense(X: Any) -> Any:
    return X.toarray() if hasattr(X, "toarray") else X
