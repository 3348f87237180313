"""k-means, DBSCAN and OPTICS, in memory that grows with the rows alone.

A study clusters thousands of small sets, where scikit-learn's versions spend milliseconds on each call.
"""

import math
from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers
from simstudy.core.jit import inline, kernel
from simstudy.neighbours import nearest
from simstudy.neighbours.squares import CHUNK, squares_to

NOISE = -1
_MOST_STEPS = 300
_TOLERANCE = 1e-4  # the centres' squared move that ends k-means, as a share of the columns' mean variance


class Clusters(NamedTuple):
    labels: Integers  # for each row, its nearest centre
    centres: Floats


def k_means(X: Floats, k: int, rng: np.random.Generator) -> Clusters:
    """Lloyd's algorithm from k-means++ seeds. No cluster is empty, so there may be fewer than `k`."""
    X = np.require(X, np.float64, ["C", "W"])
    seeds = np.empty(min(k, len(X)), np.int64)
    found = _seed(X, rng.random(len(seeds)), np.full(len(X), np.inf), seeds)
    return settle(X, X[seeds[:found]])


def settle(X: Floats, centres: Floats) -> Clusters:
    """Lloyd's algorithm from these centres."""
    # Measured from one row, a constant column is exactly 0 in every centre.
    origin = X[0]
    X, centres = X - origin, centres - origin
    labels, sizes = np.empty(len(X), np.int64), np.empty(len(centres), np.int64)
    enough, space = _TOLERANCE * X.var(axis=0).mean(), np.empty((2, CHUNK))
    _lloyd(X, np.array(X.T, order="C"), centres, enough, space, np.empty_like(centres), sizes, labels)
    return Clusters((np.cumsum(sizes > 0) - 1)[labels], centres[sizes > 0] + origin)


def core_distances(X: Floats, min_pts: int) -> Floats:
    """The radius at which each row has `min_pts` rows around it, itself included; infinite if it never has."""
    if min_pts == 1 or min_pts > len(X):
        return np.full(len(X), 0.0 if min_pts == 1 else np.inf)
    return np.sqrt(nearest(X, min_pts - 1, distances=True).squared_distances[:, -1])


def dbscan(X: Floats, eps: float, min_pts: int) -> Integers:
    """Each row's cluster, counted from 0, or NOISE (Ester et al. 1996)."""
    X = np.require(X, np.float64, ["C", "W"])
    labels = np.full(len(X), NOISE)
    _flood(X, float(eps), core_distances(X, min_pts) <= eps, np.empty(len(X), np.int64), labels)
    return labels


def reachabilities(X: Floats, cores: Floats) -> Floats:
    """OPTICS with unlimited radius (Ankerst et al. 1999). It starts at row 0, which gets its core distance."""
    reach = np.full(len(X), np.inf)
    reach[0] = cores[0]
    _walk(np.require(X, np.float64, ["C", "W"]), cores, np.zeros(len(X), bool), reach)
    return reach


@inline
def _squared(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += (a[j] - b[j]) * (a[j] - b[j])
    return total


@kernel
def _seed(X: Floats, uniforms: Floats, gaps: Floats, seeds: Integers) -> int:
    seeds[0] = int(uniforms[0] * len(X))
    for count in range(1, len(seeds)):
        total = 0.0
        for i in range(len(X)):
            gaps[i] = min(gaps[i], _squared(X[i], X[seeds[count - 1]]))
            total += gaps[i]
        if total == 0:
            return count
        left = uniforms[count] * total
        for i in range(len(X)):
            if gaps[i] > 0 and left >= 0:
                seeds[count] = i
                left -= gaps[i]
    return len(seeds)


@kernel
def _lloyd(
    X: Floats,
    columns: Floats,
    centres: Floats,
    enough: float,
    space: Floats,
    sums: Floats,
    sizes: Integers,
    labels: Integers,
) -> None:
    move = np.inf
    for step in range(_MOST_STEPS + 1):
        for c in range(len(centres)):
            sizes[c] = 0
            for j in range(X.shape[1]):
                sums[c, j] = 0.0
        for first in range(0, len(X), CHUNK):
            best = labels[first : first + CHUNK]
            _assign(columns, first, centres, space[0][: len(best)], space[1], best)
            for i in range(len(best)):
                sizes[best[i]] += 1
                row, total = X[first + i], sums[best[i]]
                for j in range(len(row)):
                    total[j] += row[j]
        if move <= enough or step == _MOST_STEPS:
            return
        move = 0.0
        for c in range(len(centres)):
            for j in range(X.shape[1] if sizes[c] else 0):
                move += (sums[c, j] / sizes[c] - centres[c, j]) ** 2
                centres[c, j] = sums[c, j] / sizes[c]


@inline
def _assign(
    columns: Floats, first: int, centres: Floats, squares: Floats, least: Floats, best: Integers
) -> None:
    """The nearest centre of each row from `first` on; the earlier one on a tie."""
    for i in range(len(best)):
        best[i], least[i] = 0, np.inf
    for c in range(len(centres)):
        squares_to(centres[c], columns, first, squares)
        for i in range(len(best)):
            # Written as arithmetic, since a conditional store is slow.
            best[i], least[i] = max(best[i], c * (squares[i] < least[i])), min(least[i], squares[i]) + 0.0


@kernel
def _flood(X: Floats, eps: float, core: Flags, stack: Integers, labels: Integers) -> None:
    cluster = 0
    for start in range(len(X)):
        if not core[start] or labels[start] != NOISE:
            continue
        labels[start], stack[0], held = cluster, start, 1
        while held:
            held -= 1
            row = X[stack[held]]
            for i in range(len(X)):
                if labels[i] == NOISE and math.sqrt(_squared(row, X[i])) <= eps:
                    labels[i] = cluster
                    if core[i]:
                        stack[held] = i
                        held += 1
        cluster += 1


@kernel
def _walk(X: Floats, cores: Floats, done: Flags, reach: Floats) -> None:
    at = 0
    while at >= 0:
        done[at], following = True, -1
        for i in range(len(X)):
            if not done[i]:
                reach[i] = min(reach[i], max(cores[at], math.sqrt(_squared(X[at], X[i]))))
                if following < 0 or reach[i] < reach[following]:
                    following = i
        at = following
