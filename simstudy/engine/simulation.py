"""Run a user's trial over a design, or one replication of it."""

import math
import os
from collections.abc import Mapping
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from simstudy.core.errors import InputError, whole_number
from simstudy.engine.design import Design
from simstudy.engine.execute import on_one_thread
from simstudy.engine.results import Results
from simstudy.engine.runner import run
from simstudy.engine.study import Columns
from simstudy.engine.summary import mean_and_mcse, text_columns
from simstudy.engine.tables import for_pandas
from simstudy.engine.trial import Trial, TrialStudy

_FEWEST_VALUES = 50  # for an SE to be believed, where most replications fail or give none


def simulate(
    trial: Trial,
    design: Design = None,
    *,
    reps: int = 1000,
    seed: int | None = None,
    workers: int = 1,
    store: str | os.PathLike[str] | None = None,
    executor: Any = None,
    target_mcse: Mapping[str, float] | None = None,
    progress: bool = False,
) -> Results:
    """Call `trial(rng, **condition)` `reps` times in each condition of a design.

    Results depend on the seed, a condition's values and the replication alone: never on workers, resuming or
    the other conditions. A replication that raises is kept in `failures`, and is not drawn again.

    Parameters
    ----------
    trial : takes a NumPy Generator and then the condition's columns. Returns a dict of numbers, booleans
        and text, or a list of such dicts.
    design : a `grid`, any DataFrame with a row for each condition, or a list of dicts.
    reps : replications in each condition; with `target_mcse`, the most that are run.
    seed : by default the store's, or a new one that the results show.
    workers : processes on this machine; -1 for every core.
    store : a folder that keeps the results as they come. Repeating the call resumes.
    executor : a dask.distributed Client, to run on a cluster instead.
    target_mcse : such as `{"estimate": 0.01}`. A condition stops once the mean of that output has so
        small a Monte Carlo SE, for each combination of text outputs.
    progress : show a bar on standard error.
    """
    targets = None if target_mcse is None else _checked_targets(target_mcse)
    return run(
        TrialStudy(trial, design, targets),
        reps=reps,
        seed=seed,
        workers=workers,
        store=store,
        executor=executor,
        progress=progress,
        stop_rule=partial(_is_precise, targets) if targets else None,
    )


def replay(
    trial: Trial, condition: Mapping[str, Any] | pd.DataFrame | None = None, *, rep: int, seed: int
) -> Any:
    """Run one replication alone with its own random numbers, and return what the trial returns.

    An error is raised as it comes, so a debugger stops inside the trial. `condition` is a dict such as
    `{"n": 10, "sd": 1}`, or one row of the design: `design.iloc[[3]]`.
    """
    if isinstance(condition, pd.Series) or (isinstance(condition, pd.DataFrame) and len(condition) != 1):
        raise InputError(
            "replay takes one condition: a dict, or one row with double brackets, design.iloc[[0]]."
        )
    study = TrialStudy(trial, [condition] if isinstance(condition, Mapping) else condition)
    call = partial(study.call, 0, whole_number("rep", rep, 1), whole_number("seed", seed, 0))
    return on_one_thread(call)[0]


def _checked_targets(targets: Any) -> dict[str, float]:
    pairs = list(targets.items()) if isinstance(targets, Mapping) else []
    if not pairs or not all(isinstance(value, Real) and 0 < float(value) < math.inf for _, value in pairs):
        raise InputError(
            f"target_mcse must name an output and a positive precision, as {{'estimate': 0.01}} does, "
            f"not {targets!r}."
        )
    return {str(name): float(value) for name, value in pairs}


def _is_precise(targets: Mapping[str, float], columns: Columns) -> bool:
    table = pd.DataFrame(for_pandas(columns), copy=False)
    if table.empty:
        return False
    labels = text_columns(table)
    outputs = list(table.columns.drop([*labels, "rep"]))
    for name, target in targets.items():
        if name not in outputs:
            raise InputError(f"target_mcse names {name!r}, but the trial's numeric outputs are {outputs}.")
        figures = mean_and_mcse(table, [], labels, [name])[1]
        mean, mcse, reps = figures[:, figures[2] > 0]
        # No variation may only mean that a rare event has not happened yet. Rounding is no variation.
        reached = (mcse > 1e-15 * np.abs(mean)) & (reps >= _FEWEST_VALUES) & (mcse <= target)
        if not len(reps) or not reached.all():
            return False
    return True
