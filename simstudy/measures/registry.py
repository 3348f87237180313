"""Measures by name, and what a study must know about them."""

from collections.abc import Callable
from typing import Any, TypeAlias

from simstudy.core.arrays import Floats
from simstudy.core.errors import InputError
from simstudy.core.naming import look_up
from simstudy.measures import classification
from simstudy.measures.calibration import calibration_intercept, calibration_slope
from simstudy.measures.own import OwnMeasure
from simstudy.measures.tally import Tally

Measure: TypeAlias = Callable[[Tally], Floats]

MEASURES: dict[str, Measure] = {
    measure.__name__: measure
    for measure in (
        classification.auc,
        classification.gm,
        classification.f1,
        classification.pa,
        classification.pa_min,
        classification.pa_maj,
        classification.balanced_accuracy,
        classification.precision,
        classification.pr_auc,
        classification.brier,
        calibration_intercept,
        calibration_slope,
    )
}
# These are often undefined in a single fold, and a mean over the other folds would be biased. So a study
# computes them on the pooled folds. Each comes with what can leave it undefined even then.
ALWAYS_POOLED: dict[Measure, str] = {
    classification.precision: "no row was predicted positive",
    calibration_intercept: "the model gave probabilities of exactly 0 or 1",
    calibration_slope: "the model gave probabilities of exactly 0 or 1, or they separate the classes",
}


def names() -> list[str]:
    """The measures of a set of predictions. A study also has "leak"."""
    return list(MEASURES)


def as_measure(item: Any) -> Measure:
    if isinstance(item, str):
        return look_up("measure", item, MEASURES)
    if not callable(item):
        raise InputError(f"{item!r} is no measure. Give a name, or a function such as f(y, predicted).")
    return OwnMeasure.of(item)


def needs_probabilities(measure: Measure | None) -> bool:
    if isinstance(measure, OwnMeasure):
        return "probabilities" in measure.wants
    return measure in (classification.brier, calibration_intercept, calibration_slope)
