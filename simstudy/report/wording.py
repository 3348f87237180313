"""Figures and names as readers see them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simstudy.core.text import in_words
from simstudy.stats import STATS

TITLES = STATS | {
    "reps": "Replications",
    "failures": "Failures",
    "warnings": "Warnings",
    "auc": "AUC",
    "gm": "G-mean",
    "f1": "F1",
    "pa": "Accuracy",
    "pa_min": "Accuracy in the minority",
    "pa_maj": "Accuracy in the majority",
    "balanced_accuracy": "Balanced accuracy",
    "precision": "Precision",
    "pr_auc": "PR-AUC",
    "brier": "Brier score",
    "calibration_intercept": "Calibration intercept",
    "calibration_slope": "Calibration slope",
    "leak": "Leaked share of minority test rows",
    "correct": "Correct",
    "incorrect": "Incorrect",
    "gap": "Gap",
    "truth": "Truth",
    "bias_correct": "Bias, correct",
    "bias_incorrect": "Bias, incorrect",
}


def title(name: object) -> str:
    return TITLES.get(str(name), str(name))


def label(value: Any) -> str:
    """A cell as text: nothing for a missing value, and six significant digits for a fraction."""
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating):
        number = float(value)
        return f"{number:z.0f}" if number.is_integer() and abs(number) < 1e15 else f"{number:.6g}"
    return str(value)


def describe(row: Mapping[Any, Any]) -> str:
    """Such as "n = 10, sd = 2". A missing value is left out."""
    return ", ".join(f"{name} = {label(value)}" for name, value in row.items() if label(value))


def varying(frame: pd.DataFrame, names: Iterable[str]) -> list[str]:
    """Those of the columns that hold more than one value."""
    return [name for name in names if frame[name].nunique(dropna=False) > 1]


def listing(items: Sequence[object], most: int = 12) -> str:
    """Such as "a, b and c"."""
    words = [label(item) for item in items[:most]] + [f"{len(items) - most:,} more"] * (len(items) > most)
    return in_words(words)


def decimals(mcse: ArrayLike) -> int | None:
    """The decimals that show two digits of the largest Monte Carlo SE and, within reason, one of the least."""
    errors = np.atleast_1d(np.asarray(mcse, dtype=np.float64))
    errors = errors[np.isfinite(errors) & (errors > 0)]
    if not len(errors):
        return None
    most, least = (-math.floor(math.log10(error)) for error in (errors.max(), errors.min()))
    return max(0, min(max(most + 1, least), most + 3))


def with_mcse(value: float, mcse: float, digits: int | None = None) -> str:
    """Such as "0.402 (0.003)". Without `digits`, the error decides them."""
    if math.isnan(value):
        return ""
    digits = decimals(mcse) if digits is None else digits
    if digits is None or digits > 8 or abs(value) >= 1e9:
        shown = label(value) if float(value).is_integer() else f"{value:.4g}"
        return shown if math.isnan(mcse) else f"{shown} ({mcse:.2g})"
    # An error that is merely small must not read as none.
    error = f"{mcse:.1g}" if 0 < mcse < 0.5 * 10**-digits else f"{mcse:.{digits}f}"
    return f"{value:z.{digits}f}" + ("" if math.isnan(mcse) else f" ({error})")
