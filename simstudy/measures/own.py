"""A user's own function as a measure."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Any

import numpy as np

from simstudy.core.arrays import Floats
from simstudy.core.errors import InputError
from simstudy.measures.tally import Tally

# What a function wants is read from its arguments' names, which include those of scikit-learn's metrics.
_WANTS = {
    **dict.fromkeys(["predicted", "y_pred", "y2"], "predicted"),
    **dict.fromkeys(["scores", "y_score"], "scores"),
    **dict.fromkeys(["probabilities", "y_prob", "y_proba"], "probabilities"),
}


@dataclass(frozen=True, eq=False)
class OwnMeasure:
    """Calls `function(y, ...)` on the rows of each test set, in no particular order."""

    function: Callable[..., Any]
    wants: tuple[str, ...]

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "OwnMeasure":
        parameters = list(inspect.signature(function).parameters.values())[1:]
        positional = [item for item in parameters if item.kind <= item.POSITIONAL_OR_KEYWORD]
        # Optional arguments count for as long as they name something that we have.
        names = [
            item.name
            for item in takewhile(lambda item: item.default is item.empty or item.name in _WANTS, positional)
        ]
        if not names or not set(names) <= set(_WANTS):
            raise InputError(
                "A measure takes the true labels, then one or more arguments named predicted, scores or "
                f"probabilities, as in f(y, predicted). This one has ({', '.join(names)}) after the first."
            )
        if (
            getattr(function, "__name__", "") == "log_loss"
        ):  # scikit-learn long called its probabilities y_pred
            names = ["probabilities"]
        return cls(function, tuple(_WANTS[name] for name in names))

    def __call__(self, tally: Tally) -> Floats:
        values = np.full(tally.sets, np.nan)
        if "probabilities" in self.wants and not tally.has_probabilities:
            return values
        counts = np.column_stack([tally.n0, tally.n1]).astype(np.int64).ravel()
        entry, y = np.divmod(np.arange(len(counts)).repeat(counts), 2)
        given = [
            (tally.positive.astype(np.int64) if want == "predicted" else tally.score)[entry]
            for want in self.wants
        ]
        for i, (first, last) in enumerate(
            pairwise(np.searchsorted(tally.set_of[entry], range(tally.sets + 1)))
        ):
            value = self.function(y[first:last], *(column[first:last] for column in given))
            values[i] = np.nan if value is None else float(value)
        return np.where(np.isfinite(values), values, np.nan)
