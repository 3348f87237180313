"""Plain SMOTE, for a whole batch of sets at once."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from simstudy.core.draws import Draws
from simstudy.core.parts import Parts
from simstudy.neighbours import FACTOR, NUMERIC, nearest_in_parts
from simstudy.samplers.base import Sampler
from simstudy.samplers.interpolation import interpolate
from simstudy.samplers.numeric import limit_pairs
from simstudy.samplers.oversampling import USUAL_K, lowered_k, rows_wanted
from simstudy.samplers.parameters import checked, number, whole
from simstudy.samplers.recipes import Samples, Sets


@dataclass(eq=False, repr=False, kw_only=True)
class SMOTE(Sampler):
    """New rows between random minority rows and their nearest minority rows (Chawla et al. 2002).

    Distance is Euclidean on the columns as given. Different levels of a factor are 1 apart, and a new row takes
    either parent's. Rows are compared on the columns that both have; a new number is missing where a parent's is.

    Parameters
    ----------
    proportion : the share of the difference between the class counts to add; 1 balances them.
    k : how many neighbours a partner is drawn from. With too few minority rows it is lowered, with a warning.
    """

    proportion: float = number(1.0)
    k: int = whole(USUAL_K)

    fewest_minority: ClassVar[int] = 2

    def check(self, sets: Sets) -> None:
        checked(self)
        limit_pairs(int(sets.minority.sizes.max()), int(sets.minority.sizes.max()))

    def sample_parts(self, sets: Sets, draws: Draws) -> Samples:
        self.check(sets)
        k, minority, n_levels = int(self.k), sets.minority, sets.columns.n_levels
        wanted = rows_wanted(sets, float(self.proportion))
        choices = np.minimum(k, minority.sizes - 1)
        kinds = np.where(n_levels, FACTOR, NUMERIC)
        neighbours = nearest_in_parts(sets.X, minority, int(choices.max()), kinds=kinds).positions

        starts, picks, fractions = draws.uniforms(wanted, wanted, wanted * (1 + np.count_nonzero(n_levels)))
        firsts = minority.starts[:-1].repeat(wanted)
        bases = firsts + (starts * minority.sizes.repeat(wanted)).astype(np.int64)
        partners = firsts + neighbours[bases, (picks * choices.repeat(wanted)).astype(np.int64)]
        parents = minority.rows.astype(np.int64)[np.column_stack([bases, partners])]
        lowered = np.flatnonzero((choices < k) & (wanted > 0)).tolist()
        return Samples(
            sets.parts.followed_by(Parts.runs(wanted, first=len(sets.X))),
            interpolate(sets.X, parents, fractions, n_levels),
            np.ones(len(parents), np.uint8),
            parents,
            [(part, lowered_k(k, choices[part])) for part in lowered],
        )
