"""What can be known to fail is refused before the first fit."""

import warnings

import numpy as np

from simstudy.core.arrays import Labels
from simstudy.core.errors import InputError
from simstudy.core.streams import Streams
from simstudy.crossval.arms import Arms
from simstudy.crossval.orders import Replications, class_counts
from simstudy.crossval.sources import Source
from simstudy.data.table import Table
from simstudy.models.binary import fits_parts
from simstudy.samplers.base import OneByOneSampler, Sampler
from simstudy.splitters.base import Folds, Splitter, units_per_class
from simstudy.splitters.foreign import require_whole_groups

MOST_BYTES = 16e9


def require_both_classes(folds: Folds, y: Labels, pooled: bool) -> None:
    """A measure of one class alone is undefined, and no value may stand in for it."""
    if not class_counts(folds.train, y).all():
        raise InputError("A training part has only one class. Use stratified folds, or more minority rows.")
    tested = class_counts(folds.test, y)
    if not (np.add.reduceat(tested, folds.firsts[:-1], axis=1) if pooled else tested).all():
        raise InputError(
            "A test fold has only one class, so its AUC is undefined. "
            "Use fewer folds, or pool the folds' predictions with pooled=True (--pooled)."
        )


def bytes_per_replication(table: Table, folds: int, truth: int) -> float:
    """Roughly, at the peak. Every fold lists its rows, and an oversampler gives each new rows of its own."""
    n, p = table.X.shape
    return float(n * (p * (50 + 8 * folds) + 40 * folds) + truth * (16 * p + 10 * folds))


def check_study(source: Source, arms: Arms, truth: int, pooled: bool) -> int:
    """Try the folds on the source's example. Return how many the largest splitter makes."""
    table = source.example
    for model in arms.models.values():
        if fits_parts(model):
            model.check_parameters()
    fixed = Source(source.condition, source.identity, table)
    trial = Replications(fixed, arms, Streams(0, {}), range(1, 2), 0)
    most_folds = 1
    for cv, splitter in arms.splitters.items():
        try:
            with warnings.catch_warnings(action="ignore"):
                folds = _count_folds(splitter, table)
                if isinstance(splitter, Splitter) and source.batches and not pooled:
                    _check_fold_count(table, splitter.n_splits)
                _check_memory(table, folds, truth)
                # Another source's next draw may differ from its example in any way.
                if source.batches:
                    _check_folds(trial, cv, pooled)
        except ValueError as error:
            raise InputError(f"{source.condition['source']}, cv {cv}: {error}") from None
        most_folds = max(most_folds, folds)
    return most_folds


def _count_folds(splitter: object, table: Table) -> int:
    own = getattr(splitter, "wrapped", splitter)
    return int(own.get_n_splits(table.X, table.y, table.groups)) if hasattr(own, "get_n_splits") else 10


def _check_memory(table: Table, folds: int, truth: int) -> None:
    if (needed := bytes_per_replication(table, folds, truth)) > MOST_BYTES:
        raise InputError(
            f"One replication of {len(table.y):,} rows by {table.X.shape[1]:,} columns in {folds:,} folds needs "
            f"about {needed / 1e9:,.0f} GB, and the limit is {MOST_BYTES / 1e9:.0f} GB. "
            "Use fewer rows, columns, folds or fresh rows for the truth."
        )


def _check_fold_count(table: Table, n_splits: int) -> None:
    counts = units_per_class(table.y, 2, table.groups).tolist()
    if (fewest := min(counts)) < n_splits:
        label = (table.classes.negative, table.classes.positive)[counts.index(fewest)]
        unit = "row" if table.groups is None else "group"
        cure = f"Use at most {fewest} folds, or pool the folds' predictions with pooled=True (--pooled)."
        raise InputError(
            f"Class {label!r} has only {fewest} {unit}{'s' * (fewest > 1)}, so some of {n_splits} test folds would "
            f"lack it and have no AUC. {cure if fewest > 1 else 'Cross-validation needs at least 2.'}"
        )


def _check_folds(trial: Replications, cv: str, pooled: bool) -> None:
    folds, training = trial.split(cv)
    table, splitter = trial.source.example, trial.arms.splitters[cv]
    require_both_classes(folds, table.y, pooled)
    _check_training_rows(trial.arms, folds)
    if table.groups is not None:
        require_whole_groups(splitter, table.groups, zip(folds.train, folds.test, strict=True))
    for name, sampler in trial.arms.samplers.items():
        if not isinstance(sampler, Sampler):
            continue
        if hasattr(getattr(splitter, "wrapped", None), "test_fold"):
            raise InputError(
                f"Predefined folds are for the given rows, and cannot split what {name} makes of them. "
                "Give the folds' numbers as groups instead."
            )
        sampler.check(training)
        if (fewest := int(training.minority.sizes.min())) < sampler.fewest_minority:
            raise InputError(
                f"A training part has only {fewest} minority row{'s' * (fewest > 1)}, and {name} needs "
                f"{sampler.fewest_minority}. {_more_folds(int(training.y.sum()), sampler.fewest_minority)}"
            )
        # Only here are a sample's counts, and so its folds' counts, the same in every replication.
        if (
            table.groups is None
            and isinstance(splitter, Splitter)
            and not isinstance(sampler, OneByOneSampler)
        ):
            try:
                for order in trial.arms.orders:
                    layout = trial.lay_out(cv, name, order)
                    require_both_classes(layout.folds, layout.table.y, pooled)
                    _check_training_rows(trial.arms, layout.folds)
            except InputError as error:
                raise InputError(f"with {name}: {error}") from None


def _check_training_rows(arms: Arms, folds: Folds) -> None:
    fewest = folds.train.sizes.min()
    for name, model in arms.models.items():
        if fits_parts(model) and model.fewest_rows() > fewest:
            raise InputError(
                f"{name} needs {model.fewest_rows()} rows, but a training part has only {fewest} rows. "
                "Use more folds, or a model that needs fewer, such as one with fewer neighbours."
            )


def _more_folds(n_min: int, needed: int) -> str:
    for folds in range(2, n_min + 1):
        if n_min - -(-n_min // folds) >= needed:
            return f"Use {folds} folds or more, or another sampler."
    return "No number of folds would work, so use another sampler."
