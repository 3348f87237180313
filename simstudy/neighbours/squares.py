"""Squared distances from one point to many. Those are columns, so that the inner loops vectorise."""

from simstudy.core.arrays import Floats
from simstudy.core.jit import helper, inline

CHUNK = 256  # points that stay in the fastest cache while others are compared with them


@inline
def square(x: float) -> float:
    """Uncompiled, `x ** 2` can differ from this in the last bit."""
    return x * x


@helper
def squares_to(point: Floats, others: Floats, first: int, out: Floats) -> None:
    """To `len(out)` columns of `others` from `first` on, each summed from the first coordinate to the last."""
    count, p = len(out), len(point)
    for i in range(count):
        out[i] = 0.0
    # Four coordinates at a time, since storing a sum costs more than the arithmetic.
    for j in range(0, p - 3, 4):
        a, b, c, d = others[j][first:], others[j + 1][first:], others[j + 2][first:], others[j + 3][first:]
        w, x, y, z = point[j], point[j + 1], point[j + 2], point[j + 3]
        for i in range(count):
            out[i] = out[i] + square(a[i] - w) + square(b[i] - x) + square(c[i] - y) + square(d[i] - z)
    for j in range(p - p % 4, p):
        a, w = others[j][first:], point[j]
        for i in range(count):
            out[i] += square(a[i] - w)
