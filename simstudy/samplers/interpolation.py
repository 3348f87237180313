"""The one interpolation: a new row on the segment from a base row to a partner."""

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.core.jit import kernel


def interpolate(X: Floats, parents: Integers, uniforms: Floats, n_levels: Integers) -> Floats:
    """A new row for each (base, partner) in `parents`.

    Each row of `uniforms` holds the fraction of the way to the partner, and then a number for each factor,
    which takes the partner's level if that is at most a half. A number is missing where a parent's is.
    """
    new = np.empty((len(parents), X.shape[1]))
    factors = n_levels.nonzero()[0]
    pairs, uniforms = np.ascontiguousarray(parents, np.int64), np.ascontiguousarray(uniforms, np.float64)
    _interpolate(X, pairs, uniforms.reshape(len(pairs), 1 + len(factors)), factors, new)
    return new


@kernel
def _interpolate(X: Floats, parents: Integers, uniforms: Floats, factors: Integers, new: Floats) -> None:
    for i in range(len(new)):
        base, partner, row, fraction = X[parents[i, 0]], X[parents[i, 1]], new[i], uniforms[i, 0]
        for j in range(len(row)):
            row[j] = base[j] + fraction * (partner[j] - base[j])
        for f in range(len(factors)):
            j = factors[f]
            row[j] = partner[j] if uniforms[i, 1 + f] <= 0.5 else base[j]
