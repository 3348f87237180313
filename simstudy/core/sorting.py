"""Sorting for kernels, which moves row numbers along with their values."""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers, Rows, Singles
from simstudy.core.jit import helper, inline
from simstudy.core.lanes import WIDTH, aligned, larger, load, smaller, spread, store

NETWORK_ROWS = 2048  # beyond this the keys leave the fastest cache, and buckets alone are quicker
_SHORT = 24  # insertion finishes runs up to this long
_CACHED = 1 << 15  # longer runs are first cut into few buckets, so that the scatter stays in the cache
_FEW_BUCKETS = 1 << 10


class SortSpace(NamedTuple):
    values: Floats
    rows: Rows
    bucket: Rows
    next_free: Rows
    pending: Integers
    keys: Singles

    @classmethod
    def for_size(cls, size: int) -> "SortSpace":
        rows, bucket = np.empty((2, size), np.uint32)
        next_free = np.empty(2 * min(size, _CACHED) + 1, np.uint32)
        pending = np.empty(2 * (size // _SHORT + 1), np.int64)
        keys = aligned(min(size, NETWORK_ROWS) * WIDTH)
        return cls(np.empty(size), rows, bucket, next_free, pending, keys)


@helper
def sort_with_rows(values: Floats, rows: Rows, space: SortSpace) -> None:
    """Sort finite values in place, stably: spread them over buckets of equal width, then finish by insertion."""
    pending = space.pending
    pending[0], pending[1] = 0, len(values)
    top = 2 if len(values) > _SHORT // 3 else 0
    while top:
        top -= 2
        first, last = pending[top], pending[top + 1]
        run, run_rows = values[first:last], rows[first:last]
        size = len(run)
        low = high = run[0]
        for i in range(size):
            space.values[i], space.rows[i] = run[i], run_rows[i]
            low, high = run[i] if run[i] < low else low, run[i] if run[i] > high else high
        buckets = 2 * size if size <= _CACHED else _FEW_BUCKETS
        scale = (buckets - 1) / (0.5 * high - 0.5 * low) if 0.5 * high - 0.5 * low > 1e-300 else 0.0
        if scale == 0.0:
            continue
        next_free = space.next_free[:buckets]
        for b in range(buckets):
            next_free[b] = 0
        for i in range(size):
            space.bucket[i] = np.int32((0.5 * run[i] - 0.5 * low) * scale)
        for i in range(size):
            next_free[space.bucket[i]] += 1
        start = 0
        for b in range(buckets):
            held = next_free[b]
            next_free[b] = start
            if held > _SHORT:
                pending[top], pending[top + 1] = first + start, first + start + held
                top += 2
            start += held
        for i in range(size):
            to = next_free[space.bucket[i]]
            next_free[space.bucket[i]] = to + 1
            run[to], run_rows[to] = space.values[i], space.rows[i]
    sort_by_insertion(values, rows, 2**62)


@inline
def sort_by_insertion(values: Floats, rows: Rows, moves: int) -> bool:
    """Sort stably, or give up and return False after about so many moves."""
    for i in range(1, len(values)):
        value = values[i]
        if value < values[i - 1]:
            row, j = rows[i], i
            while j > 0 and value < values[j - 1]:
                values[j], rows[j] = values[j - 1], rows[j - 1]
                j -= 1
            values[j], rows[j] = value, row
            moves -= i - j
            if moves < 0:
                return False
    return True


@helper
def order_roughly(X: Floats, rows: Rows, column: int, keys: Singles) -> int:
    """Nearly sort up to NETWORK_ROWS rows by each of the WIDTH columns from `column` on, all at once.

    Return a mask: `int(keys[i * WIDTH + lane]) & mask` is the place in `rows` of that column's i-th value.
    Only close values stay out of order. A key has 24 bits: a value, rounded coarsely, and then its place.
    """
    size, width = len(rows), min(WIDTH, X.shape[1] - column)
    for i in range(size):
        row = X[rows[i]][column:]
        for lane in range(WIDTH):
            keys[i * WIDTH + lane] = row[lane] if lane < width else 0.0
    low, high = spread(np.inf), spread(-np.inf)
    for at in range(0, size * WIDTH, WIDTH):
        low, high = smaller(load(keys, at), low), larger(load(keys, at), high)
    places = 2
    while places < size:
        places *= 2
    zero, one, top = spread(0.0), spread(1.0), spread(2**24 // places - 1)
    scale, rounder, step, place = top / (high - low), spread(2.0**23), spread(places), zero
    for at in range(0, size * WIDTH, WIDTH):
        level = smaller(larger((load(keys, at) - low) * scale, zero), top) + rounder - rounder
        store(keys, at, level * step + place)
        place = place + one
    _sort_lanes(keys, size, places // 2)
    return places - 1


@inline
def _sort_lanes(keys: Singles, size: int, half: int) -> None:
    """Batcher's merge exchange (Knuth, algorithm 5.2.2 M), whose comparisons do not depend on the data."""
    p, end = half * WIDTH, size * WIDTH
    while p >= WIDTH:
        q, r, d = half * WIDTH, 0, p
        while d > 0:
            i = 0
            while i + r + d < end:
                a, b = load(keys, i + r), load(keys, i + r + d)
                store(keys, i + r, smaller(a, b))
                store(keys, i + r + d, larger(a, b))
                i = (i + p + WIDTH) & ~p  # the next with that bit clear
            q, r, d = q // 2, p, q - p
        p //= 2
