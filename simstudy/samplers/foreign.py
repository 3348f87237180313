"""Any object with `fit_resample`, such as imbalanced-learn's, as a sampler of a study."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simstudy.core.errors import InputError
from simstudy.core.foreign import inherits, seeded_copy
from simstudy.samplers.base import OneByOneSampler, Sampler
from simstudy.samplers.recipes import UNKNOWN, Sample, Sets


def as_sampler(thing: Any) -> Sampler:
    if inherits(thing, Sampler, "fit_resample"):
        return thing  # type: ignore[no-any-return]
    if isinstance(thing, type) or not hasattr(thing, "fit_resample"):
        raise InputError(
            f"{thing!r} is no sampler. Give a name, an object with fit_resample(X, y), or a transformer."
        )
    if any(hasattr(step, "transform") for _, step in getattr(thing, "steps", ())):
        raise InputError(
            "A sampler's pipeline must hold samplers alone, since test rows do not pass through it. "
            "Put the transformers in the model's pipeline."
        )
    return ForeignSampler(thing)


@dataclass(eq=False, repr=False)
class ForeignSampler(OneByOneSampler):
    """It gets floats, factors as categoricals, and the minority as 1. `sample_indices_` gives the lineage."""

    wrapped: Any

    def sample_one(self, one: Sets, rng: np.random.Generator) -> Sample:
        sampler = seeded_copy(self.wrapped, rng, one.labels)
        factors = np.flatnonzero(one.columns.n_levels).tolist()
        try:
            X, y = sampler.fit_resample(one.columns.decode(one.X.copy()), one.y.astype(np.int64))
        except (TypeError, ValueError) as error:
            raise _explained(error, one) from error
        X, y = one.columns.encode(X), np.asarray(y)
        if y.shape != (len(X),) or not np.isin(y, (0, 1)).all():
            raise InputError("The sampler must return one label for each row, 0 or 1 as it was given them.")
        for j in factors:
            if np.isnan(X[:, j]).any() and not np.isnan(one.X[:, j]).any():
                raise InputError(
                    f"The sampler made up levels of {one.columns.name(j)!r}. Use one that knows factors."
                )
        rows = np.asarray(getattr(sampler, "sample_indices_", ()), np.int64)
        if (
            len(rows) == len(X)
            and np.array_equal(one.X[rows], X, equal_nan=True)
            and np.array_equal(one.y[rows], y)
        ):
            return Sample(rows)
        return Sample(len(one.y) + np.arange(len(y)), X, y, np.full((len(y), 2), UNKNOWN), traced=False)


def _explained(error: Exception, one: Sets) -> Exception:
    """Other libraries name the value that they cannot take, but not its column."""
    text = [repr(one.columns.name(j)) for j in np.flatnonzero(one.columns.n_levels).tolist()]
    gaps = [
        f"{one.columns.name(j)!r} ({count})" for j, count in enumerate(np.isnan(one.X).sum(axis=0)) if count
    ]
    causes = [
        f"{kind} in {', '.join(names[:5])}"
        for kind, names in (("text", text), ("missing values", gaps))
        if names
    ]
    hint = f" The table has {' and '.join(causes)}, which our own samplers take." if causes else ""
    return InputError(
        f"The sampler refused the rows: {str(error).splitlines()[0] if str(error) else error!r}{hint}"
    )
