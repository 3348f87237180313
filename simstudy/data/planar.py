"""Two-dimensional data that can be plotted, reconstructing the four synthetic sets of Yang et al. (2023)."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from simstudy.core.arrays import Floats, Labels
from simstudy.core.errors import InputError, whole_number
from simstudy.data.null import NullGaussian

_CIRCLE_RADIUS, _SQUARE_SIDE = 0.3, 0.3


@dataclass(frozen=True)
class Planar:
    """A majority that is uniform on the unit square, and a minority in round Gaussian clusters of equal size.

    The centres are evenly spaced on a circle of radius 0.3 about (0.5, 0.5), and `sd` is each cluster's standard
    deviation. With `clusters=0` the minority is uniform on [0.35, 0.65]², and `sd` is not used.
    """

    n: int = 1000
    minority: float = 0.1
    clusters: int = 2
    sd: float = 0.05

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", self._noise.n)
        object.__setattr__(self, "minority", self._noise.minority)
        object.__setattr__(self, "clusters", whole_number("clusters", self.clusters, 0, self._noise.n_min))
        if not isinstance(self.sd, Real) or not 0 <= float(self.sd) < np.inf:
            raise InputError(f"sd must be a number of at least 0, such as 0.05, not {self.sd!r}.")
        object.__setattr__(self, "sd", float(self.sd))

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Labels]:
        """One table, with the minority rows first."""
        return self._placed(*self._noise.draw(rng))

    def draw_with_truth(self, rng: np.random.Generator, rows: int) -> tuple[Floats, Labels, Floats, Labels]:
        """The table of `draw`, then `rows` fresh rows at its class shares."""
        X, y, fresh_X, fresh_y = self._noise.draw_with_truth(rng, rows)
        return *self._placed(X, y), *self._placed(fresh_X, fresh_y)

    @property
    def _noise(self) -> NullGaussian:
        return NullGaussian(self.n, 2, self.minority)

    def _placed(self, normal: Floats, y: Labels) -> tuple[Floats, Labels]:
        from scipy.special import ndtr

        X, n_min = ndtr(normal), np.count_nonzero(y)
        if self.clusters:
            angles = 2 * np.pi * np.arange(n_min) / self.clusters
            centres = 0.5 + _CIRCLE_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
            X[:n_min] = centres + self.sd * normal[:n_min]
        else:
            X[:n_min] = 0.5 + _SQUARE_SIDE * (X[:n_min] - 0.5)
        return X, y


@dataclass(frozen=True)
class DS1(Planar):
    """A 10 % minority in five tight clusters."""

    clusters: int = 5
    sd: float = 0.03


@dataclass(frozen=True)
class DS2(Planar):
    """A 10 % minority in two wide clusters."""

    sd: float = 0.12


@dataclass(frozen=True)
class DS3(Planar):
    """A 5 % minority without clusters, scattered over the middle of the square."""

    minority: float = 0.05
    clusters: int = 0
    sd: float = 0.0


@dataclass(frozen=True)
class DS4(Planar):
    """A 5 % minority in three clusters."""

    minority: float = 0.05
    clusters: int = 3
