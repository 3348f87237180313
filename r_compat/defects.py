"""Where DMwR::SMOTE fails or misleads, for our copy of it and for the real one."""

import math
import warnings
from numbers import Real

import numpy as np

from r_compat.labelled import Labelled
from simstudy.core.arrays import Floats, Integers
from simstudy.core.errors import InputError, StudyWarning, whole_number
from simstudy.data.null import check_size

_CURE = "simstudy.samplers.DMwRSMOTE does not have this defect."


def checked_minority(data: Labelled, perc_over: float, perc_under: float, k: int) -> Integers:
    """The rows of the rarest class, the first on a tie. Refuses what DMwR fails on with no useful message."""
    whole_number("k", k, 1)
    for name, value in (("perc_over", perc_over), ("perc_under", perc_under)):
        if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
            raise InputError(f"{name} must be a percentage of at least 0, such as 200, not {value!r}.")
    if len(data.classes) < 2:
        raise InputError(f"The labels have only one class, {data.classes.tolist()[0]!r}. Two are needed.")
    if any(data.columns.ordered):
        name = data.columns.name(data.columns.ordered.index(True))
        raise InputError(f"DMwR fails on the ordered factor {name!r}. Make it numeric or unordered. {_CURE}")
    rarest = int(np.argmin(np.bincount(data.y)))
    minority, p = np.flatnonzero(data.y == rarest), data.X.shape[1]
    if perc_over < 100 and (p == 1 or perc_over / 100 * len(minority) < 2):
        raise InputError(
            f"With perc_over below 100 DMwR needs two columns and two chosen rows, but there are {p} and "
            f"{perc_over}% of {len(minority)}. Raise perc_over."
        )
    if (infinite := np.isinf(data.X[minority]).any(axis=0)).any():
        name = data.columns.name(int(np.argmax(infinite)))
        raise InputError(f"Column {name!r} is infinite in a minority row, which cannot be interpolated.")
    check_size(int(perc_over / 100 * len(minority) * (1 + perc_under / 100)), p)
    if len(data.classes) > 2:
        label = data.classes.tolist()[rarest]
        _warn(f"Of the {len(data.classes)} classes DMwR oversamples only the rarest, {label!r}.")
    return minority


def has_distances(base: Floats, data: Labelled) -> bool:
    """Whether DMwR can measure distances among these rows. Warns if it cannot, or if it does so wrongly."""
    ranges = np.ptp(base, axis=0)
    if not (ranges > 0).all():
        j = int(np.argmin(ranges > 0))
        _warn(
            f"Column {data.columns.name(j)!r} {'is constant' if ranges[j] == 0 else 'has a missing value'} among "
            "the minority rows, so DMwR has no distances and takes the first rows as neighbours, however far "
            f"away they are. {_CURE}"
        )
        return False
    if data.columns.has_factors:
        name = data.columns.name(int(np.argmax(data.columns.n_levels > 0)))
        _warn(f"DMwR counts rows with the same level of a factor, here {name!r}, as further apart. {_CURE}")
    return True


def warn_of_empty_rows(empty: int, rows: int, k: int) -> None:
    _warn(
        f"DMwR seeks k={k} neighbours among {rows} minority rows, so {empty} of the new rows have no numeric "
        f"values. Lower k to {rows - 1}. {_CURE}"
    )


def usable_k(data: Labelled, perc_over: float, perc_under: float, k: int) -> int:
    """Check a call to the real DMwR and warn of its defects. Return a `k` that leaves no row empty."""
    minority = checked_minority(data, perc_over, perc_under, k)
    rows = int(min(perc_over / 100, 1) * len(minority))
    if rows < 2:
        raise InputError("SMOTE needs at least 2 minority rows, but there is 1.")
    has_distances(data.X[minority], data)
    if k >= rows:
        _warn(f"There are only {rows} minority rows, so k was lowered from {k} to {rows - 1}.")
    return min(k, rows - 1)


def _warn(message: str) -> None:
    warnings.warn(message, StudyWarning, stacklevel=4)
