"""Samplers that pick rows at random, without looking at the predictors."""

import numpy as np

from simstudy.core.draws import Draws
from simstudy.samplers.base import Sampler
from simstudy.samplers.recipes import Samples, Sets


class Undersample(Sampler):
    """Keep every minority row, and draw as many majority rows without replacement."""

    def sample_parts(self, sets: Sets, draws: Draws) -> Samples:
        counts = np.minimum(sets.minority.sizes, sets.majority.sizes)
        (uniforms,) = draws.uniforms(counts)
        return Samples.picked(
            sets, sets.majority.choose(counts, uniforms, replace=False).followed_by(sets.minority)
        )


class Oversample(Sampler):
    """Keep every majority row, and draw as many minority rows with replacement, as Blagus & Lusa (2015) do.

    An original minority row may be drawn zero times; imbalanced-learn keeps them all and adds to them.
    """

    def sample_parts(self, sets: Sets, draws: Draws) -> Samples:
        counts = sets.majority.sizes
        (uniforms,) = draws.uniforms(counts)
        return Samples.picked(
            sets, sets.majority.followed_by(sets.minority.choose(counts, uniforms, replace=True))
        )
