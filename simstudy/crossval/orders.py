"""The two orders of sampling and splitting, for a batch of replications."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers, Labels
from simstudy.core.draws import Draws
from simstudy.core.parts import Parts
from simstudy.core.streams import Streams
from simstudy.crossval.arms import Arms
from simstudy.crossval.sources import ROOM, Drawn, Source
from simstudy.crossval.steps import FittedStep, Step
from simstudy.crossval.summary import CORRECT
from simstudy.data.table import Table
from simstudy.engine.generators import globals_restored, seed_globals
from simstudy.neighbours import FACTOR, NUMERIC, nearest
from simstudy.samplers.base import Sampler, whole_tables
from simstudy.samplers.recipes import UNKNOWN, Samples, Sets
from simstudy.splitters.base import Folds, Labelled


class Layout(NamedTuple):
    """What to fit on and what to test on. The table has the drawn rows, and below them a sampler's new rows."""

    table: Table
    minority: Labels  # 1 is the class that was the rarer before sampling
    folds: Folds
    families: Integers  # runs of folds that share most of their rows
    given: Sets  # to the sampler
    samples: Samples
    owners: Integers  # the replication of each of the samples


@dataclass(eq=False)
class Replications:
    """Several replications of one source. Their tables and folds are made once and serve every arm."""

    source: Source
    arms: Arms
    streams: Streams
    reps: range
    truth: int

    def __post_init__(self) -> None:
        self._splits: dict[str, tuple[Folds, Sets]] = {}
        self._each = np.arange(len(self.reps) + 1)

    @cached_property
    def drawn(self) -> Drawn:
        rngs = (self.streams.generator(rep, "data") for rep in self.reps)
        if self.source.batches:
            return self.source.draw(rngs, len(self.reps), self.truth)
        with globals_restored():  # a user's source may draw from numpy.random, as make_classification does
            seed_globals(self.streams, self.reps[0], "global/data")
            return self.source.draw(rngs, 1, self.truth)

    @cached_property
    def _room(self) -> Floats:
        return self.drawn.room

    def draws(self, purpose: str, firsts: Integers) -> Draws:
        generator, reps = self.streams.generator, self.reps
        return Draws(lambda request: map(generator, reps, repeat(f"{purpose}/{request}")), firsts)

    def lay_out(self, cv: str, sampler: str, order: str) -> Layout:
        if order == CORRECT:
            return self._split_then_sample(cv, sampler)
        step, table = self.arms.samplers[sampler], self.drawn.table
        if not isinstance(step, Step):
            return self._sample_then_split(cv, sampler)
        # A step keeps the rows, so both orders share their folds. It is foreign, so there is one replication.
        rng = next(self.draws(f"step/{sampler}", self._each).generators())
        whole = FittedStep(step, table, bool(np.isnan(table.X).any()), rng)
        return self._split_then_sample(cv, sampler)._replace(table=whole.output)

    def split(self, cv: str) -> tuple[Folds, Sets]:
        """The folds of the unsampled tables, and their training parts as a sampler takes them."""
        if cv not in self._splits:
            table = self.drawn.table
            rows = Labelled(table.X, table.y, table.columns, table.groups)
            folds = self.arms.splitters[cv].split_parts(
                rows, self.drawn.parts, self.draws("folds", self._each)
            )
            self._splits = {cv: (folds, replace(self._wholes, parts=folds.train, shared={}))}
        return self._splits[cv]

    def _split_then_sample(self, cv: str, sampler: str) -> Layout:
        folds, training = self.split(cv)
        samples = self._sample(sampler, training, self.draws(f"sample/correct/{sampler}", folds.firsts))
        # Each fold has new rows of its own, if it has any.
        families = np.arange(len(folds.train) + 1) if len(samples.new_y) else self._families(folds)
        owners = self._each[:-1].repeat(np.diff(folds.firsts))
        return Layout(
            *self._extended(samples), folds._replace(train=samples.parts), families, training, samples, owners
        )

    def _sample_then_split(self, cv: str, sampler: str) -> Layout:
        samples = self._sample(sampler, self._wholes, self.draws(f"sample/incorrect/{sampler}", self._each))
        table, minority = self._extended(samples)
        rows = Labelled(table.X, table.y, table.columns, self._extended_groups(samples))
        folds = self.arms.splitters[cv].split_parts(
            rows, samples.parts, self.draws(f"folds/{sampler}", self._each)
        )
        families = folds.firsts if len(samples.new_y) else self._families(folds)
        return Layout(table, minority, folds, families, self._wholes, samples, self._each[:-1])

    @cached_property
    def _wholes(self) -> Sets:
        return whole_tables(self.drawn.table, self.drawn.parts)

    def _sample(self, name: str, sets: Sets, draws: Draws) -> Samples:
        sampler = self.arms.samplers[name]
        return (
            sampler.sample_parts(sets, draws)
            if isinstance(sampler, Sampler)
            else Samples.picked(sets, sets.parts)
        )

    def _families(self, folds: Folds) -> Integers:
        return folds.firsts[[0, -1]] if self.source.generator is None else folds.firsts

    def _extended(self, samples: Samples) -> tuple[Table, Labels]:
        minority = np.concatenate([self._wholes.y, samples.new_y])
        y = minority if self._wholes.y is self.drawn.table.y else 1 - minority
        given, size = self._wholes.X, len(minority)
        if size == len(given):
            return self.drawn.table, minority
        # One arm is finished before the next is laid out, so they share the copy of the tables' rows.
        if len(self._room) < size:
            self._room = np.empty((ROOM * size, given.shape[1]))
            self._room[: len(given)] = given
        self._room[len(given) : size] = samples.new_X
        return replace(self.drawn.table, X=self._room[:size], y=y, groups=None), minority

    def _extended_groups(self, samples: Samples) -> Integers | None:
        """A new row joins its base row's group; without a known base, that of the nearest row of its class."""
        table, bases = self.drawn.table, samples.parents[:, 0].copy()
        if table.groups is None:
            return None
        kinds = np.where(table.columns.n_levels, FACTOR, NUMERIC)
        for label in (0, 1):
            if (orphans := (bases == UNKNOWN) & (samples.new_y == label)).any():
                rows = np.flatnonzero(self._wholes.y == label)
                bases[orphans] = rows[
                    nearest(table.X[rows], 1, samples.new_X[orphans], kinds=kinds).positions[:, 0]
                ]
        return np.concatenate([table.groups, table.groups[bases]])


def class_counts(parts: Parts, y: Labels) -> Integers:
    """How many rows of class 0 and of class 1 each part has, as two rows."""
    ones = parts.count(y)
    return np.array([parts.sizes - ones, ones])
