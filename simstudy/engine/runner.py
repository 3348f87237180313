"""Run a study from start to finish."""

import json
import os
import platform
import secrets
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import numpy as np

from simstudy.core.errors import InputError, StudyWarning, whole_number
from simstudy.core.text import inert
from simstudy.core.version import __version__
from simstudy.engine.dispatch import Dispatcher
from simstudy.engine.limits import MOST_CONDITIONS, MOST_REPLICATIONS, MOST_WORKERS
from simstudy.engine.manifest import Manifest, describe_condition, merged_versions
from simstudy.engine.plan import Plan, StopRule
from simstudy.engine.results import Results
from simstudy.engine.study import Study
from simstudy.engine.tables import Batch, failed_reps
from simstudy.engine.writer import open_store

_PACKAGES = ("numpy", "pandas", "scipy", "sklearn", "imblearn", "numba", "statsmodels", "rpy2")

R = TypeVar("R", bound=Results)


def run(
    study: Study,
    *,
    reps: int,
    seed: int | None = None,
    workers: int = 1,
    store: str | os.PathLike[str] | None = None,
    executor: Any = None,
    progress: bool = False,
    results: type[R] = Results,  # type: ignore[assignment]
    stop_rule: StopRule | None = None,
    details: Mapping[int, dict[str, Any]] | None = None,
) -> R:
    """Run `reps` replications of each of a study's conditions; see `simulate` for the arguments.

    `results` is the class to return. `stop_rule` is asked at fixed counts whether a condition may end.
    `details` are JSON values that describe conditions, by position, and are kept with the results.
    """
    start = time.monotonic()
    manifest = _manifest(study, reps, seed)
    manifest.details = dict(details or {})
    workers = _worker_count(workers, executor)
    with ExitStack() as stack:
        writer = None
        if store is not None:
            manifest.fingerprints = [study.fingerprint(index) for index in range(len(manifest.conditions))]
            writer = stack.enter_context(open_store(store, manifest, keep_seed=seed is None))
            manifest = writer.manifest
        plan = Plan(len(manifest.conditions), manifest.reps, writer.batches if writer else [], stop_rule)
        show = stack.enter_context(_progress_bar(plan)) if progress else None

        def report(batch: Batch | None) -> None:
            if writer:
                writer.add(batch)
            if show:
                show()

        try:
            Dispatcher(study, plan, manifest.seed, report).run(workers, executor)
        finally:
            manifest.stopped = plan.stopped
            manifest.versions = merged_versions(manifest.versions, _versions())  # the trial may import more
    _warn_of_failed_conditions(manifest, plan.batches)
    return results(manifest, plan.batches, writer.seconds if writer else time.monotonic() - start)


def _manifest(study: Study, reps: int, seed: int | None) -> Manifest:
    count = len(study.conditions)
    reps = whole_number("reps", reps, 1, MOST_REPLICATIONS)
    if not 0 < count <= MOST_CONDITIONS:
        raise InputError(f"A study needs from 1 to {MOST_CONDITIONS:,} conditions, not {count:,}.")
    if count * reps > MOST_REPLICATIONS:
        raise InputError(
            f"{count:,} conditions of {reps:,} replications exceed the limit of {MOST_REPLICATIONS:,} "
            "replications in one study. Ask for fewer."
        )
    return Manifest(
        kind=study.kind,
        seed=secrets.randbelow(10**9) if seed is None else whole_number("seed", seed, 0),
        reps=reps,
        conditions=[{name: _plain(value) for name, value in row.items()} for row in study.conditions],
        settings=json.loads(json.dumps(study.settings())),  # as a store would give them back
        versions=_versions(),
    )


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if value != value else value


def _versions() -> dict[str, str]:
    """Of Python, and of the scientific packages that this process has loaded."""
    names = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}
    found = {names.get(name, name): getattr(sys.modules.get(name), "__version__", "") for name in _PACKAGES}
    loaded = {name: version for name, version in found.items() if version}
    return {"simstudy": __version__, "python": platform.python_version(), **loaded}


def _worker_count(workers: int, executor: Any) -> int:
    if executor is not None and not hasattr(executor, "scheduler_info"):
        raise InputError(
            f"executor must be a dask.distributed Client, not {type(executor).__name__}. "
            "For processes on this machine, use workers."
        )
    if workers == -1:
        from joblib import cpu_count

        return int(cpu_count())
    return whole_number("workers (or -1 for all cores)", workers, 1, MOST_WORKERS)


@contextmanager
def _progress_bar(plan: Plan) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True)
    columns = (
        "Replications",
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
    )
    # Results go to standard output, so what a trial prints there must stay there.
    with Progress(*columns, console=console, redirect_stdout=False, refresh_per_second=4) as bar:
        task = bar.add_task("", total=plan.total, completed=plan.finished)
        yield lambda: bar.update(task, total=plan.total, completed=plan.finished)


def _warn_of_failed_conditions(manifest: Manifest, batches: list[Batch]) -> None:
    alive = {batch.condition for batch in batches if len(failed_reps(batch.block)) < len(batch.reps)}
    failed = [batch for batch in batches if batch.condition not in alive and batch.reps.start == 1]
    if failed:
        first = failed[0]
        where = describe_condition(manifest.conditions[first.condition])
        others = f" and in {len(failed) - 1:,} more of the conditions" if len(failed) > 1 else ""
        message = (
            f"Every replication failed in {where}{others}. The first failure:"
            f"\n{first.block['failures']['traceback'][0]}"
        )
        warnings.warn(inert(message), StudyWarning, stacklevel=4)
