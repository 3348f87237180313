"""`simstudy report`: a stored study as one HTML page."""

from pathlib import Path
from typing import Annotated

import typer

from simstudy.cli import estimates
from simstudy.cli.output import say
from simstudy.cli.reading import given
from simstudy.core.errors import InputError


def report(
    store: Annotated[Path, typer.Argument(help="The folder of a study, finished or not.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="The page to write.", show_default="STORE.html, beside the store"
        ),
    ] = None,
    title: Annotated[str | None, typer.Option(help="The page's title.")] = None,
    true: estimates.TrueValue = None,
    estimate: estimates.Estimate = None,
    se: estimates.Se = None,
    method: estimates.Method = None,
    ref: estimates.Ref = None,
    df: estimates.Df = None,
    ci: estimates.Ci = None,
    level: estimates.Level = None,
) -> None:
    """Write a stored study's finding, figures, tables and methods as one self-contained HTML page."""
    from simstudy import load
    from simstudy.report import write_report

    results = load(store)
    if output is None:
        folder = store.expanduser().resolve()
        output = folder.with_name(f"{folder.name}.html")
        if output.is_file() and b'name="generator" content="simstudy"' not in output.read_bytes():
            raise InputError(f"{output} exists and is not a simstudy report. Name the page with --output.")
    options = given(true=true, estimate=estimate, se=se, method=method, ref=ref, df=df, ci=ci, level=level)
    say(str(write_report(results, output, title=title, **estimates.resolve(options, results.table.columns))))
