"""DMwR::SMOTE bit for bit, defects included: R's random numbers fed to simstudy's own kernels."""

from typing import Any

import numpy as np

from r_compat.defects import checked_minority, has_distances, warn_of_empty_rows
from r_compat.generator import RRandom, interleaved
from r_compat.labelled import Labelled
from simstudy.core.arrays import Floats, Integers
from simstudy.core.errors import InputError, whole_number
from simstudy.neighbours import INVERTED_FACTOR, NUMERIC, nearest
from simstudy.samplers.interpolation import interpolate


def smote(
    X: Any,
    y: Any,
    *,
    perc_over: float = 200,
    perc_under: float = 200,
    k: int = 5,
    rng: RRandom,
    target_position: int | None = None,
) -> tuple[Any, Any]:
    """The rows of `DMwR::SMOTE(y ~ ., data, perc.over, k, perc.under)`, and its effect on R's stream.

    It returns the sampled majority, the minority, then the new rows, as arrays or in pandas like the input.
    Text columns count as factors. `target_position` is the response's place among the columns of R's data
    frame, from 0, if it is not the last. DMwR's defects are copied, with a warning when one changes the rows;
    for new work use `simstudy.samplers.DMwRSMOTE`.
    """
    if not isinstance(rng, RRandom):
        raise InputError(f"rng must be R's generator, such as RRandom(1), not {rng!r}.")
    data = Labelled.of(X, y)
    minority = checked_minority(data, perc_over, perc_under, k)
    order = _column_order(data.X.shape[1], target_position)
    n_levels, k = data.columns.n_levels[order], int(k)

    chosen = minority if perc_over >= 100 else rng.sample(minority, int(perc_over / 100 * len(minority)))
    rows, measurable = len(chosen), has_distances(data.X[chosen], data)
    # The extra row of missing values stands for the neighbours that DMwR seeks beyond the last row.
    base = np.full((rows + 1, len(order)), np.nan)
    base[:rows] = data.X[np.ix_(chosen, order)]
    starts = np.arange(rows).repeat(max(int(perc_over / 100), 1))
    picks, uniforms = interleaved(rng, k, len(starts), 1 + int(np.count_nonzero(n_levels)))
    # DMwR drops the first of the sorted rows, which need not be the row itself.
    ranks = np.minimum(picks + 1, rows)
    partners = _by_distance(base[:rows], n_levels, min(k + 1, rows))[starts, ranks] if measurable else ranks
    if empty := int(np.count_nonzero(partners == rows)):
        warn_of_empty_rows(empty, rows, k)
    new = interpolate(base, np.column_stack([starts, partners]), uniforms, n_levels)

    rarest = data.y[minority[0]]
    majority = rng.sample(np.flatnonzero(data.y != rarest) + 1, int(perc_under / 100 * len(new)), True) - 1
    kept = np.concatenate([majority, minority])
    labels = np.concatenate([data.y[kept], np.full(len(new), rarest)])
    return data.restore(np.concatenate([data.X[kept], new[:, np.argsort(order)]]), labels)


def _column_order(p: int, target_position: int | None) -> Integers:
    """DMwR swaps the response with the last column, which changes the order of its sums and draws."""
    position = p if target_position is None else whole_number("target_position", target_position, 0, p)
    return np.arange(p) if position == p else np.insert(np.arange(p - 1), position, p - 1)


def _by_distance(base: Floats, n_levels: Integers, count: int) -> Integers:
    """The `count` nearest rows to each, itself among them, and then the number of the missing row."""
    kinds = np.where(n_levels, INVERTED_FACTOR, NUMERIC)
    found = nearest(base, count, kinds=kinds, by_range=True, skip_self=False).positions
    return np.column_stack([found, np.full(len(base), len(base))])
