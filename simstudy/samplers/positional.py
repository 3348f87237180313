"""Undersamplers that choose majority rows by where they lie, and so leak when they come before the split."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.neighbours import nearest
from simstudy.samplers.clustering import k_means
from simstudy.samplers.geometry import distance_blocks, distances_to
from simstudy.samplers.numeric import NumericSampler
from simstudy.samplers.parameters import whole
from simstudy.samplers.recipes import Sample, Sets


class PositionUndersampler(NumericSampler):
    """Keeps every minority row and as many majority rows, in their given order."""

    @abstractmethod
    def ranked(
        self, minority: Floats, majority: Floats, rng: np.random.Generator, notes: list[str]
    ) -> Integers:
        """The majority rows that may be kept, the best first."""

    def sample_one(self, one: Sets, rng: np.random.Generator) -> Sample:
        kept, notes = one.y == 1, list[str]()
        majority = np.flatnonzero(~kept)
        wanted = min(len(majority), len(kept) - len(majority))
        chosen = self.ranked(one.X[kept], one.X[majority], rng, notes)[:wanted]
        if len(chosen) < wanted:
            notes.append(
                f"{type(self).__name__} found fewer majority rows to keep than there are minority rows."
            )
        kept[majority[chosen]] = True
        return Sample(np.flatnonzero(kept), one.X[:0], one.y[:0], np.empty((0, 2), np.int64), tuple(notes))


@dataclass(eq=False, repr=False, kw_only=True)
class NearMiss(PositionUndersampler):
    """Keep the majority rows that lie nearest the minority (Zhang & Mani 2003).

    Parameters
    ----------
    version : 1 keeps the rows of least mean distance to their `k` nearest minority rows, and 2 to their `k`
        farthest. 3 takes the `shortlist` nearest majority rows of every minority row and, as imbalanced-learn
        does, keeps those of largest mean distance to their `k` nearest.
    """

    version: int = whole(1, 1, 3)
    k: int = whole(3)
    shortlist: int = whole(3)

    def ranked(
        self, minority: Floats, majority: Floats, rng: np.random.Generator, notes: list[str]
    ) -> Integers:
        k = _usable_k(self.k, minority, notes)
        if self.version == 1:
            return distances_to(minority, k, majority).sum(axis=1).argsort(kind="stable")  # type: ignore[no-any-return]
        if self.version == 2:
            blocks = distance_blocks(majority, minority)
            sums = [np.sort(np.partition(block, -k, axis=1)[:, -k:]).sum(axis=1) for _, block in blocks]
            return np.concatenate(sums).argsort(kind="stable")
        listed = np.unique(nearest(majority, min(self.shortlist, len(majority)), minority).positions)
        return listed[_farthest_first(minority, k, majority[listed])]


@dataclass(eq=False, repr=False, kw_only=True)
class MostDistant(PositionUndersampler):
    """Keep the majority rows of largest mean distance to their `k` nearest minority rows (Zhang & Mani 2003)."""

    k: int = whole(3)

    def ranked(
        self, minority: Floats, majority: Floats, rng: np.random.Generator, notes: list[str]
    ) -> Integers:
        return _farthest_first(minority, _usable_k(self.k, minority, notes), majority)


@dataclass(eq=False, repr=False, kw_only=True)
class ClusterUndersample(PositionUndersampler):
    """Split the majority into k-means `clusters`, and draw from the largest alone (after Rahman & Davis 2013)."""

    clusters: int = whole(3, 1, 1000)

    def ranked(
        self, minority: Floats, majority: Floats, rng: np.random.Generator, notes: list[str]
    ) -> Integers:
        labels = k_means(majority, self.clusters, rng).labels
        return rng.permutation(np.flatnonzero(labels == np.bincount(labels).argmax()))


def _farthest_first(minority: Floats, k: int, majority: Floats) -> Integers:
    return np.argsort(-distances_to(minority, k, majority).sum(axis=1), kind="stable")


def _usable_k(k: int, minority: Floats, notes: list[str]) -> int:
    if len(minority) < k:
        notes.append(f"k was lowered from {k} to {len(minority)}, the number of minority rows.")
    return min(k, len(minority))
