"""One arm in a batch of replications: fit, predict and measure."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers, Labels
from simstudy.core.parts import Parts
from simstudy.crossval.arms import Arm, gives_probabilities
from simstudy.crossval.checks import require_both_classes
from simstudy.crossval.leak import count_leaks
from simstudy.crossval.orders import Layout, Replications, class_counts
from simstudy.crossval.steps import Step, StepThenModel
from simstudy.crossval.summary import CORRECT
from simstudy.data.table import Table
from simstudy.engine import catch_warnings, take_messages
from simstudy.measures.registry import ALWAYS_POOLED, Measure, needs_probabilities
from simstudy.measures.tally import Tally
from simstudy.models.batch import Fits
from simstudy.models.binary import fits_parts
from simstudy.models.foreign import ForeignFits

NOTHING_SAMPLED = "The sampler left the class counts as they were, so a gap of zero says nothing about it."
COUNTS = ("majority_before", "minority_before", "majority_after", "minority_after")


class Prepared(NamedTuple):
    """An arm up to the model, which several models share."""

    layout: Layout
    leak: Floats
    counts: Floats  # [COUNTS, replication], the mean over the sets that were sampled
    notes: list[tuple[int, str]]  # (replication, message)
    warnings: list[str]  # from code that does not say in which replication


class Estimates(NamedTuple):
    cross_validated: Floats  # [replication, measure]
    truth: Floats | None
    notes: list[tuple[int, str]]


def prepare(batch: Replications, arm: Arm, pooled: bool) -> Prepared:
    with catch_warnings() as caught:
        layout = batch.lay_out(arm.cv, arm.sampler, arm.order)
    folds, samples, owners = layout.folds, layout.samples, layout.owners
    require_both_classes(folds, layout.table.y, pooled)

    leaking, tested = count_leaks(folds.train, folds.test, layout.minority, samples.parents)
    leak = np.add.reduceat(leaking, folds.firsts[:-1]) / np.add.reduceat(tested, folds.firsts[:-1])
    leak[owners[list(samples.untraced)]] = np.nan

    before, after = (
        class_counts(layout.given.parts, layout.minority),
        class_counts(samples.parts, layout.minority),
    )
    counts = np.array([np.bincount(owners, row) for row in (*before, *after)]) / np.bincount(owners)
    replication = owners.tolist()
    notes = [(replication[part], note) for part, note in samples.notes]
    if isinstance(batch.arms.samplers[arm.sampler], Step):
        leak[:] = np.nan  # a step leaks without any related rows, so a zero would mislead
    elif batch.arms.samplers[arm.sampler] is not None:
        changed = np.bincount(owners, (before != after).any(axis=0))
        notes += [(i, NOTHING_SAMPLED) for i in np.flatnonzero(changed == 0).tolist()]
    return Prepared(layout, leak, counts, list(dict.fromkeys(notes)), take_messages(caught))


def estimate(batch: Replications, arm: Arm, prepared: Prepared, pooled: bool) -> Estimates:
    table, folds, measures = prepared.layout.table, prepared.layout.folds, batch.arms.measures
    fits, probabilities = _fit(batch, arm, prepared.layout), gives_probabilities(batch.arms.models[arm.model])
    owners, functions = np.arange(len(batch.reps)).repeat(np.diff(folds.firsts)), list(measures.values())
    estimates = _measure(fits, table.X, table.y, folds.test, owners, functions, pooled, probabilities)
    estimates[:, [function is None for function in functions]] = prepared.leak[:, None]
    truth, notes = None, _undefined(estimates, measures, probabilities)
    if arm.order == CORRECT and batch.drawn.fresh is not None:
        X, y, fresh = batch.drawn.fresh
        truth = _measure(fits, X, y, fresh.take(owners), owners, functions, False, probabilities)
        notes += _undefined(truth, measures, probabilities)
    return Estimates(estimates, truth, list(dict.fromkeys(notes)))


def _undefined(
    values: Floats, measures: dict[str, Measure | None], probabilities: bool
) -> list[tuple[int, str]]:
    """A note for each missing value, since the mean of the other replications may be a biased one."""
    notes, missing = [], np.isnan(values)
    for (name, measure), gaps, has_gaps in zip(
        measures.items(), missing.T, np.logical_or.reduce(missing), strict=True
    ):
        if measure is None or not has_gaps:
            continue
        if needs_probabilities(measure) and not probabilities:
            note = f"{name} is missing for a model that gives no probabilities."
        else:
            cause = ALWAYS_POOLED.get(measure, "a test fold had no finite value")
            note = f"{name} is undefined where {cause}. Its mean covers only the other replications."
        notes += [(i, note) for i in np.flatnonzero(gaps).tolist()]
    return notes


def _fit(batch: Replications, arm: Arm, layout: Layout) -> Fits:
    model, step, folds = batch.arms.models[arm.model], batch.arms.samplers[arm.sampler], layout.folds
    rngs = batch.draws(f"model/{arm.order}/{arm.sampler}", folds.firsts).generators()
    if isinstance(step, Step) and arm.order == CORRECT:
        return StepThenModel(
            step, partial(_fit_model, model, np.array([0, 1])), layout.table, folds.train, rngs
        )
    return _fit_model(model, layout.families, layout.table, folds.train, rngs)


def _fit_model(
    model: Any, families: Integers, table: Table, samples: Parts, rngs: Iterable[np.random.Generator]
) -> Fits:
    if fits_parts(model):
        return model.fit_parts(table.X, table.y, table.columns, samples, families)  # type: ignore[no-any-return]
    return ForeignFits(model, table, samples, rngs)


def _measure(
    fits: Fits,
    X: Floats,
    y: Labels,
    rows: Parts,
    owners: Integers,
    measures: list[Measure | None],
    pooled: bool,
    probabilities: bool,
) -> Floats:
    tally = Tally.of(
        fits.predict(X, rows), y, rows.rows, owners if pooled else np.arange(len(owners)), probabilities
    )
    owner_of_set = np.arange(tally.sets) if pooled else owners
    sets = np.bincount(owner_of_set)
    means = np.full((len(sets), len(measures)), np.nan)
    for j, measure in enumerate(measures):
        if measure in ALWAYS_POOLED:
            means[:, j] = measure(tally.pooled(owner_of_set))
        elif measure is not None:
            means[:, j] = np.bincount(owner_of_set, measure(tally)) / sets
    return means
