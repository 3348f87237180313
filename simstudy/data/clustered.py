"""Imbalanced classes made of Gaussian clusters, after Szeghalmy & Fazekas (2023)."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from simstudy.core.arrays import Floats, Labels
from simstudy.core.errors import InputError, whole_number
from simstudy.data.null import check_size

_HALF_SIDE = 0.7


@dataclass(frozen=True)
class ClusteredGaussian:
    """`n` rows of `p` columns, with about `imbalance` majority rows for each minority row, which is labelled 1.

    Each class is split evenly over its clusters. A cluster is centred on a vertex of its own of a hypercube
    of side 1.4, and shaped by a random matrix with entries uniform on (-1, 1). Every draw has new clusters.
    """

    n: int = 600
    p: int = 4
    imbalance: float = 8.0
    minority_clusters: int = 1
    majority_clusters: int = 1

    def __post_init__(self) -> None:
        for name, least in (("n", 2), ("p", 1), ("minority_clusters", 1), ("majority_clusters", 1)):
            object.__setattr__(self, name, whole_number(name, getattr(self, name), least))
        if not isinstance(self.imbalance, Real) or not 1 <= float(self.imbalance) < math.inf:
            raise InputError(
                "imbalance is the number of majority rows for each minority row, so it must be at least 1, "
                f"not {self.imbalance!r}."
            )
        object.__setattr__(self, "imbalance", float(self.imbalance))
        clusters = self.minority_clusters + self.majority_clusters
        check_size(max(self.n, clusters * self.p), self.p)
        if math.log2(clusters) > self.p:
            raise InputError(
                f"{clusters} clusters need a vertex each, and p={self.p} gives {2**self.p}. "
                "Raise p, or use fewer clusters."
            )
        if self.n_min < self.minority_clusters or self.n - self.n_min < self.majority_clusters:
            raise InputError(
                f"{self.n_min} minority and {self.n - self.n_min} majority rows leave a cluster empty. "
                "Raise n, or use fewer clusters."
            )

    @property
    def n_min(self) -> int:
        """The number of minority rows, the same in every draw: n / (imbalance + 1), rounded up."""
        return min(math.ceil(round(self.n / (self.imbalance + 1), 9)), self.n // 2)

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Labels]:
        """One table, in random row order."""
        return self._table(rng, *self._clusters(rng))

    def draw_with_truth(self, rng: np.random.Generator, rows: int) -> tuple[Floats, Labels, Floats, Labels]:
        """The table of `draw`, then `rows` fresh rows from the same clusters at its class shares."""
        rows = whole_number("truth", rows, 2)
        check_size(rows, self.p)
        n_min, clusters = max(round(rows * self.n_min / self.n), 1), self._clusters(rng)
        return *self._table(rng, *clusters), *self._rows(rng, *clusters, rows, n_min)

    def _clusters(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        count = self.minority_clusters + self.majority_clusters
        # Vertices that differ in their first 62 coordinates differ, and that many fit in an integer.
        coded = min(self.p, 62)
        bits = rng.choice(2**coded, count, replace=False)[:, None] >> np.arange(coded) & 1
        if coded < self.p:
            bits = np.hstack([bits, rng.integers(2, size=(count, self.p - coded))])
        return _HALF_SIDE * (2.0 * bits - 1), rng.uniform(-1, 1, (count, self.p, self.p))

    def _table(self, rng: np.random.Generator, centres: Floats, shapes: Floats) -> tuple[Floats, Labels]:
        X, y = self._rows(rng, centres, shapes, self.n, self.n_min)
        order = rng.permutation(self.n)
        return X.take(order, axis=0), y[order]

    def _rows(
        self, rng: np.random.Generator, centres: Floats, shapes: Floats, n: int, n_min: int
    ) -> tuple[Floats, Labels]:
        X, first = rng.standard_normal((n, self.p)), 0
        sizes = [*_even(n_min, self.minority_clusters), *_even(n - n_min, self.majority_clusters)]
        for size, centre, shape in zip(sizes, centres, shapes, strict=True):
            X[first : first + size] = X[first : first + size] @ shape + centre
            first += size
        return X, (np.arange(n) < n_min).view(np.uint8)


def _even(rows: int, clusters: int) -> list[int]:
    return [rows // clusters + (i < rows % clusters) for i in range(clusters)]
