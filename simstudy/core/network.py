"""Nearly sorting eight columns at once, with a bitonic network (Batcher, 1968) that has no branch to mispredict.

A key has 32 bits: a value's level in its column's range, and then its place among the rows. Only values on the
same level can be out of order, and whatever is not finite is on the last level.
"""

import numpy as np

from simstudy.core.arrays import Floats, Rows
from simstudy.core.jit import helper, inline
from simstudy.core.lanes import (
    WIDTH,
    Lanes,
    aligned,
    as_keys,
    larger,
    load,
    load_doubles,
    smaller,
    spread,
    store,
)

NETWORK_ROWS = 16384  # with more, too few bits are left for the levels
_AT_ONCE = 8  # positions that go through three layers of the network in registers


def room_for_keys(size: int) -> Rows:
    return aligned(2 * (min(size, NETWORK_ROWS) + _AT_ONCE) * WIDTH).view(np.uint32)


@helper
def order_roughly(X: Floats, rows: Rows, column: int, keys: Rows) -> int:
    """Nearly sort up to NETWORK_ROWS rows by each of the WIDTH columns from `column` on. Return the bits of a place.

    `keys[i * WIDTH + lane]` is then that column's i-th key. A key on the last level follows the last row's.
    """
    size, width, values = len(rows), min(WIDTH, X.shape[1] - column), keys.view(np.float32)
    low, high = spread(np.inf), spread(-np.inf)
    for i in range(size):
        x = load_doubles(X[rows[i]], column, width)
        store(values, i * WIDTH, x)
        low, high = smaller(x, low), larger(x, high)
    places, bits = _AT_ONCE, 8  # single precision has no more than 24 bits for a level
    while places < size:
        places *= 2
        bits += places > 1 << bits
    last = spread((1 << 32 - bits) - 1)
    scale = last * spread(0.999) / (high - low)
    for i in range(size):
        store(keys, i * WIDTH, as_keys(smaller((load(values, i * WIDTH) - low) * scale, last), bits, i))
    for i in range(size, places + 1):
        store(keys, i * WIDTH, as_keys(last, bits, (1 << bits) - 1))
    _sort(keys, size * WIDTH)
    return bits


@inline
def _sort(keys: Rows, end: int) -> None:
    """From `end` up to a power of two the keys are the largest, so blocks that start there stay as they are."""
    whole = _AT_ONCE * WIDTH
    for at in range(0, end, whole):
        a, b = _sort_four(_load_four(keys, at, WIDTH)), _sort_four(_load_four(keys, at + 4 * WIDTH, WIDTH))
        _merge_eight(keys, a, b, at, at + 4 * WIDTH, WIDTH, True)
    while whole < end:
        whole *= 2
        step = whole // _AT_ONCE
        for first in range(0, end - 4 * step, whole):
            for i in range(0, step, WIDTH):
                _exchange(keys, first + i, first + 5 * step - WIDTH - i, step, True)
        while step > WIDTH:
            step = max(step // _AT_ONCE, WIDTH)  # a layer that is run twice changes nothing
            for first in range(0, end, _AT_ONCE * step):
                for at in range(first, first + step, WIDTH):
                    _exchange(keys, at, at + 4 * step, step, False)


Four = tuple[Lanes, Lanes, Lanes, Lanes]


@inline
def _exchange(keys: Rows, low: int, high: int, step: int, mirrored: bool) -> None:
    _merge_eight(keys, _load_four(keys, low, step), _load_four(keys, high, step), low, high, step, mirrored)


@inline
def _merge_eight(keys: Rows, a: Four, b: Four, low: int, high: int, step: int, mirrored: bool) -> None:
    """A merge's first layer pairs each position with its mirror image, and the later ones with its twin."""
    b0, b1, b2, b3 = (b[3], b[2], b[1], b[0]) if mirrored else b
    lower = smaller(a[0], b0), smaller(a[1], b1), smaller(a[2], b2), smaller(a[3], b3)
    b0, b1, b2, b3 = larger(a[0], b0), larger(a[1], b1), larger(a[2], b2), larger(a[3], b3)
    _store_four(keys, low, step, _merge_four(lower))
    _store_four(keys, high, step, _merge_four((b0, b1, b2, b3)))


@inline
def _merge_four(x: Four) -> Four:
    a, b, c, d = smaller(x[0], x[2]), smaller(x[1], x[3]), larger(x[0], x[2]), larger(x[1], x[3])
    return smaller(a, b), larger(a, b), smaller(c, d), larger(c, d)


@inline
def _sort_four(x: Four) -> Four:
    return _merge_four((smaller(x[0], x[1]), larger(x[0], x[1]), larger(x[2], x[3]), smaller(x[2], x[3])))


@inline
def _load_four(keys: Rows, at: int, step: int) -> Four:
    return load(keys, at), load(keys, at + step), load(keys, at + 2 * step), load(keys, at + 3 * step)


@inline
def _store_four(keys: Rows, at: int, step: int, x: Four) -> None:
    store(keys, at, x[0])
    store(keys, at + step, x[1])
    store(keys, at + 2 * step, x[2])
    store(keys, at + 3 * step, x[3])
