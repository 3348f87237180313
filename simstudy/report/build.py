"""From results to their report."""

import os
from pathlib import Path
from typing import Any

from simstudy.core.errors import InputError
from simstudy.engine import Results
from simstudy.report.files import check_target
from simstudy.report.page import SUFFIXES, Report


def build_report(results: Results, *, title: str | None = None, **estimates: Any) -> Report:
    """The report of a study, finished or not. Its `sections` can be changed before it is written.

    For results of `simulate`, `estimates` are arguments of `stats.performance`, such as `true=0`.
    """
    if not isinstance(results, Results):
        raise InputError(
            f"A report needs the results of simulate, cv_bias or load, not a {type(results).__name__}."
        )
    estimates = {name: value for name, value in estimates.items() if value is not None}
    if results.kind == "cv_bias":
        from simstudy.crossval.results import BiasResults
        from simstudy.report.bias_report import bias_report

        if estimates:
            raise InputError(
                f"{', '.join(estimates)} does not apply to the results of cv_bias. Leave it out."
            )
        if not isinstance(results, BiasResults):
            raise InputError("Open the store of a cv_bias study with simstudy.load.")
        report = bias_report(results)
    else:
        from simstudy.report.study_report import study_report

        report = study_report(results, estimates)
    report.title = title or report.title
    return report


def write_report(
    results: Results, path: str | os.PathLike[str], *, title: str | None = None, **estimates: Any
) -> Path:
    """Write the report as one self-contained HTML file, whole or not at all. See `build_report`."""
    return build_report(results, title=title, **estimates).write(check_target(path, SUFFIXES))
