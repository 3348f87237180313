"""Checks of the arguments that users give to the diversity functions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simstudy.core.arrays import Floats
from simstudy.core.errors import InputError
from simstudy.data.columns import encode_features


def as_points(name: str, given: Any) -> Floats:
    """Rows of finite numbers. A flat list is one column."""
    listed = isinstance(given, Sequence)
    flat = all(map(np.isscalar, given)) if listed else np.ndim(given) == 1
    points, columns = encode_features(np.reshape(given, (-1, 1)) if flat else given)
    if columns.has_factors or not np.abs(points).max() < 1e100:
        unfit = (columns.n_levels > 0) | ~(np.abs(points) < 1e100).all(axis=0)
        raise InputError(
            f"{name} must hold finite numbers, but column {columns.name(int(unfit.argmax()))!r} has text, "
            "missing values or values beyond 1e100. Code, fill or drop them."
        )
    return points
