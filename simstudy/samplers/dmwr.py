"""SMOTE as the R package DMwR defines it, which also undersamples the majority."""

from dataclasses import dataclass
from numbers import Real
from typing import ClassVar

import numpy as np

from simstudy.core.arrays import Integers
from simstudy.core.draws import Draws
from simstudy.core.errors import InputError, whole_number
from simstudy.core.parts import Parts
from simstudy.neighbours import FACTOR, NUMERIC, nearest_in_parts
from simstudy.samplers.base import Sampler
from simstudy.samplers.interpolation import interpolate
from simstudy.samplers.oversampling import lowered_k
from simstudy.samplers.recipes import Samples, Sets

_MOST_VALUES = 1_000_000_000


@dataclass(eq=False, repr=False)
class DMwRSMOTE(Sampler):
    """New rows between minority rows and their neighbours, and a draw of the majority with replacement.

    It follows `DMwR::SMOTE`, but is right where that is not: a constant column adds nothing to a distance,
    rows are compared on the columns that both have, and different levels of a factor are apart.

    Parameters
    ----------
    perc_over : each whole 100 gives one new row for every minority row. Below 100, that share of the
        minority gives one each.
    perc_under : the majority rows to draw, as a percentage of the new rows.
    k : how many neighbours a partner is drawn from. With too few minority rows it is lowered, with a warning.
    """

    perc_over: float = 200
    perc_under: float = 100
    k: int = 5

    fewest_minority: ClassVar[int] = 2

    def sample_parts(self, sets: Sets, draws: Draws) -> Samples:
        k = whole_number("k", self.k, 1)
        bases, each = self._bases(sets, draws)
        n_new = bases.sizes * each
        n_majority = (self.perc_under / 100 * n_new).astype(np.int64)
        if not n_majority.all():
            raise InputError(
                f"perc_under={self.perc_under} of {n_new.min()} new rows is no majority row. Raise it."
            )
        per_row = 1 + np.count_nonzero(sets.columns.n_levels)
        picks, fractions, majority_draws = draws.uniforms(n_new, n_new * per_row, n_majority)

        choices = np.minimum(k, bases.sizes - 1)
        neighbours = _neighbours(sets, bases, int(choices.max()))
        base = np.arange(len(bases.rows)).repeat(each)
        partner = neighbours[base, (picks * choices.repeat(n_new)).astype(np.int64)] + bases.starts[
            :-1
        ].repeat(n_new)
        parents = np.column_stack([bases.rows[base], bases.rows[partner]]).astype(np.int64)

        majority = sets.majority.choose(n_majority, majority_draws, replace=True)
        return Samples(
            majority.followed_by(sets.minority).followed_by(Parts.runs(n_new, first=len(sets.X))),
            interpolate(sets.X, parents, fractions, sets.columns.n_levels),
            np.ones(len(parents), np.uint8),
            parents,
            _lowered(k, choices),
        )

    def _bases(self, sets: Sets, draws: Draws) -> tuple[Parts, int]:
        """The rows that new ones start from, and how many start from each."""
        for name, value in (("perc_over", self.perc_over), ("perc_under", self.perc_under)):
            if not isinstance(value, Real) or not 0 < value < np.inf:
                raise InputError(f"{name} must be a percentage above 0, not {value!r}.")
        share, sizes = self.perc_over / 100, sets.minority.sizes
        if share * max(1, self.perc_under / 100) * sizes.sum() * sets.X.shape[1] > _MOST_VALUES:
            raise InputError(
                f"The sample would hold over {_MOST_VALUES:,} values. Lower perc_over or perc_under."
            )
        counts = (min(share, 1) * sizes).astype(np.int64)
        if counts.min() < 2:
            raise InputError(
                f"SMOTE needs 2 minority rows to start from, but perc_over={self.perc_over} of {sizes.min()} "
                f"gives {counts.min()}. Use random oversampling, or more minority rows."
            )
        if share >= 1:
            return sets.minority, int(share)
        return sets.minority.choose(counts, *draws.uniforms(counts), replace=False), 1


def _neighbours(sets: Sets, bases: Parts, k: int) -> Integers:
    shared = sets.shared if bases is sets.minority else {}
    key = ("minority neighbours by range", k)
    if key not in shared:
        kinds = np.where(sets.columns.n_levels, FACTOR, NUMERIC)
        shared[key] = nearest_in_parts(sets.X, bases, k, kinds=kinds, by_range=True).positions
    return shared[key]  # type: ignore[no-any-return]


def _lowered(k: int, choices: Integers) -> list[tuple[int, str]]:
    notes = {used: f"SMOTE's {lowered_k(k, used)}" for used in set(choices.tolist()) - {k}}
    return [(part, notes[used]) for part, used in enumerate(choices.tolist()) if used in notes]
