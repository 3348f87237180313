"""Interpolated rows whose parent is gone, as after cleaning or in a part of a sampled table.

They lie between no two rows. But two of them with the same lost parent lie in one plane with their other parents.
"""

from itertools import combinations

import numpy as np

from simstudy.audit.precision import Precision
from simstudy.audit.replicas import exceeds
from simstudy.core.arrays import Flags, Floats
from simstudy.neighbours import nearest

_PROBED, _NEIGHBOURS = 300, 30
_LEVEL, _LEAST_SHARE = 0.01, 0.04
_FINEST = 1e-6  # of a column's spread; determinants lose what is finer


def has_orphans(own: Floats, other: Floats, precision: Precision) -> bool:
    """Whether the rows left in a class lie in planes of four far more often than those of the other class."""
    flat = _in_planes(own, precision)
    return bool(flat.sum() > _LEAST_SHARE * len(flat)) and exceeds(flat, _in_planes(other, precision), _LEVEL)


def _in_planes(X: Floats, precision: Precision) -> Flags:
    """For a sample of rows, whether each shares a plane with three of its neighbours."""
    mostly_present = np.isfinite(X[:, precision.columns]).mean(axis=0) > 0.8
    precision = precision.only(mostly_present)
    standard = (X[:, precision.columns] - precision.origin) / precision.spread
    standard = standard[np.isfinite(standard).all(axis=1)]
    if min(standard.shape) < 3 or len(standard) < 4:
        return np.zeros(0, np.bool_)
    probed = np.random.default_rng(0).permutation(len(standard))[:_PROBED]
    k = min(_NEIGHBOURS, len(standard) - 1)
    neighbours = nearest(standard, k + 1, standard[probed]).positions[:, 1:]
    slack = np.maximum(precision.tolerance / precision.spread, _FINEST)
    a, b, c = np.array(list(combinations(range(k), 3))).T
    flat = np.zeros(len(probed), np.bool_)
    for i, row in enumerate(probed):
        arms = (standard[neighbours[i]] - standard[row]) / slack
        dots = arms @ arms.T
        aa, bb, cc, ab, ac, bc = dots[a, a], dots[b, b], dots[c, c], dots[a, b], dots[a, c], dots[b, c]
        volumes = aa * (bb * cc - bc**2) - ab * (ab * cc - bc * ac) + ac * (ab * bc - bb * ac)
        areas = aa * bb - ab**2 + aa * cc - ac**2 + bb * cc - bc**2
        # Their ratio is the squared thickness. Rounding alone gives at most a third for each column.
        flat[i] = np.any(volumes < areas * len(slack) / 3)
    return flat
