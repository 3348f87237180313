"""Kernels that draw as R's default generator does.

A state is the tail of R's `.Random.seed`: the position, then the 624 words of a Mersenne Twister.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from simstudy.core.arrays import Floats, Integers, Rows
from simstudy.core.jit import helper, inline, kernel

State: TypeAlias = NDArray[np.uint32]
WORDS = 624
_LAG = 397

# Wichura (1988), algorithm AS 241: numerator and denominator for each region, highest power first.
# fmt: off
_CENTRE = (
    (2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
     13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608),
    (5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
     5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1.0),
)
_TAIL = (
    (7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177, 1.27045825245236838258,
     3.64784832476320460504, 5.7694972214606914055, 4.6303378461565452959, 1.42343711074968357734),
    (1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966, 0.14810397642748007459,
     0.68976733498510000455, 1.6763848301838038494, 2.05319162663775882187, 1.0),
)
_FAR_TAIL = (
    (2.01033439929228813265e-7, 2.71155556874348757815e-5, 0.0012426609473880784386, 0.026532189526576123093,
     0.29656057182850489123, 1.7848265399172913358, 5.4637849111641143699, 6.6579046435011037772),
    (2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5, 7.868691311456132591e-4,
     0.0148753612908506148525, 0.13692988092273580531, 0.59983220655588793769, 1.0),
)
# fmt: on


@kernel
def seed_state(state: State, seed: int) -> None:
    for step in range(-50, WORDS + 1):
        seed = (69069 * seed + 1) & 0xFFFFFFFF
        state[max(step, 0)] = seed
    state[0] = WORDS


@inline
def _mixed(word: int, following: int, lagged: int) -> int:
    joined = (word & 0x80000000) | (following & 0x7FFFFFFF)
    return lagged ^ (joined >> 1) ^ (0x9908B0DF * (joined & 1))


@helper
def _twist(state: State) -> None:
    # Three stretches, so that no index wraps and the loops vectorise.
    for i in range(1, WORDS - _LAG + 1):
        state[i] = _mixed(state[i], state[i + 1], state[i + _LAG])
    for i in range(WORDS - _LAG + 1, WORDS):
        state[i] = _mixed(state[i], state[i + 1], state[i + _LAG - WORDS])
    state[WORDS] = _mixed(state[WORDS], state[1], state[_LAG])
    state[0] = 0


@inline
def _tempered(word: int) -> int:
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return word ^ (word >> 18)


@inline
def _word(state: State) -> int:
    if state[0] >= WORDS:
        _twist(state)
    state[0] += 1
    return _tempered(state[state[0]])


@inline
def _as_uniform(word: int) -> float:
    return word * 2.0**-32 if word else 0.5 * 2.328306437080797e-10


@inline
def _uniform(state: State) -> float:
    return _as_uniform(_word(state))


@inline
def _candidate(state: State, rounding: bool, n: int) -> int:
    """A draw that is an index below `n` unless it is too large, which happens only when not rounding."""
    if rounding:
        return int(n * _uniform(state))
    mask = n - 1
    for shift in (1, 2, 4, 8, 16):
        mask |= mask >> shift
    digits = _word(state) >> 16
    if mask >= 0xFFFF:
        digits = (digits << 16) | (_word(state) >> 16)
    return digits & mask


@inline
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total


@inline
def _normal_quantile(p: float) -> float:
    offset = p - 0.5
    if abs(offset) <= 0.425:
        r = 0.180625 - offset * offset
        return offset * _polynomial(_CENTRE[0], r) / _polynomial(_CENTRE[1], r)
    r = math.sqrt(-math.log(min(p, 1 - p)))
    if r <= 5:
        size = _polynomial(_TAIL[0], r - 1.6) / _polynomial(_TAIL[1], r - 1.6)
    else:
        size = _polynomial(_FAR_TAIL[0], r - 5) / _polynomial(_FAR_TAIL[1], r - 5)
    return math.copysign(size, offset)


@kernel
def fill_uniform(state: State, out: Floats) -> None:
    while len(out):  # A block of words at a time, which vectorises.
        if state[0] >= WORDS:
            _twist(state)
        words = state[state[0] + 1 :][: len(out)]
        for i in range(len(words)):
            out[i] = _as_uniform(_tempered(words[i]))
        state[0] += len(words)
        out = out[len(words) :]


@kernel
def fill_normal(state: State, out: Floats) -> None:
    for i in range(len(out)):
        coarse = _word(state) >> 5
        out[i] = (coarse + _uniform(state)) * 2.0**-27
    for i in range(len(out)):
        out[i] = _normal_quantile(out[i])


@kernel
def fill_sample(state: State, rounding: bool, n: int, pool: Rows, out: Integers) -> None:
    """Draw from 1 to `n`: without replacement if `pool` has room for `n` entries, with it if it is empty."""
    shrink = 1 if len(pool) else 0
    filled = 0
    while filled < len(
        out
    ):  # Rejections cannot be predicted, so they are overwritten rather than branched on.
        index = _candidate(state, rounding, n)
        out[filled] = index + 1
        accepted = index < n
        filled += accepted
        n -= accepted * shrink
    if shrink:
        for i in range(len(pool)):
            pool[i] = i + 1
        for i in range(len(out)):
            index = out[i] - 1
            out[i] = pool[index]
            pool[index] = pool[len(pool) - 1 - i]


@kernel
def fill_interleaved(state: State, rounding: bool, n: int, indices: Integers, uniforms: Floats) -> None:
    """Draw an index below `n`, then a row of uniforms, in turn."""
    for i in range(len(indices)):
        indices[i] = n
        while indices[i] >= n:
            indices[i] = _candidate(state, rounding, n)
        for j in range(uniforms.shape[1]):
            uniforms[i, j] = _uniform(state)
