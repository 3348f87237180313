"""The exact distance, which decides wherever the screen cannot."""

import math

import numpy as np

from simstudy.core.arrays import Floats, Integers, Rows
from simstudy.core.jit import helper, inline
from simstudy.neighbours.squares import square

# How a column adds to a squared distance. A factor adds 1 where the levels differ; DMwR has that inverted.
NUMERIC, FACTOR, INVERTED_FACTOR = 0, 1, 2
AT_ONCE = 4  # a sum in the written order waits for each addition, and others can run meanwhile


@helper
def squared_distances(
    query: Floats, X: Floats, rows: Rows, scale: Floats, kinds: Integers, out: Floats
) -> None:
    """To AT_ONCE rows. Without `scale` none is applied, and without `kinds` all values are finite numbers."""
    a, b, c, d, p = X[rows[0]], X[rows[1]], X[rows[2]], X[rows[3]], len(query)
    sum_a = sum_b = sum_c = sum_d = (0.0, 0)
    if len(scale) or len(kinds):
        for j in range(p):
            sum_a, sum_b = _add(sum_a, query, a, j, scale, kinds), _add(sum_b, query, b, j, scale, kinds)
            sum_c, sum_d = _add(sum_c, query, c, j, scale, kinds), _add(sum_d, query, d, j, scale, kinds)
    else:
        for j in range(p):
            sum_a, sum_b = (sum_a[0] + square(a[j] - query[j]), 0), (sum_b[0] + square(b[j] - query[j]), 0)
            sum_c, sum_d = (sum_c[0] + square(c[j] - query[j]), 0), (sum_d[0] + square(d[j] - query[j]), 0)
    for i, (total, lacking) in enumerate((sum_a, sum_b, sum_c, sum_d)):
        if lacking == p or math.isnan(total):  # a difference and its column's range can both overflow
            out[i] = np.inf
        else:
            out[i] = total * p / (p - lacking) if lacking else total


@inline
def _add(
    sums: tuple[float, int], a: Floats, b: Floats, j: int, scale: Floats, kinds: Integers
) -> tuple[float, int]:
    """The sum of squares and the count of columns that could not be compared, with column `j`."""
    total, lacking = sums
    z = (b[j] - a[j]) / scale[j] if len(scale) else b[j] - a[j]
    if len(kinds):
        if not (math.isfinite(a[j]) and math.isfinite(b[j])):
            return total, lacking + 1
        if kinds[j] != NUMERIC:
            return total + ((a[j] == b[j]) == (kinds[j] == INVERTED_FACTOR)), lacking
    return total + z * z, lacking
