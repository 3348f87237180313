"""`cv_bias`, the main job."""

import warnings
from collections.abc import Sequence
from os import PathLike
from typing import Any

from simstudy.core.errors import StudyWarning, whole_number
from simstudy.crossval.arms import Arms
from simstudy.crossval.checks import check_study
from simstudy.crossval.results import BiasResults
from simstudy.crossval.sources import Source, as_sources
from simstudy.crossval.study import BiasStudy
from simstudy.engine import run

SAMPLERS = ("none", "under", "over", "smote100", "smote200", "smote500")
MEASURES = ("auc", "gm", "f1", "pa", "pa_min", "pa_maj", "leak")
_MESSAGES_SHOWN = 5


def cv_bias(
    data: Any,
    samplers: Any = SAMPLERS,
    *,
    model: Any = "cart",
    cv: Any = 5,
    truth: int = 2000,
    measures: Sequence[str] = MEASURES,
    pooled: bool = False,
    incorrect: bool = True,
    positive: Any = None,
    groups: Any = None,
    reps: int = 1000,
    seed: int | None = None,
    workers: int = 1,
    store: str | PathLike[str] | None = None,
    executor: Any = None,
    progress: bool = False,
) -> BiasResults:
    """Cross-validate with sampling inside the folds (correct) and before the split (incorrect), many times.

    Parameters
    ----------
    data : a source such as `NullGaussian(...)`, `(X, y)` or `read_table(...)`; a list of them; or a dictionary
        of them by name.
    samplers : names from `simstudy.samplers.names()` and "none", objects with `fit_resample`, or a dictionary
        of either by name. A scikit-learn transformer here is a step that is fitted in both orders likewise.
    model : a name from `simstudy.models.names()`, any scikit-learn classifier, or a list or dictionary of them.
    cv : a number of stratified folds, any scikit-learn splitter, or a list or dictionary of them.
    truth : fresh rows on which the fold models are scored; 0 for none. A fixed table has none.
    measures : names from `simstudy.measures.names()`, or functions of the labels and predictions.
    pooled : measure the predictions of all folds together, instead of averaging over the folds.
    incorrect : False leaves the incorrect order out, for a study that only compares honest estimates.
    positive : the positive class; by default the rarer one.
    groups : for a fixed table, a value for each row; rows with the same value stay in one fold. False says
        that the rows are independent. What `read_table` gives has its own.
    reps : the number of replications.
    seed : fixes every result; without one, a seed is drawn and kept in `results.seed`.
    workers : processes to use; -1 for all cores. The results do not depend on it.
    store : a folder that keeps the results as they come. Repeating the call resumes.
    executor : a `dask.distributed.Client`, to run on a cluster.
    progress : show a progress bar.
    """
    sources, arms = as_sources(data, positive, groups), Arms.parse(model, cv, samplers, measures, incorrect)
    truth = whole_number("truth", truth, 0 if truth == 0 else 2)
    truth = truth if any(source.generator is not None for source in sources) else 0
    most_folds = [
        check_study(source, arms, truth * (source.generator is not None), pooled) for source in sources
    ]
    _say_if_positive_is_larger(sources)
    study = BiasStudy(sources, arms, truth, bool(pooled), most_folds)
    results = run(
        study,
        reps=reps,
        seed=seed,
        workers=workers,
        store=store,
        executor=executor,
        progress=progress,
        results=BiasResults,
        details={i: source.details for i, source in enumerate(sources) if source.details},
    )
    _say_once(results)
    return results


def _say_if_positive_is_larger(sources: list[Source]) -> None:
    for source in sources:
        y, classes = source.example.y, source.example.classes
        if source.generator is None and 2 * int(y.sum()) > len(y):
            warnings.warn(
                f"In {source.condition['source']} the positive class, {classes.positive!r}, is the larger. So "
                f"samplers and leak take {classes.negative!r} as one minority class, while pa_min and f1 describe "
                f"{classes.positive!r}.",
                StudyWarning,
                stacklevel=3,
            )


def _say_once(results: BiasResults) -> None:
    """Each distinct failure and warning, with the samplers and the number of replications that had it."""
    replication = [*results.conditions.columns, "rep"]
    for name, column, lead in (("failures", "error", "An arm failed with "), ("warnings", "message", "")):
        events = results.tables[name]
        for text in events[column].value_counts().index[:_MESSAGES_SHOWN] if len(events) else ():
            same = events[events[column] == text]
            where = ", ".join(same["sampler"].unique())
            count = f"{len(same[replication].drop_duplicates()):,} of {results.finished:,} replications"
            warnings.warn(f"{lead}{text} ({where}; {count}; see results.{name})", StudyWarning, stacklevel=3)
