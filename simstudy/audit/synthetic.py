"""Interpolated rows among distinct rows: first whether a class has them beyond chance, and only then which."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simstudy.audit.curves import fit_exactly, follow_curve
from simstudy.audit.precision import Precision
from simstudy.audit.search import Search
from simstudy.audit.segments import NO_PARENT, prefer_real_parents
from simstudy.audit.space import Space
from simstudy.core.arrays import Flags, Floats, Integers, Labels

FEWEST_ROWS = 3  # that raise the alarm
_LEAST_SHARE = 0.01  # of a class, likewise
_PROBED, _PROBED_IN_PART = 500, 60  # rows of each class, in all columns and in some
_BLOCK, _BLOCKS = 4, 4


class Synthetic(NamedTuple):
    parents: Integers  # two for each row, the nearer first
    alarms: Flags  # by class
    precision: Precision  # of the columns in which the rows were found
    curved: bool = False  # whether rows lie between others only as measurements along a curve do


def find_synthetic(X: Floats, y: Labels, precision: Precision, search: Search) -> Synthetic:
    parents, alarms = np.full((len(y), 2), NO_PARENT), np.zeros(2, np.bool_)
    if len(precision.columns) < 2:
        return Synthetic(parents, alarms, precision)
    space = Space.of(X, precision)
    probed, alarms, curved = _probe(X, space, precision, y, _PROBED, search)
    for some in () if alarms.any() else _interpolated_columns(X, y, precision, space, search):
        narrow = Space.of(X, some)
        probed, alarms, curved_in_part = _probe(X, narrow, some, y, _PROBED, search)
        curved |= curved_in_part
        if alarms.any():
            precision, space = some, narrow
            break
    for label in np.flatnonzero(alarms):
        ends = probed[(y == label) & (probed[:, 0] != NO_PARENT)]
        # Borderline-SMOTE 2 also moves toward the other class.
        crosses = np.mean(y[ends] != label) > _LEAST_SHARE
        pool = np.flatnonzero((y == label) | crosses)
        found = _trace(space.take(pool), np.flatnonzero(y[pool] == label), search)
        new = found[:, 0] != NO_PARENT
        parents[pool[new]] = pool[found[new]]
    parents[~alarms[y]] = NO_PARENT
    return Synthetic(parents, alarms, precision, curved)


def _probe(
    X: Floats, space: Space, precision: Precision, y: Labels, most: int, search: Search
) -> tuple[Integers, Flags, bool]:
    """Search a sample of each class against all rows.

    Return the parents found, the alarm of each class, and whether a curve explained an alarm away.
    """
    rng = np.random.default_rng(0)
    samples = [sample_of(np.flatnonzero(y == label), most, rng) for label in (0, 1)]
    parents, _ = search.sure(space, np.concatenate(samples), "Looking for interpolated rows")
    alarms, curved, straight = np.zeros((3, 2), np.bool_)
    for label, sample in enumerate(samples):
        rows = sample[(parents[sample, 0] != NO_PARENT) & (y[parents[sample]] == label).any(axis=1)]
        ends = parents[rows]
        if raises_alarm(ends, len(sample)):
            exact = raises_alarm(ends[fit_exactly(space, precision, rows, ends)], len(sample))
            curved[label] = not exact and follow_curve(X, precision, np.unique(ends))
            alarms[label], straight[label] = not curved[label], not _are_scattered(ends)
    curved |= straight.all()  # no sampler leaves each class on one line
    return parents, alarms & ~curved, bool(curved.any())


def sample_of(rows: Integers, most: int, rng: np.random.Generator) -> Integers:
    return np.sort(rng.permutation(rows)[:most])


def raises_alarm(ends: Integers, probed: int) -> bool:
    """Whether a class is interpolated, given the parents of those among its probed rows that fit surely."""
    # Rows on one line may follow a formula, as a box's length and area do. Sampling draws many lines.
    enough = len(ends) >= max(FEWEST_ROWS, _LEAST_SHARE * probed)
    return enough and (2 * len(ends) > probed or _are_scattered(ends))


def _are_scattered(ends: Integers) -> bool:
    return len(set(map(frozenset, ends.tolist()))) >= FEWEST_ROWS


def _interpolated_columns(
    X: Floats, y: Labels, precision: Precision, space: Space, search: Search
) -> Iterator[Precision]:
    """One column that was added or transformed after sampling hides every segment, so try a few at a time.

    Where they show segments, yield all the columns that agree with those, if that is most of them.
    """
    p = len(precision.columns)
    order = np.argsort(space.slack / np.maximum(space.freedom, 1e-3), kind="stable")
    if p >= 2 * _BLOCK:
        blocks = [block[: 2 * _BLOCK] for block in np.array_split(order, min(p // _BLOCK, _BLOCKS))]
    else:
        blocks = [np.delete(order, j) for j in range(p if p >= _BLOCK else 0)]
    for block in blocks:
        some = precision.only(block)
        parents, alarms, _ = _probe(X, Space.of(X, some), some, y, _PROBED_IN_PART, search)
        if not alarms.any():
            continue
        rows = np.flatnonzero(parents[:, 0] != NO_PARENT)
        start = space.values[parents[rows, 0]]
        gone, whole = space.values[rows] - start, space.values[parents[rows, 1]] - start
        with np.errstate(invalid="ignore", divide="ignore"):
            length = np.nansum((whole * np.isfinite(gone))[:, block] ** 2, axis=1, keepdims=True)
            fraction = np.nansum((gone * whole)[:, block], axis=1, keepdims=True) / length
            misses = np.abs(gone - fraction * whole) > 2 + 2 * np.abs(whole) / np.sqrt(length)
        agrees = misses.mean(axis=0) < 0.1
        if p / 2 <= agrees.sum() < p:
            yield precision.only(agrees)


def _trace(space: Space, rows: Integers, search: Search) -> Integers:
    """The parents of every one of `rows` that lies between two others."""
    parents, doubtful = search.sure(space, rows, "Tracing interpolated rows")
    prefer_real_parents(space, parents)
    left = np.flatnonzero(parents[:, 0] == NO_PARENT)
    children = np.bincount(parents[parents != NO_PARENT], minlength=len(parents))
    settled = search.doubtful(space.take(left), np.flatnonzero(doubtful[left]), children[left])
    late = settled[:, 0] != NO_PARENT
    parents[left[late]] = left[settled[late]]
    prefer_real_parents(space, parents)
    return parents
