"""Solow-Polasky diversity (Solow & Polasky 1994) of a user's points."""

from typing import Any, NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.core.errors import InputError, whole_number
from simstudy.core.naming import look_up
from simstudy.samplers.diversity.checks import as_points
from simstudy.samplers.diversity.distances import DISTANCES
from simstudy.samplers.diversity.lapack import one_thread
from simstudy.samplers.diversity.thinning import Thinning, thin
from simstudy.samplers.ranges import positive

MOST_POINTS = 10_000


class Thinned(NamedTuple):
    """Positions of the `kept` rows, of the `removed` rows in order, and the diversity after each removal."""

    kept: Integers
    removed: Integers
    diversities: Floats


def solow_polasky(X: Any, *, theta: float = 1.0, distance: str = "euclidean") -> float:
    """The effective number of distinct rows of `X`, from 1 (all coincide) to their count (all far apart).

    It is the sum of the inverse of the matrix exp(-theta * distance). `distance` is "euclidean" or "canberra".
    Columns are taken as they are, so scale them first. A flat list is points on a line.
    """
    points, firsts, _ = _distinct(X)
    return float(_thinned(points, firsts, len(firsts), theta, distance).diversities[0])


def diversity_losses(X: Any, *, theta: float = 1.0, distance: str = "euclidean") -> Floats:
    """For each row, the diversity that is lost when it alone is removed; 0 if it has a duplicate."""
    points, firsts, copies = _distinct(X)
    space, losses = _thinned(points, firsts, len(firsts), theta, distance), np.zeros(len(points))
    losses[firsts] = np.where(copies > 1, 0, space.sums**2 / space.diagonal)
    return losses


def thin_by_diversity(X: Any, keep: int, *, theta: float = 1.0, distance: str = "euclidean") -> Thinned:
    """Remove the row whose loss is least, again and again, until `keep` are left.

    Later copies of a row go first. After one inversion, a removal takes at most quadratic time.
    """
    points, firsts, _ = _distinct(X)
    keep, everything = whole_number("keep", keep, 1, len(points)), np.arange(len(points))
    space = _thinned(points, firsts, min(keep, len(firsts)), theta, distance)
    copies = np.delete(everything, firsts)[: len(points) - keep]
    removed = np.concatenate([copies, firsts[space.removed]])
    diversities = np.concatenate([np.full(len(copies), space.diversities[0]), space.diversities[1:]])
    return Thinned(np.delete(everything, removed), removed, diversities)


def _distinct(X: Any) -> tuple[Floats, Integers, Integers]:
    """The points, where each distinct one first stands, and how often. Duplicates make the matrix singular."""
    points = as_points("X", X)
    rows = (points + 0.0).view(f"V{8 * points.shape[1]}").ravel().tolist()  # adding 0 turns -0 into 0
    seen: dict[bytes, int] = {}
    copies = np.bincount([seen.setdefault(row, i) for i, row in enumerate(rows)])
    (firsts,) = copies.nonzero()
    if len(firsts) > MOST_POINTS:
        raise InputError(
            f"Diversity inverts a matrix with a row for each point, so it takes at most {MOST_POINTS:,} "
            f"distinct points, not {len(firsts):,}. Measure a random subset."
        )
    return points, firsts, copies[firsts]


def _thinned(points: Floats, rows: Integers, keep: int, theta: float, distance: str) -> Thinning:
    canberra, theta = look_up("distance", distance, DISTANCES), positive("theta", theta)
    space = Thinning.for_size(len(rows), len(rows) - keep)
    with one_thread():
        thin(points.take(rows, axis=0).T.copy(), len(rows), keep, canberra, theta, 0.0, space)
    return space
