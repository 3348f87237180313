"""Data in which the classes do not differ, so that every honest AUC is 0.5."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from simstudy.core.arrays import Floats, Labels
from simstudy.core.errors import InputError, whole_number

MAX_VALUES = 1_000_000_000


def check_size(rows: int, columns: int) -> None:
    """Refuse a table past the limit of size before any memory is asked for."""
    if rows * columns > MAX_VALUES:
        raise InputError(
            f"A table of {rows:,} rows by {columns:,} columns needs {rows * columns * 8 / 1e9:,.0f} GB. "
            f"The limit is {MAX_VALUES:,} values, so use fewer rows or columns."
        )


@dataclass(frozen=True)
class NullGaussian:
    """`n` rows of `p` independent standard normal columns, of which the share `minority` is labelled 1."""

    n: int = 100
    p: int = 10
    minority: float = 0.1

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", whole_number("n", self.n, 2))
        object.__setattr__(self, "p", whole_number("p", self.p, 1))
        check_size(self.n, self.p)
        if not isinstance(self.minority, Real) or not 0 < float(self.minority) <= 0.5:
            raise InputError(
                f"minority must be a share above 0 and at most 0.5, such as 0.1, not {self.minority!r}."
            )
        object.__setattr__(self, "minority", float(self.minority))
        if self.n_min == 0:
            raise InputError(f"minority={self.minority} of n={self.n} rows is no row at all. Raise either.")

    @property
    def n_min(self) -> int:
        """The number of minority rows, the same in every draw."""
        return round(self.n * self.minority)

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Labels]:
        """One table, with the minority rows first."""
        return self._rows(rng, self.n, self.n_min)

    def draw_with_truth(self, rng: np.random.Generator, rows: int) -> tuple[Floats, Labels, Floats, Labels]:
        """The table of `draw`, then `rows` fresh rows at its class shares, with both classes among them."""
        rows = whole_number("truth", rows, 2)
        check_size(rows, self.p)
        n_min = min(max(round(rows * self.n_min / self.n), 1), rows - 1)
        return *self.draw(rng), *self._rows(rng, rows, n_min)

    def _rows(self, rng: np.random.Generator, n: int, n_min: int) -> tuple[Floats, Labels]:
        y = np.zeros(n, np.uint8)
        y[:n_min] = 1
        return rng.standard_normal((n, self.p)), y
