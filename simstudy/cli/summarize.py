"""`simstudy summarize`: the figures of a stored study, or of a table of replications from elsewhere."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simstudy.cli import estimates, reading
from simstudy.cli.output import Format, FormatOption, note, print_frame, print_table, say
from simstudy.cli.reading import given
from simstudy.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from simstudy.engine import Results

_LAYOUT = {"by", "method", "rep"}


def summarize(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="FILE_OR_STORE", help="A study's folder, or a CSV, .rds or other table of replications."
        ),
    ],
    by: Annotated[
        list[str] | None,
        typer.Option(help="The scenario columns, with commas between.", show_default="found from the table"),
    ] = None,
    rep: Annotated[
        str | None, typer.Option(help="The column that numbers replications.", show_default="rep")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also write the table to a .csv, .tex or .md file.")
    ] = None,
    format: FormatOption = Format.table,
    true: estimates.TrueValue = None,
    estimate: estimates.Estimate = None,
    se: estimates.Se = None,
    method: estimates.Method = None,
    ref: estimates.Ref = None,
    df: estimates.Df = None,
    ci: estimates.Ci = None,
    level: estimates.Level = None,
    text: reading.Text = None,
    missing: reading.Missing = None,
    sheet: reading.Sheet = None,
    encoding: reading.Encoding = None,
    separator: reading.Separator = None,
    decimal: reading.Decimal = None,
) -> None:
    """Summarise replications with Monte Carlo SEs: their means, or bias, coverage and the like."""
    from simstudy.report import paper_table, write_table

    if output is not None and output.exists() and source.exists() and output.samefile(source):
        raise InputError(f"--output would overwrite {source}, which is being summarised. Name another file.")
    options = given(by=by, rep=rep, true=true, estimate=estimate, se=se, method=method, ref=ref)
    options |= given(df=df, ci=ci, level=level)
    results = None
    if source.expanduser().is_dir():
        results, summary = _of_store(source, options)
    else:
        how = given(missing=missing, sheet=sheet, encoding=encoding, separator=separator, decimal=decimal)
        summary = _of_file(source, options, how | given(text=text))
    if output is not None:
        written = write_table(summary if output.suffix.lower() == ".csv" else paper_table(summary), output)
        note(f"The table is in {written}.")
    if format is not Format.table:
        print_frame(summary, format)
    elif results is not None and results.kind == "cv_bias":
        from simstudy.cli.bias_table import print_bias

        print_bias(results)  # type: ignore[arg-type]
    else:
        _print_summary(summary)


def _of_store(folder: Path, options: dict[str, Any]) -> tuple["Results", "pd.DataFrame"]:
    from simstudy import load

    results = load(folder)
    if not results.finished:
        raise InputError(
            f"No replication in {folder} has finished yet. Repeat the call that started the study."
        )
    if not results.complete:
        note(f"The study is unfinished: these figures are from the {results.finished:,} replications so far.")
    if len(results.failures):
        failed, first = results.status["failed"].sum(), results.failures["error"].iloc[0]
        note(f"{failed:,} of {results.finished:,} replications had a failure, the first with {first}")
    if not options:
        if results.kind != "cv_bias" and "estimate" in results.table:
            note("For bias, coverage and the like, give the true value or its column with --true.")
        return results, results.summary()
    if results.kind == "cv_bias":
        raise InputError(f"--{next(iter(options))} does not apply to a cross-validation study. Leave it out.")
    arguments = estimates.resolve(options, results.table.columns)
    return results, _of_table(
        results.table, arguments | {"failures": results.failures}, options.keys() - _LAYOUT
    )


def _of_file(file: Path, options: dict[str, Any], how: dict[str, Any]) -> "pd.DataFrame":
    from simstudy.data import read_frame

    table = read_frame(file, **how)
    found = {role: role for role in ("method", "rep", "estimate", "se", "true")}
    found = {
        role: name for role in found.keys() - options if (name := estimates.column(role, table)) in table
    }
    arguments = estimates.resolve(found | options, table.columns)
    if options.keys() - _LAYOUT or ("estimate" in found and found.keys() & {"se", "true"}):
        summary = _of_table(table, arguments, True)
    else:
        summary = _of_table(table, {key: arguments[key] for key in arguments.keys() & _LAYOUT}, False)
    if "stat" in summary and "true" not in arguments:
        note("For bias and coverage, give the true value or its column with --true.")
    return summary


def _of_table(table: "pd.DataFrame", arguments: dict[str, Any], judged: object) -> "pd.DataFrame":
    from simstudy.stats import means, performance

    return performance(table, **arguments) if judged else means(table, **arguments)


def _print_summary(summary: "pd.DataFrame") -> None:
    from simstudy.report import paper_table
    from simstudy.report.summaries import read_summary
    from simstudy.report.tables import text_cells
    from simstudy.report.wording import describe, title

    source = read_summary(summary)
    say("Monte Carlo SEs are in brackets.")
    if source.kind != "stat":
        header, rows, _ = text_cells(paper_table(summary))
        print_table(header, rows, labels=len(source.keys))
        return
    # Fifteen statistics do not fit side by side, so each scenario gets a table with a column per method.
    wide = paper_table(summary).drop(columns="reps")
    *scenario, method = source.keys or [""]
    parts = wide.groupby(scenario, sort=False, observed=True, dropna=False) if scenario else [((), wide)]
    for values, part in parts:
        say()
        header, rows, _ = text_cells(part.drop(columns=source.keys))
        names = [str(name) for name in part[method]] if method else [""]
        lines = [[title(stat), *cells] for stat, *cells in zip(header, *rows, strict=True) if any(cells)]
        if scenario:
            say(describe(dict(zip(scenario, values, strict=True))))
        print_table([method, *names], lines)
