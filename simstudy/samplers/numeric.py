"""Samplers that work on the rows' positions, and so need complete numbers."""

import numpy as np

from simstudy.core.draws import Draws
from simstudy.core.errors import InputError
from simstudy.samplers.base import OneByOneSampler
from simstudy.samplers.parameters import checked
from simstudy.samplers.recipes import Samples, Sets

MOST_PAIRS = 10**12  # a neighbour search takes about a nanosecond for each
_LARGEST = 1e100  # squares, and sums of them, stay finite
_COLUMNS_SHOWN = 5


class NumericSampler(OneByOneSampler):
    """Its `sample_one` gets checked parameters and finite numbers. Anything else is refused by name."""

    def check(self, sets: Sets) -> None:
        checked(self)
        _require_numbers(type(self).__name__, sets)
        limit_pairs(max(sets.parts.count(sets.y).tolist()), max(sets.parts.sizes.tolist()))

    def sample_parts(self, sets: Sets, draws: Draws) -> Samples:
        self.check(sets)
        return OneByOneSampler.sample_parts(checked(self), sets, draws)


def limit_pairs(minority: int, others: int) -> None:
    """Refuse a search that would run for hours."""
    if minority * others > MOST_PAIRS:
        raise InputError(
            f"Comparing {minority:,} minority rows with {others:,} rows is beyond the limit of "
            f"{MOST_PAIRS:,} pairs. Use fewer rows, or the sampler 'over' or 'under'."
        )


def _require_numbers(sampler: str, sets: Sets) -> None:
    X, columns = sets.X, sets.columns
    if not columns.has_factors and X.min() > -_LARGEST and X.max() < _LARGEST:
        return
    takers = "or use a sampler that takes them: 'smote', 'smote100', 'over' or 'under'"
    for counts, what, cure in (
        (columns.n_levels, "levels of text or categories", f"Code them as numbers, {takers}"),
        (np.isnan(X).sum(axis=0), "missing values", f"Fill them in, {takers}"),
        (
            (np.abs(X) >= _LARGEST).sum(axis=0),
            f"values infinite or beyond {_LARGEST:g}",
            "Rescale or remove them",
        ),
    ):
        if found := [f"{columns.name(j)!r} ({counts[j]:,})" for j in np.flatnonzero(counts).tolist()]:
            listing = ", ".join(found[:_COLUMNS_SHOWN]) + ", ..." * (len(found) > _COLUMNS_SHOWN)
            raise InputError(f"{sampler} needs numbers, but there are {what} in {listing}. {cure}.")
