"""Range-scaled columns, and DBSCAN's radius on them, for the samplers that cluster the minority by density."""

from collections.abc import Callable
from dataclasses import field
from typing import Any

import numpy as np

from simstudy.core.arrays import Floats
from simstudy.samplers.clustering import core_distances
from simstudy.samplers.parameters import finite_number

AUTO = "auto"


class Ranges:
    """Maps each column to [0, 1] by its range in `X`; a constant column becomes 0."""

    def __init__(self, X: Floats) -> None:
        self.low, span = X.min(axis=0), np.ptp(X, axis=0)
        self.span = np.where(span > 0, span, 1.0)

    def scale(self, X: Floats) -> Floats:
        return (X - self.low) / self.span  # type: ignore[no-any-return]


def radius(X: Floats, eps: float | str, min_pts: int) -> float:
    """`eps`, or for "auto" the radius that makes half the rows core points."""
    if eps != AUTO:
        return float(eps)
    cores = core_distances(X, min_pts)
    # Where duplicates alone make half the rows core points, the other rows set the radius.
    cores = cores if np.median(cores) > 0 else cores[cores > 0]
    return float(np.median(cores)) if len(cores) and min_pts <= len(X) else 0.0


def positive(name: str, value: Any) -> float:
    """`value` as a finite number above 0, or an error that names the argument."""
    return finite_number(name, value, above=True)


def auto_or(check: Callable[[str, Any], Any]) -> Any:
    """A field for "auto", its default, or a value that passes `check`."""

    def either(name: str, value: Any) -> Any:
        return AUTO if isinstance(value, str) and value == AUTO else check(f"{name}, unless 'auto',", value)

    return field(default=AUTO, metadata={"check": either})
