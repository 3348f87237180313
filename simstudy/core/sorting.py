"""Sorting for kernels, which moves row numbers along with their values."""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers, Rows
from simstudy.core.jit import helper

_SHORT = 24  # insertion finishes runs up to this long
_CACHED = 1 << 15  # longer runs are first cut into few buckets, so that the scatter stays in the cache
_FEW_BUCKETS = 1 << 10


class SortSpace(NamedTuple):
    values: Floats
    rows: Rows
    bucket: Rows
    next_free: Rows
    pending: Integers

    @classmethod
    def for_size(cls, size: int) -> "SortSpace":
        rows, bucket = np.empty((2, size), np.uint32)
        next_free = np.empty(2 * min(size, _CACHED) + 1, np.uint32)
        pending = np.empty(2 * (size // _SHORT + 1), np.int64)
        return cls(np.empty(size), rows, bucket, next_free, pending)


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
    for i in range(1, len(values)):
        value = values[i]
        if value < values[i - 1]:
            row, j = rows[i], i
            while j > 0 and value < values[j - 1]:
                values[j], rows[j] = values[j - 1], rows[j - 1]
                j -= 1
            values[j], rows[j] = value, row
