"""Euclidean and Canberra distances from one point to many. Points are columns, so the inner loops vectorise."""

import math

from simstudy.core.arrays import Floats
from simstudy.core.jit import helper, kernel

DISTANCES = {"euclidean": False, "canberra": True}  # kernels take the flag
_SMALLEST = 2.3e-308  # added to a divisor, it makes 0/0 count as 0


@kernel
def distances(points: Floats, at: int, others: Floats, canberra: bool, out: Floats) -> None:
    """From column `at` of `points` to each of the first `len(out)` columns of `others`."""
    count = len(out)
    for i in range(count):
        out[i] = 0.0
    for j in range(len(points)):
        x, values = points[j, at], others[j]
        if canberra:
            for i in range(count):
                out[i] += abs(x - values[i]) / (abs(x) + _SMALLEST + abs(values[i]))
        else:
            for i in range(count):
                out[i] += (x - values[i]) * (x - values[i])
    if not canberra:
        for i in range(count):
            out[i] = math.sqrt(out[i])


@helper
def mean_distance(points: Floats, at: int, others: Floats, canberra: bool, space: Floats) -> float:
    """From column `at` of `points` to all columns of `others`."""
    distances(points, at, others, canberra, space)
    return float(space.sum()) / len(space)


@kernel
def largest_mean_distance(points: Floats, canberra: bool, space: Floats) -> float:
    """That of the least central column."""
    largest = 0.0
    for at in range(len(space)):
        largest = max(largest, mean_distance(points, at, points, canberra, space))
    return largest
