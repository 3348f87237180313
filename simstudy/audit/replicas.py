"""Identical rows, and whether sampling made them. Many real tables repeat rows too."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from simstudy.audit.precision import Precision, distinct_values
from simstudy.audit.synthetic import FEWEST_ROWS
from simstudy.core.arrays import Flags, Floats, Integers, Labels

_NOISE = 1e-10  # of a column's spread: matrix products can round identical rows differently
_DISTINCTIVE = 1e-3  # a row is so if no more than this many others are expected to equal it by chance
_LEVEL = 1e-4  # of the test that one class has more repeated rows than the other
_CONTRAST = 4  # and by this factor
_MOSTLY = 0.35  # of distinct rows repeated, which no accident of record keeping explains
_EXPECTED_TIES = 10
_UNEVEN = 1e-3  # the level of the test that replicas were drawn at random


class Copies(NamedTuple):
    first: Integers  # for each row, the first that has its values and its class
    distinctive: Flags  # for each row, whether an equal row would be beyond chance
    alarms: Flags  # by class


def find_copies(X: Floats, y: Labels, precision: Precision) -> Copies:
    columns, identity = [], y.astype(np.int64)
    for column in _value_codes(X, precision):
        columns.append(column)
        identity = pd.factorize(identity * len(y) + column)[0]
        if identity[-1] == len(y) - 1:
            return Copies(identity, np.ones(len(y), np.bool_), np.zeros(2, np.bool_))
    _, firsts, counts = np.unique(identity, return_index=True, return_counts=True)
    chances = _chance_of_twin((codes[firsts] for codes in columns), y[firsts], precision)
    alarms = [_is_sampled(counts, y[firsts] == label, chances) for label in (0, 1)]
    return Copies(firsts[identity], chances[identity] <= _DISTINCTIVE, np.array(alarms))


def column_hiding_replicas(X: Floats, y: Labels, precision: Precision) -> int | None:
    """A column without which these distinct rows would raise the alarm, such as one added after sampling."""
    if X.shape[1] < 2:
        return None
    terms = np.array(list(_value_codes(X, precision)))
    # The sums overflow, which makes them hashes of the rows.
    terms *= np.random.default_rng(0).integers(2**63, size=(len(terms), 1)) | 1
    hashes = terms.sum(axis=0) + y
    repeats = [len(y) - len(pd.unique(hashes - term)) for term in terms]
    column = int(np.argmax(repeats))
    if repeats[column] < FEWEST_ROWS:
        return None
    copies = find_copies(np.where(np.arange(X.shape[1]) == column, 0.0, X), y, precision)
    beyond_chance = (copies.first != np.arange(len(y))) & copies.distinctive & copies.alarms[y]
    return column if beyond_chance.sum() >= FEWEST_ROWS else None


def _value_codes(X: Floats, precision: Precision) -> Iterator[Integers]:
    """For each column, codes that are equal where its values are. One that numbers the rows is made constant."""
    grains = dict(zip(precision.columns.tolist(), _NOISE * precision.spread, strict=True))
    for j, column in enumerate(X.T):
        codes = pd.factorize(np.round(column / grains[j]) if j in grains else column, use_na_sentinel=False)[
            0
        ]
        unlike = X.shape[1] > 1 and codes.max() == len(X) - 1
        numbering = unlike and _numbers_rows(distinct_values(column), precision.step[precision.columns == j])
        yield np.zeros_like(codes) if numbering else codes


def _numbers_rows(values: Floats, step: Floats) -> bool:
    """Whether values are all different although so dense a grid would tie many measurements."""
    grid = step[0] if len(step) else 1.0  # the codes of a factor
    whole = len(step) or np.array_equal(values, np.arange(len(values)))
    return bool(whole and len(values) > 2 and len(values) ** 2 * grid > 2 * _EXPECTED_TIES * np.ptp(values))


def _chance_of_twin(codes: Iterable[Integers], y: Labels, precision: Precision) -> Floats:
    """For each distinct row, how many of its class would equal it if the columns were independent."""
    sizes = np.bincount(y, minlength=2)[y]
    floors = dict(zip(precision.columns.tolist(), precision.step / precision.spread, strict=True))
    expected = sizes.astype(np.float64)
    for j, column in enumerate(codes):
        in_class = 2 * column + y
        shares = (np.bincount(in_class)[in_class] - 1) / np.maximum(sizes - 1, 1)
        expected *= np.maximum(shares, min(floors.get(j, 1.0), 1 / len(y)))
    return expected


def _is_sampled(counts: Integers, own: Flags, chances: Floats) -> bool:
    """Whether a class repeats its rows as oversampling does, given the counts and chances of distinct rows."""
    repeated, distinctive = counts > 1, chances <= _DISTINCTIVE
    beyond_chance = np.sum(counts[own & distinctive] - 1)
    balanced = counts[own].sum() == counts[~own].sum()
    if balanced and beyond_chance >= FEWEST_ROWS and not repeated[~own].any():
        return True
    rarer = own.sum() <= np.sum(~own)
    if beyond_chance >= FEWEST_ROWS:
        mine, others = repeated[own & distinctive], repeated[~own & distinctive]
        if mine.mean() > _MOSTLY and mine.sum() >= FEWEST_ROWS:
            return True
        if rarer and exceeds(mine, others, _LEVEL) and not _are_ordinary(repeated[own], chances[own]):
            return True
    # In a table of categories no row is distinctive, and only a stark contrast says anything.
    return bool(rarer and repeated[own].mean() > _MOSTLY and exceeds(repeated[own], repeated[~own], _LEVEL))


def replicas_did_the_balancing(copies: Copies, y: Labels) -> bool:
    """Whether the counts are those of random oversampling, which leaves no room for other new rows.

    Coarse rounding makes replicas of interpolated rows too, but repeats a few rows often and leaves most single.
    """
    firsts, counts = np.unique(copies.first, return_counts=True)
    counts = counts[y[firsts] == np.bincount(y[firsts]).argmin()]
    single, expected = np.mean(counts == 1), np.exp(1 - counts.mean())
    most = expected + 0.05 + 3 * np.sqrt(expected * (1 - expected) / len(counts))
    return bool(2 * y.sum() == len(y) and single < min(0.5, most))


def repeats_are_uneven(copies: Copies, own: Flags) -> bool:
    """Whether a class's replicas crowd on some of its rows, more than random draws from all of them would."""
    from scipy.stats import chi2, poisson

    extra = np.unique(copies.first[own & copies.distinctive], return_counts=True)[1] - 1
    if len(extra) < 2 or not (draws := int(extra.sum())):
        return False
    # Pairs of draws that hit one row are Poisson where draws are few, and chi-squared where they are many.
    few = poisson.sf(np.sum(extra * (extra - 1)) / 2 - 1, draws * (draws - 1) / 2 / len(extra))
    many = chi2.sf(len(extra) * extra.var() / extra.mean(), len(extra) - 1)
    return bool(max(few, many) < _UNEVEN)


def _are_ordinary(repeated: Flags, chances: Floats) -> bool:
    """A sampler repeats any row alike, and nature repeats those with common values."""
    from scipy.stats import mannwhitneyu

    return bool(mannwhitneyu(chances[repeated], chances[~repeated], alternative="greater").pvalue < _LEVEL)


def exceeds(mine: Flags, others: Flags, level: float) -> bool:
    """Whether one share is several times the other, and significantly above it by Fisher's exact test."""
    if not len(others) or mine.mean() <= _CONTRAST * others.mean():
        return False
    from scipy.stats import hypergeom

    total, marked = len(mine) + len(others), mine.sum() + others.sum()
    return bool(hypergeom.sf(mine.sum() - 1, total, marked, len(mine)) < level)
