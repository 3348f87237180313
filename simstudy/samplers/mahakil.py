"""MAHAKIL: generations of midpoints between unlike minority rows."""

from dataclasses import dataclass

import numpy as np

from simstudy.core.arrays import Floats
from simstudy.samplers.geometry import centre_of
from simstudy.samplers.oversampling import NewRows, Oversampler, Task
from simstudy.samplers.ranges import Ranges

_ROUNDING = 1e-10


@dataclass(eq=False, repr=False, kw_only=True)
class MAHAKIL(Oversampler):
    """Pair outer with inner minority rows, and halve the segment between each pair again and again.

    After Bennin et al. (2018). Rows are ranked by Mahalanobis distance from the minority's mean, and the j-th of
    the outer half is paired with the j-th of the inner half. Nothing is random.

    Parameters
    ----------
    proportion : as in `SMOTE`.
    """

    def new_rows(self, task: Task) -> NewRows:
        # With no more rows than columns all distances are equal, and rounding error must not rank them.
        order = np.argsort(-np.round(_leverages(task.minority) / _ROUNDING), kind="stable")
        n_pairs = len(order) // 2
        pairs, fractions, left, size = [], [], task.wanted, 1
        while left:
            taken = min(left, n_pairs * size)
            # Each pair has `size` children in this generation. A last, partial one is thinned evenly.
            pair, child = np.divmod((2 * np.arange(taken) + 1) * (n_pairs * size) // (2 * taken), size)
            pairs.append(pair)
            fractions.append((child + 0.5) / size)
            left, size = left - taken, 2 * size
        pair = np.concatenate(pairs)
        return task.between(order[:n_pairs][pair], order[-n_pairs:][pair], np.concatenate(fractions))


def _leverages(X: Floats) -> Floats:
    """In proportion to the squared Mahalanobis distances, by the pseudo-inverse of the covariance."""
    scaled = Ranges(X).scale(X)
    directions, spreads, _ = np.linalg.svd(scaled - centre_of(scaled), full_matrices=False)
    return np.square(directions[:, spreads > _ROUNDING * spreads[0]]).sum(axis=1)  # type: ignore[no-any-return]
