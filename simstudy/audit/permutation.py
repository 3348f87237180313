"""`null_check`: a whole analysis on labels that mean nothing."""

import copy
import inspect
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from simstudy.audit.lineage import audited_table, trace_table
from simstudy.audit.meaning import rows
from simstudy.audit.search import Search
from simstudy.core.arrays import Integers
from simstudy.core.errors import InputError, StudyWarning, whole_number
from simstudy.data.labels import factorize
from simstudy.engine import Results, replay, simulate

_STANDARD_ERRORS = 3
_EQUAL_CLASSES = (
    "This check cannot clear the table: its classes are exactly equal in size. Unless the study was designed so, "
    "it was balanced in a way that the audit cannot see, and permuting its labels hides that leak. Ask for the "
    "table as it was before sampling. What follows is about the procedure alone. "
)


@dataclass(frozen=True, eq=False, repr=False)
class NullCheck:
    """What `null_check` gives. `results` has each permutation's `score`, and any failures and warnings.

    `equal_classes` says that the table may have been balanced already, which no permutation can show.
    """

    observed: float
    chance: float
    results: Results
    equal_classes: bool = False

    @property
    def scores(self) -> np.ndarray:
        """The score of each permutation that gave one."""
        return self.results.table["score"].to_numpy(np.float64)

    @property
    def mean(self) -> float:
        return float(self.scores.mean())

    @property
    def mcse(self) -> float:
        return float(self.scores.std(ddof=1) / math.sqrt(len(self.scores)))

    @property
    def leaks(self) -> bool:
        """Whether the mean exceeds chance by over 3 Monte Carlo SEs."""
        # A score that never varies may still be off by rounding.
        return self.mean - self.chance > _STANDARD_ERRORS * self.mcse + 1e-12

    @property
    def p_value(self) -> float:
        """The share of all runs, the observed one included, that score at least as high as it does."""
        return (1 + int(np.sum(self.scores >= self.observed - 1e-12))) / (1 + len(self.scores))

    def finding(self) -> str:
        """The result in plain words."""
        lead = "The analysis leaks" if self.leaks else "No leak shows"
        caveat = _EQUAL_CLASSES if self.equal_classes and not self.leaks else ""
        return caveat + (
            f"{lead}: on {len(self.scores):,} permutations of the labels it scores {self.mean:.3f} (Monte Carlo SE "
            f"{self.mcse:.3f}), where chance is {self.chance:g}. On the real labels it scores {self.observed:.3f}, "
            f"with a permutation p-value of {self.p_value:.2g}. The seed is {self.results.seed}."
        )

    def to_dict(self) -> dict[str, Any]:
        """Everything, as values for JSON."""
        figures = {
            name: getattr(self, name) for name in ("leaks", "mean", "mcse", "chance", "observed", "p_value")
        }
        run = {
            "equal_classes": self.equal_classes,
            "seed": self.results.seed,
            "failures": len(self.results.failures),
            "scores": self.scores.tolist(),
        }
        return {"finding": self.finding(), **figures, **run}

    def __repr__(self) -> str:
        return self.finding()


def null_check(
    procedure: Callable[..., float],
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    chance: float = 0.5,
    positive: Any = None,
    reps: int = 200,
    seed: int | None = None,
    workers: int = 1,
    store: str | PathLike[str] | None = None,
    executor: Any = None,
    progress: bool = False,
) -> NullCheck:
    """Run a whole analysis on permuted labels. If it then scores above chance, it leaks.

    Parameters
    ----------
    procedure : takes `(X, y)`, and `groups` if there are any, and returns one score, higher for better. It must
        hold every step that sees the data: sampling, selection, tuning and cross-validation.
    X, y : the table before any sampling. Permuting labels after sampling hides the leak, so a table with derived
        rows is refused.
    groups : a value for each row. Groups with one label swap their labels; other groups are permuted within.
    chance : the score of a useless model: 0.5 for AUC or balanced accuracy.
    positive : needed only with more than two classes, to look for derived rows. The procedure gets all labels.
    reps, seed, workers, store, executor, progress : as for `simulate`; a replication is one permutation.
    """
    if not callable(procedure):
        raise InputError(
            f"procedure must be a function from (X, y) to a score, not a {type(procedure).__name__}."
        )
    if not isinstance(chance, Real) or not math.isfinite(chance):
        raise InputError(f"chance must be a number, such as 0.5 for AUC, not {chance!r}.")
    reps = whole_number("reps", reps, 2)
    table = audited_table(X, y, positive, groups)
    if derived := int(trace_table(table, Search()).derived.sum()):
        raise InputError(
            f"The table has {rows(derived, 'derived')} (see audit_table), and permuting labels after sampling "
            "hides the leak. Give the table as it was before sampling, and sample inside the procedure."
        )
    analysis = _Analysis(procedure, X, y, groups)
    labels = factorize(y, "y")[0]
    trial = _Permuted(analysis, labels, table.groups)
    results = simulate(
        trial, reps=reps, seed=seed, workers=workers, store=store, executor=executor, progress=progress
    )
    # A mistake in the procedure is raised here, with its traceback.
    observed = replay(lambda rng: analysis(np.arange(len(table.y))), rep=1, seed=results.seed)
    if len(results.failures):
        text = f"{len(results.failures):,} of {results.finished:,} permutations failed, first with "
        text += str(results.failures["error"].iloc[0])
        if len(results.table) < 2:
            raise InputError(text)
        warnings.warn(f"{text} They are left out; see .results.failures.", StudyWarning, stacklevel=2)
    return NullCheck(observed, float(chance), results, bool(np.ptp(np.bincount(labels)) == 0))


@dataclass(frozen=True, eq=False)
class _Analysis:
    procedure: Callable[..., float]
    X: Any
    y: Any
    groups: Any

    def __call__(self, order: Integers) -> float:
        """The score with the labels in this order. The procedure gets copies, which it may change."""
        X, groups = copy.deepcopy((self.X, self.groups))
        is_pandas = isinstance(self.y, pd.Series | pd.DataFrame)
        y = self.y.take(order).set_axis(self.y.index) if is_pandas else np.asarray(self.y)[order]
        if groups is None:
            score: Any = self.procedure(X, y)
        elif "groups" in inspect.signature(self.procedure).parameters:
            score = self.procedure(X, y, groups=groups)
        else:
            score = self.procedure(X, y, groups)
        if not isinstance(score, Real) or not math.isfinite(score):
            raise InputError(
                f"The procedure must return one number, such as the mean AUC, not {score!r:.80}."
            )
        return float(score)


@dataclass(frozen=True, eq=False)
class _Permuted:
    analysis: _Analysis
    labels: Integers
    groups: Integers | None

    def __call__(self, rng: np.random.Generator) -> dict[str, float]:
        order = rng.permutation(len(self.labels))
        return {
            "score": self.analysis(order if self.groups is None else self._by_group(order, self.groups, rng))
        }

    def _by_group(self, shuffled: Integers, groups: Integers, rng: np.random.Generator) -> Integers:
        """For each row, the row whose label it gets."""
        order = np.empty_like(shuffled)
        order[np.argsort(groups, kind="stable")] = shuffled[np.argsort(groups[shuffled], kind="stable")]
        donors = np.unique(groups, return_index=True)[1]
        uniform = np.bincount(groups, self.labels != self.labels[donors][groups]) == 0
        donors[uniform] = rng.permutation(donors[uniform])
        return np.where(uniform[groups], donors[groups], order)
