"""Polynomial-fit SMOTE, which lays new rows along lines and curves through the whole minority."""

from dataclasses import dataclass

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.core.parts import offsets
from simstudy.samplers.geometry import centre_of, principal_axis
from simstudy.samplers.interpolation import interpolate
from simstudy.samplers.oversampling import NewRows, Oversampler, Task
from simstudy.samplers.parameters import one_of, whole


@dataclass(eq=False, repr=False, kw_only=True)
class PolyfitSMOTE(Oversampler):
    """New rows evenly spaced on segments, or on a fitted curve (Gazzah & Amara 2008).

    Parameters
    ----------
    proportion : as in `SMOTE`.
    topology : "star" joins each minority row to the minority's mean, "bus" joins consecutive rows along the
        first principal axis, and "mesh" joins all pairs. "poly" fits each column as a polynomial of the rows'
        rank on that axis; its rows have no parents, so a study cannot give their `leak`.
    degree : of that polynomial.
    """

    topology: str = one_of("star", "bus", "mesh", "poly")
    degree: int = whole(1, 1, 3)

    def new_rows(self, task: Task) -> NewRows:
        X, n = task.minority, len(task.minority)
        if self.topology == "poly":
            return self._on_curve(task)
        if self.topology == "star":
            bases, fractions = _spread(task, n)
            ends = np.column_stack([bases, np.full_like(bases, n)])
            new = interpolate(np.vstack([X, centre_of(X)]), ends, fractions, np.zeros(0, np.int64))
            return NewRows(new, np.column_stack([bases, bases]))
        if self.topology == "bus":
            order, (segments, fractions) = _along_axis(X), _spread(task, n - 1)
            return task.between(order[segments], order[segments + 1], fractions)
        segments, fractions = _spread(task, n * (n - 1) // 2)
        firsts = offsets(np.arange(n))  # row i is joined to the i rows before it
        bases = np.searchsorted(firsts, segments, side="right") - 1
        return task.between(bases, segments - firsts[bases], fractions)

    def _on_curve(self, task: Task) -> NewRows:
        X, centre = task.minority, centre_of(task.minority)
        if (degree := min(self.degree, len(X) - 1)) < self.degree:
            task.notes.append(
                f"degree was lowered from {self.degree} to {degree} for {len(X)} minority rows."
            )
        powers = np.vander(np.linspace(-1, 1, len(X)), degree + 1)
        coefficients = np.linalg.lstsq(powers, X[_along_axis(X)] - centre)[0]
        return NewRows(
            centre + np.vander(task.rng.uniform(-1, 1, task.wanted), degree + 1) @ coefficients, None
        )


def _spread(task: Task, segments: int) -> tuple[Integers, Floats]:
    """Each new row's segment and its fraction of the way. Segments that get no row are never listed."""
    each, leftover = divmod(task.wanted, segments)
    lucky = task.rng.choice(segments, leftover, replace=False)
    if not each:
        return lucky, np.full(leftover, 0.5)
    counts = each + np.bincount(lucky, minlength=segments)
    places = np.arange(task.wanted) - offsets(counts)[:-1].repeat(counts) + 1
    return np.arange(segments).repeat(counts), places / (counts + 1).repeat(counts)


def _along_axis(X: Floats) -> Integers:
    axis = principal_axis(X)
    if axis is None:
        return np.arange(len(X))
    # An axis has no sign of its own, and linear algebra libraries differ in the one that they give.
    return ((X - X[0]) @ axis * np.sign(axis[np.abs(axis).argmax()])).argsort(kind="stable")  # type: ignore[no-any-return]
