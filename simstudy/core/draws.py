"""Random numbers for a batch of parts, each part's from its own replication's stream."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count, pairwise
from typing import TypeAlias

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.core.parts import offsets

RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None
_DOUBLE = np.dtype(np.float64)


class Draws:
    """Replication `i` owns the parts from `firsts[i]` up to `firsts[i + 1]`.

    `streams(request)` gives their generators in turn. Every request has streams of its own, so what a replication
    gets does not depend on which others are in the batch.
    """

    def __init__(self, streams: Callable[[int], Iterable[np.random.Generator]], firsts: Integers) -> None:
        self._streams = streams
        self._firsts = firsts
        self._requests = count()

    @classmethod
    def single(cls, random_state: RandomState) -> "Draws":
        """For one part, under scikit-learn's rules: an integer repeats, a generator or None moves on."""
        if isinstance(random_state, np.random.Generator):
            rng = random_state
        elif isinstance(random_state, int | np.integer):
            rng = np.random.default_rng(random_state)
        else:
            from sklearn.utils import check_random_state

            rng = np.random.default_rng(
                check_random_state(random_state).randint(2**32, size=4, dtype=np.uint32)
            )
        return cls(lambda request: [rng], np.array([0, 1]))

    def uniforms(self, *counts: Integers) -> list[Floats]:
        """For each argument, `counts[i]` uniforms for part `i`, end to end."""
        edges = [offsets(sizes)[self._firsts].tolist() for sizes in counts]
        drawn = [np.empty(ends[-1]) for ends in edges]
        shares = [
            map(values.__getitem__, map(slice, ends, ends[1:]))
            for values, ends in zip(drawn, edges, strict=True)
        ]
        for rng, own in zip(self._streams(next(self._requests)), zip(*shares, strict=True), strict=True):
            for values in own:
                rng.random(None, _DOUBLE, values)
        return drawn

    def generators(self) -> Iterator[np.random.Generator]:
        """A generator for each part in turn, valid until the next is taken."""
        for rng, (first, last) in zip(
            self._streams(next(self._requests)), pairwise(self._firsts), strict=True
        ):
            for _ in range(first, last):
                yield rng
