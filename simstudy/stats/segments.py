"""Sums and moments within scenarios, whose slots lie end to end along an array's last axis."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simstudy.core.arrays import Floats, Integers

_CACHED_SLOTS = 1 << 14


class Moments(NamedTuple):
    """Count, mean and sample variance of the values that are present; NaN where there are too few."""

    n: Floats
    mean: Floats
    var: Floats

    @property
    def mcse(self) -> Floats:
        return np.sqrt(self.var / np.maximum(self.n, 1))


class Segments:
    """Scenarios of `sizes` slots each."""

    def __init__(self, sizes: Integers) -> None:
        self.sizes = sizes
        self.starts = sizes.cumsum() - sizes

    def parts(self) -> list[tuple["Segments", slice]]:
        """A few scenarios at a time, with their slots, so that work on them stays in the processor's cache."""
        if self.starts[-1] < _CACHED_SLOTS:
            return [(self, slice(None))]
        cuts = [0, *(np.flatnonzero(np.diff(self.starts // _CACHED_SLOTS)) + 1), len(self.sizes)]
        bounds = [*self.starts[cuts[:-1]], None]
        return [
            (Segments(self.sizes[first:last]), slice(*slots))
            for (first, last), slots in zip(pairwise(cuts), pairwise(bounds), strict=True)
        ]

    def sum(self, values: NDArray[Any]) -> Floats:
        """Add up each scenario's slots."""
        dtype = np.uint32 if values.dtype == np.bool_ else np.float64  # flags add up faster as integers
        return np.add.reduceat(values, self.starts, axis=-1, dtype=dtype).astype(np.float64, copy=False)

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """Repeat each scenario's value over its slots."""
        return values.repeat(self.sizes, axis=-1)

    def moments(self, values: Floats) -> Moments:
        found = [part._moments(values[..., slots]) for part, slots in self.parts()]
        return Moments(*np.concatenate(found, axis=-1))

    def _moments(self, values: Floats) -> Moments:
        # Measuring from one of the values avoids cancellation, and gives a constant no variance at all.
        origin = np.fmax.reduceat(values, self.starts, axis=-1)
        offsets = self.spread(origin)
        offsets -= values
        missing = np.flatnonzero(np.isnan(offsets))
        offsets.reshape(-1)[missing] = 0
        ends = np.arange(0, offsets.size, offsets.shape[-1])[:, None] + self.starts + self.sizes
        n = self.sizes - (missing.searchsorted(ends) - missing.searchsorted(ends - self.sizes)).reshape(
            origin.shape
        )
        shift = self.sum(offsets) / np.maximum(n, 1)
        offsets *= offsets
        squares = np.maximum(self.sum(offsets) - n * shift**2, 0)
        return Moments(n.astype(np.float64), origin - shift, squares / np.where(n > 1, n - 1, np.nan))

    def stacks(self) -> Iterator[tuple[Integers, Integers]]:
        """Scenarios of one size at a time: their numbers, and their slots as scenarios by replications."""
        for size in np.unique(self.sizes):
            scenarios = np.flatnonzero(self.sizes == size)
            yield scenarios, self.starts[scenarios, None] + np.arange(size)
