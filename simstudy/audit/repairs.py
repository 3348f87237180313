"""The table without its derived rows, judged by the bias that the same repair leaves on null data."""

import warnings
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from simstudy.audit.findings import Audit
from simstudy.audit.lineage import trace
from simstudy.audit.meaning import LOOSE, hidden_replicas, rows
from simstudy.audit.orphans import has_orphans
from simstudy.audit.planting import smote_rows
from simstudy.audit.precision import Precision
from simstudy.audit.replicas import repeats_are_uneven, replicas_did_the_balancing
from simstudy.audit.search import Search
from simstudy.core.arrays import Floats, Integers, Labels
from simstudy.core.errors import InputError, StudyWarning, whole_number
from simstudy.core.parts import Parts
from simstudy.core.text import inert
from simstudy.data.columns import Columns
from simstudy.engine import Results, simulate
from simstudy.measures.registry import MEASURES
from simstudy.measures.tally import Tally
from simstudy.models import CART

_FOLDS = 5
_MOST_BIAS = 0.02
_MOST_LEFT, _MOST_LOST = 0.05, 0.15  # derived rows left, and real rows lost, per real row of a class
_NULL_ROWS, _FEWEST_NULL_ROWS = (
    1500,
    20,
)  # in a sampled null table, and in each of its classes before sampling
_ROWS_TO_RESPLIT = 200_000  # over all resplits of the table itself


class Estimate(NamedTuple):
    mean: float
    mcse: float

    def __str__(self) -> str:
        return f"{self.mean:z.3f} ({self.mcse:.3f})"


@dataclass(frozen=True, eq=False, repr=False)
class Repair:
    """What `repair` gives.

    Attributes:
        refusal: why the repair would mislead, or None.
        positive: the class that is the rarer after the repair.
        auc: the `mean` and `mcse` of a tree's cross-validated AUC. "null_before" and "null_after" are on null
            data that was sampled, rounded and repaired alike; "bias" is "null_after" minus the AUC of that data
            unsampled. "before" and "after" are on the table itself, and only if the repair is accepted.
        seed: repeats those figures.
    """

    audit: Audit
    refusal: str | None
    positive: Any
    auc: dict[str, Estimate] = field(default_factory=dict)
    seed: int | None = None

    @property
    def accepted(self) -> bool:
        return self.refusal is None

    @property
    def rows(self) -> Integers:
        """The positions of the rows to keep. It is an error to ask for them after a refusal."""
        if not self.accepted:
            raise InputError(self.finding())
        return np.flatnonzero(~self.audit.lineage.derived)

    def finding(self) -> str:
        """The repair and its effect, or the reason for refusing it, in plain words."""
        if not self.accepted:
            return f"The repair is refused: {self.refusal}"
        auc = self.auc
        return (
            f"The repair removes {rows(len(self.audit.derived))} and keeps {len(self.rows):,}. A tree's "
            f"cross-validated AUC goes from {auc['before']} to {auc['after']}. On null data treated the same way "
            f"it goes from {auc['null_before']} to {auc['null_after']}, and the bias left is {auc['bias']}. "
            f"Brackets hold Monte Carlo SEs, for this table the noise of resplitting it; the seed is {self.seed}. "
            "Rows that a sampler dropped stay lost."
        )

    def to_dict(self) -> dict[str, Any]:
        """Everything but the rows, as values for JSON."""
        return {
            "accepted": self.accepted,
            "finding": self.finding(),
            "positive": self.positive,
            "auc": {name: estimate._asdict() for name, estimate in self.auc.items()},
            "seed": self.seed,
        }

    def __repr__(self) -> str:
        return inert(self.finding())


def repair(audit: Audit, *, reps: int = 20, seed: int | None = None, progress: bool = False) -> Repair:
    """Choose the rows to keep, or refuse where some derived rows would stay, since a few keep most of the bias.

    The repair is tried on `reps` null tables: the real rows with their labels permuted, then sampled as much as
    this table was and rounded like it.
    """
    if not isinstance(audit, Audit):
        raise InputError(f"repair takes the result of audit_table, not a {type(audit).__name__}.")
    reps = whole_number("reps", reps, 2)
    counts, table, real = audit.counts, audit.table, ~audit.lineage.derived
    rarer = int(counts["real"][1] <= counts["real"][0])
    positive = counts["class"].tolist()[rarer]
    if refusal := _evident_refusal(audit):
        return Repair(audit, refusal, positive)

    y = (table.y == rarer).astype(np.uint8)
    columns = table.columns
    sizes = counts[["real", "synthetic", "replicas"]].to_numpy()[[1 - rarer, rarer]]
    trial = _NullRepair(table.X[real], columns, audit.lineage.precision, _scaled_down(sizes))
    null = _run(trial, reps, seed, progress)
    figures = _estimates(null)
    left, lost = figures.pop("left").mean, figures.pop("lost").mean
    if left > _MOST_LEFT or lost > _MOST_LOST or not abs(figures["bias"].mean) <= _MOST_BIAS:
        refusal = (
            f"on null data treated the same way, it leaves a bias of {figures['bias']} in AUC and "
            f"{100 * left:.0f} derived rows for 100 real ones, and loses {lost:.0%} of a class's real rows. "
            "Ask for the table as it was before sampling, or with more digits."
        )
        return Repair(audit, refusal, positive, figures, null.seed)

    def resplit(rng: np.random.Generator) -> dict[str, float]:
        folds = _deal(2 * y + real, min(_FOLDS, int(sizes[1, 0])), rng)
        return {
            "before": _auc(table.X, y, columns, folds),
            "after": _auc(table.X[real], y[real], columns, folds[real]),
        }

    own = _run(resplit, int(np.clip(_ROWS_TO_RESPLIT // len(y), 2, reps)), null.seed, False)
    return Repair(audit, None, positive, _estimates(own) | figures, null.seed)


def _evident_refusal(audit: Audit) -> str | None:
    lineage, X, y = audit.lineage, audit.table.X, audit.table.y
    if audit.hiding_column is not None:
        return hidden_replicas(audit.hiding_column)
    if not lineage.derived.any():
        return "no derived rows were found, so there is nothing to remove."
    if audit.counts["real"].min() < 2:
        return "a class would be left with one row."
    only_replicas = not lineage.interpolated.any() and replicas_did_the_balancing(lineage.copies, y)
    if not audit.planted.synthetic_visible and not only_replicas:
        return (
            f"at this table's precision only {audit.planted.synthetic_seen:.0%} of planted interpolated rows "
            "are seen, so it may be partial. Ask for the table as it was before sampling, or with more digits."
        )
    if lineage.loose:
        return f"{LOOSE} So it may be partial. Audit all parts together, or ask for the unsampled table."
    left = ~lineage.derived & lineage.distinct
    for label in np.flatnonzero(lineage.interpolated):
        if has_orphans(X[left & (y == label)], X[left & (y != label)], lineage.precision):
            return (
                "some of the rows that would stay seem to come from parents that are not in the table, so it "
                "would be partial. Audit all parts of the table together, or ask for it as it was before sampling."
            )
    for label in np.flatnonzero(lineage.copies.alarms & ~lineage.interpolated.any()):
        if repeats_are_uneven(lineage.copies, y == label) or has_orphans(
            X[left & (y == label)], X[left & (y != label)], lineage.precision
        ):
            return (
                "the replicas do not look like random copies of real rows. A sampler that repeats its own new "
                "rows leaves one of each behind, so it may be partial. Ask for the table as it was before sampling."
            )
    return None


def _scaled_down(sizes: Integers) -> Integers:
    """[class, (real, synthetic, replicas)] for null tables that are quick to audit."""
    factor = min(1.0, _NULL_ROWS / sizes.sum())
    scaled = np.ceil(sizes * factor).astype(np.int64)
    scaled[:, 0] = np.maximum(scaled[:, 0], np.minimum(sizes[:, 0], _FEWEST_NULL_ROWS))
    return scaled


@dataclass(frozen=True, eq=False)
class _NullRepair:
    X: Floats
    columns: Columns
    precision: Precision
    sizes: Integers

    def __call__(self, rng: np.random.Generator) -> dict[str, float]:
        drawn = self.X[rng.choice(len(self.X), self.sizes[:, 0].sum(), replace=False)]
        classes = np.split(drawn, self.sizes[:1, 0])
        parts = []
        for own, (_, synthetic, replicas) in zip(classes, self.sizes.tolist(), strict=True):
            new = smote_rows(own, synthetic, self.precision, rng) if synthetic else own[:0]
            parts += [own, new, own[rng.integers(len(own), size=replicas)]]
        X, y = np.concatenate(parts), np.repeat(np.arange(2, dtype=np.uint8), self.sizes.sum(axis=1))
        real = np.tile([True, False, False], 2).repeat(self.sizes.ravel())
        kept = ~trace(X, y, self.precision, Search()).derived
        # Each row has one fold throughout, so an exact repair leaves exactly no bias.
        folds = _deal(2 * y + real, min(_FOLDS, int(self.sizes[:, 0].min())), rng)
        unsampled, after = (
            _auc(X[chosen], y[chosen], self.columns, folds[chosen]) for chosen in (real, kept)
        )
        left, lost = (
            np.bincount(y[wrong], minlength=2) / self.sizes[:, 0] for wrong in (kept & ~real, real & ~kept)
        )
        return {
            "null_before": _auc(X, y, self.columns, folds),
            "null_after": after,
            "bias": after - unsampled,
            "left": left.max(),
            "lost": lost.max(),
        }


def _deal(strata: Any, count: int, rng: np.random.Generator) -> Integers:
    folds = np.empty(len(strata), np.int64)
    folds[np.lexsort((rng.random(len(strata)), strata))] = np.arange(len(strata)) % count
    return folds


def _auc(X: Floats, y: Labels, columns: Columns, folds: Integers) -> float:
    """A tree's mean AUC over the folds that have both classes."""
    tests = [test for test in (folds == fold for fold in np.unique(folds)) if 0 < y[test].mean() < 1]
    if len(tests) < 2:
        return np.nan
    train, test = (Parts.of([np.flatnonzero(test == tested) for test in tests]) for tested in (False, True))
    predictions = CART().fit_parts(X, y, columns, train, np.array([0, len(tests)])).predict(X, test)
    return float(MEASURES["auc"](Tally.of(predictions, y, test.rows, np.arange(len(tests)), False)).mean())


def _run(trial: Any, reps: int, seed: int | None, progress: bool) -> Results:
    with warnings.catch_warnings(action="ignore", category=StudyWarning):
        results = simulate(trial, reps=reps, seed=seed, progress=progress)
    if len(results.failures):
        raise InputError(f"The repair cannot be judged: {results.failures['error'].iloc[0]}")
    return results


def _estimates(results: Results) -> dict[str, Estimate]:
    outputs = results.table.drop(columns="rep")
    means, errors = outputs.mean().tolist(), outputs.sem().tolist()
    return dict(zip(outputs.columns, map(Estimate, means, errors), strict=True))
