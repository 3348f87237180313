"""Rank statistics of many samples at once. Each row of a matrix is a sample, and NaN is a missing value."""

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers


def sorted_ranks(values: Floats, in_runs: bool = False) -> tuple[Integers, Floats, Floats]:
    """Each row's sorting order, midranks in that order (0 if missing), and sum of t³ - t over ties.

    `in_runs` says that each row is a few sorted runs, which merging orders fastest.
    """
    # NaN would send the sort down a slower path.
    keys = np.fmin(values, np.inf, order="C")
    order = keys.argsort(axis=1, kind="stable" if in_runs else None)
    keys.sort(axis=1, kind="stable" if in_runs else None)
    present, width = keys != np.inf, keys.shape[1]
    ranks = np.arange(1.0, width + 1) * present
    # A tie is a stretch of values that each equal the one before, and the value that they follow.
    repeats = np.zeros(keys.size + 1, dtype=np.bool_)
    repeats[:-1].reshape(keys.shape)[:, 1:] = (keys[:, 1:] == keys[:, :-1]) & present[:, 1:]
    first, last = np.flatnonzero(repeats[1:] != repeats[:-1]).reshape(-1, 2).T
    sizes, flat = last - first + 1, ranks.reshape(-1)
    flat[repeats[1:] | repeats[:-1]] = np.repeat(flat[first] + (sizes - 1) / 2, sizes)
    ties = np.bincount(first // width, sizes**3.0 - sizes, minlength=len(keys))
    return order, ranks, ties.astype(np.float64)


def centred_ranks(values: Floats) -> Floats:
    """Each row's midranks less their mean, in the values' own order; 0 if missing."""
    order, in_order, _ = sorted_ranks(values)
    ranks = np.empty_like(in_order)
    for line, places, found in zip(ranks, order, in_order, strict=True):
        present = np.count_nonzero(found)
        found[:present] -= (present + 1) / 2
        line[places] = found
    return ranks


def ranks_by_column(values: Floats) -> tuple[Floats, int]:
    """Midranks within each of many short, complete columns, and the sum of t³ - t over all ties.

    Counting the smaller values is many times faster than sorting so few.
    """
    below, equal = np.zeros((2, *values.shape), np.min_scalar_type(len(values)))
    for line in values:
        below += line < values
        equal += line == values
    tied = equal[equal > 1].astype(np.int64)
    ranks = equal * 0.5
    ranks += 0.5
    ranks += below
    return ranks, int((tied * tied - 1).sum())


def mann_whitney(first: Floats, second: Floats) -> tuple[Floats, Floats, Floats]:
    """U for the first sample, its excess over the null mean, and the two-sided p-value."""
    m, n = _count(~np.isnan(first)), _count(~np.isnan(second))
    order, ranks, ties = sorted_ranks(np.concatenate([np.sort(first), np.sort(second)], axis=1), in_runs=True)
    u = (ranks * (order < first.shape[1])).sum(axis=1) - m * (m + 1) / 2
    variance = m * n / 12 * (m + n + 1 - ties / np.maximum((m + n) * (m + n - 1), 1))
    return _normal_test(u, m * n / 2, variance, m * n > 0)


def wilcoxon(first: Floats, second: Floats) -> tuple[Floats, Floats, Floats]:
    """The rank sum V of positive differences, its excess over the null mean, and the two-sided p-value.

    Differences of zero are dropped, as in R.
    """
    difference = first - second
    size = np.where(difference == 0, np.nan, np.abs(difference))
    n = _count(~np.isnan(size))
    order, ranks, ties = sorted_ranks(size)
    v = (ranks * np.take_along_axis(difference > 0, order, axis=1)).sum(axis=1)
    variance = n * (n + 1) * (2 * n + 1) / 24 - ties / 48
    return _normal_test(v, n * (n + 1) / 4, variance, _count(~np.isnan(difference)) > 0)


def _count(flags: Flags) -> Floats:
    return np.asarray(np.count_nonzero(flags, axis=1), dtype=np.float64)


def _normal_test(
    statistic: Floats, mean: Floats, variance: Floats, testable: Flags
) -> tuple[Floats, Floats, Floats]:
    from scipy.special import ndtr

    excess = statistic - mean
    z = np.maximum(np.abs(excess) - 0.5, 0) / np.sqrt(np.where(variance > 0, variance, 1))
    return np.where(testable, statistic, np.nan), excess, np.where(testable, 2 * ndtr(-z), np.nan)
