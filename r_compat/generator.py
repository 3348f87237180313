"""R's default random number generator."""

import math
import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from r_compat import twister
from simstudy.core.arrays import Floats, Integers
from simstudy.core.errors import InputError, StudyWarning, whole_number

MAX_INTEGER = 2**31 - 1
# The first entry of `.Random.seed` for Mersenne-Twister with Inversion, by sample kind.
_KIND_CODES = {"Rounding": 403, "Rejection": 10403}
# Above this size R samples without a pool, by skipping repeats.
_LARGEST_POOL = 10**7
_NO_POOL = np.empty(0, np.uint32)


class RRandom:
    """The stream that R gives after `set.seed(seed)`, bit for bit, without R.

    `sample_kind="Rounding"` is the `sample` of R before 3.6. Methods take R's arguments and return arrays.
    """

    def __init__(self, seed: int, sample_kind: str = "Rejection") -> None:
        if sample_kind not in _KIND_CODES:
            raise InputError(f"sample_kind must be 'Rejection' or 'Rounding', not {sample_kind!r}.")
        self._rounding = sample_kind == "Rounding"
        self._state = np.empty(twister.WORDS + 1, np.uint32)
        twister.seed_state(self._state, whole_number("seed", seed, -MAX_INTEGER, MAX_INTEGER))

    @classmethod
    def from_state(cls, random_seed: ArrayLike) -> Self:
        """Continue a stream from R's `.Random.seed`."""
        values = np.asarray(random_seed)
        kinds = {code: kind for kind, code in _KIND_CODES.items()}
        if (
            values.shape != (twister.WORDS + 2,)
            or values[0] not in kinds
            or not 0 < values[1] <= twister.WORDS
        ):
            raise InputError(
                "This is not the .Random.seed of R's default generator: 626 integers that start with 10403 "
                'or 403. In R, call RNGkind("Mersenne-Twister", "Inversion") before set.seed().'
            )
        rng = cls(0, kinds[values[0]])
        rng._state[:] = values[1:].astype(np.int64)
        return rng

    @property
    def state(self) -> NDArray[np.int32]:
        """What `.Random.seed` would hold in R now. Assign it there to continue the stream."""
        return np.insert(self._state.view(np.int32), 0, _KIND_CODES[self.sample_kind])

    @property
    def sample_kind(self) -> str:
        return "Rounding" if self._rounding else "Rejection"

    def runif(self, n: int, min: ArrayLike = 0, max: ArrayLike = 1) -> Floats:
        """`n` uniforms. Vectors of limits are recycled."""
        return self._scaled(twister.fill_uniform, n, min, max, ends=True)

    def rnorm(self, n: int, mean: ArrayLike = 0, sd: ArrayLike = 1) -> Floats:
        """`n` normals. Vectors of means and standard deviations are recycled."""
        return self._scaled(twister.fill_normal, n, mean, sd, ends=False)

    def sample(self, x: ArrayLike, size: int | None = None, replace: bool = False) -> NDArray[Any]:
        """Draw from the elements of `x`, or from 1 to `x` if it is one number. By default, shuffle them."""
        if isinstance(x, (int, float, np.number)):
            return self._sample_int(_count("x", x), size, replace)
        values = np.asarray(x)
        if values.ndim != 1:
            raise InputError("x must be a number or a vector. To draw rows, use X[rng.sample(len(X)) - 1].")
        if len(values) == 1 and values.dtype.kind in "iuf" and values[0] > 1:
            warnings.warn(
                f"As in R, sample() reads the one-element vector [{values[0]}] as 1 to {values[0]}. "
                "To draw elements whatever their number, use x[rng.sample(len(x)) - 1].",
                StudyWarning,
                stacklevel=2,
            )
            return self.sample(values[0], size, replace)
        return values[self._sample_int(len(values), size, replace) - 1]

    def _sample_int(self, n: int, size: int | None, replace: bool) -> Integers:
        size = n if size is None else _count("size", size)
        if size and not n:
            raise InputError("x is empty, so there is nothing to draw.")
        if size > n and not replace:
            raise InputError(f"Cannot draw {size:,} of {n:,} without replacement. Pass replace=True.")
        if not replace and n > _LARGEST_POOL and size <= n / 2:
            return self._skipping_repeats(n, size)
        out = np.empty(size, np.int64)
        pool = _NO_POOL if replace or size < 2 else np.empty(n, np.uint32)
        twister.fill_sample(self._state, self._rounding, n, pool, out)
        return out

    def _skipping_repeats(self, n: int, size: int) -> Integers:
        import pandas as pd

        kept = np.empty(0, np.int64)
        while len(kept) < size:
            kept = pd.unique(np.concatenate([kept, self._sample_int(n, size - len(kept), True)]))
        return kept

    def _scaled(self, fill: Callable[..., None], n: int, first: Any, second: Any, ends: bool) -> Floats:
        """Standard draws, shifted by `first` and stretched by `second` or, for `ends`, up to it."""
        out = np.empty(_count("n", n))
        if isinstance(first, (int, float)) and isinstance(second, (int, float)):
            scale = second - first if ends else second
            if 0 < scale < math.inf and math.isfinite(first):
                fill(self._state, out)
                if scale != 1 or first != 0:
                    out *= scale
                    out += first
                return out
        first, second = _recycled(first, len(out)), _recycled(second, len(out))
        scales = second - first if ends else second
        if (scales < 0).any():
            raise InputError("max must be at least min." if ends else "sd must be at least 0.")
        varying = scales > 0  # R draws nothing for the others.
        draws = out[: np.count_nonzero(varying)]
        fill(self._state, draws)
        first[varying] += scales[varying] * draws
        return first  # type: ignore[no-any-return]


def interleaved(rng: RRandom, n: int, size: int, uniforms: int) -> tuple[Integers, Floats]:
    """What `size` rounds of `sample(n, 1) - 1` and then `runif(uniforms)` give."""
    drawn = np.empty(size, np.int64), np.empty((size, uniforms))
    twister.fill_interleaved(rng._state, rng._rounding, n, *drawn)
    return drawn


def _count(name: str, value: object) -> int:
    # The full check costs more than a small draw.
    return (
        value
        if type(value) is int and 0 <= value <= MAX_INTEGER
        else whole_number(name, value, 0, MAX_INTEGER)
    )


def _recycled(values: ArrayLike, n: int) -> Floats:
    array = np.asarray(values)
    if array.ndim > 1 or not array.size or array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise InputError(
            f"A distribution's parameter must be a finite number or a vector of them, not {values!r}."
        )
    return np.resize(array.astype(float), n)
