"""Random numbers for a batch of parts, each part's from its own replication's stream."""

from collections.abc import Callable, Iterator
from itertools import count, pairwise
from typing import TypeAlias

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.core.parts import offsets

RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None


class Draws:
    """Replication `i` owns the parts from `firsts[i]` up to `firsts[i + 1]`.

    `stream(i, request)` gives its generator. Every request has a stream of its own, so what a replication
    gets does not depend on which others are in the batch.
    """

    def __init__(self, stream: Callable[[int, int], np.random.Generator], firsts: Integers) -> None:
        self._stream = stream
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
        return cls(lambda replication, request: rng, np.array([0, 1]))

    def uniforms(self, *counts: Integers) -> list[Floats]:
        """For each argument, `counts[i]` uniforms for part `i`, end to end."""
        request = next(self._requests)
        edges = [offsets(sizes)[self._firsts].tolist() for sizes in counts]
        drawn = [np.empty(ends[-1]) for ends in edges]
        pairs = list(zip(drawn, edges, strict=True))
        for i in range(len(self._firsts) - 1):
            fill = self._stream(i, request).random
            for values, ends in pairs:
                fill(out=values[ends[i] : ends[i + 1]])
        return drawn

    def generators(self) -> Iterator[np.random.Generator]:
        """A generator for each part in turn, valid until the next is taken."""
        request = next(self._requests)
        for i, (first, last) in enumerate(pairwise(self._firsts)):
            rng = self._stream(i, request)
            for _ in range(first, last):
                yield rng
