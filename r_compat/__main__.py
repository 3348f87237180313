"""`python -m r_compat check`."""

import secrets
import sys
from dataclasses import asdict
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from simstudy.cli import reading
from simstudy.cli.output import Format, FormatOption, print_frame, print_json, print_table, say
from simstudy.cli.run import run
from simstudy.core.errors import InputError

if TYPE_CHECKING:
    from r_compat.check.runner import Outcome

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COLUMNS = ("check", "matched", "mismatched", "not_checked", "verdict")


class Part(StrEnum):
    generator = "generator"
    trees = "trees"
    smote = "smote"
    measures = "measures"
    replications = "replications"


@app.callback()
def _options() -> None:
    """R's numbers without R, and real R inside a study."""


@app.command()
def check(
    file: Annotated[
        Path | None, typer.Argument(help="A table of yours to use in place of generated ones.")
    ] = None,
    target: reading.Target = None,
    positive: reading.Positive = None,
    ignore: reading.Ignore = None,
    keep: reading.Keep = None,
    text: reading.Text = None,
    missing: reading.Missing = None,
    sheet: reading.Sheet = None,
    encoding: reading.Encoding = None,
    separator: reading.Separator = None,
    decimal: reading.Decimal = None,
    only: Annotated[
        list[Part] | None, typer.Option(case_sensitive=False, help="A part to run. May be repeated.")
    ] = None,
    cases: Annotated[
        int | None,
        typer.Option(
            min=1, help="Cases in each row, and a tenth as many whole replications: 100, or 10 of a file."
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Repeats an earlier check. By default it is drawn.")
    ] = None,
    save: Annotated[Path, typer.Option(help="The folder for cases that differ.")] = Path("r-mismatches"),
    format: FormatOption = Format.table,
) -> None:
    """Run fresh cases through simstudy and through the R on this machine, and compare.

    The exit status is 1 if anything differs, and 2 if nothing could be checked.
    """
    from rich.console import Console
    from rich.progress import Progress

    from r_compat.check.comparisons import comparisons
    from r_compat.check.runner import compare, versions

    if (file is None) != (target is None):
        raise InputError(
            "To check on your own table, give both the file and its column of labels: FILE --target COLUMN."
        )
    how = reading.given(
        target=target, positive=positive, ignore=ignore, keep=keep, text=text, missing=missing
    )
    how |= reading.given(sheet=sheet, encoding=encoding, separator=separator, decimal=decimal)
    dataset = None if file is None else reading.read(file, how | {"group": False})
    seed = secrets.randbelow(10**6) if seed is None else seed
    cases = cases or (100 if dataset is None else 10)
    outcomes = []
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as progress:
        for row in comparisons(dataset):
            if not only or row.part in only:
                count = -(-cases // row.cost)
                task = progress.add_task(row.title, total=count)
                outcomes.append(compare(row, count, seed, save, partial(progress.advance, task)))
    _show(outcomes, seed, versions(), format)
    if any(outcome.mismatched for outcome in outcomes):
        raise typer.Exit(1)
    if not any(outcome.matched for outcome in outcomes):
        raise InputError(f"Nothing could be checked. {outcomes[0].reason}")


def _show(outcomes: "list[Outcome]", seed: int, versions: dict[str, str], format: Format) -> None:
    import pandas as pd

    rows = [asdict(outcome) | {"verdict": outcome.verdict} for outcome in outcomes]
    if format is Format.json:
        print_json({"seed": seed, "versions": versions, "checks": rows})
        return
    if format is Format.csv:
        print_frame(pd.DataFrame(rows)[[*_COLUMNS, "reason"]].assign(seed=seed, **versions), format)
        return
    print_table(
        [name.replace("_", " ") for name in _COLUMNS], ([str(row[name]) for name in _COLUMNS] for row in rows)
    )
    for reason in dict.fromkeys(outcome.reason for outcome in outcomes if outcome.reason):
        say()
        say(
            f"Not checked ({'; '.join(outcome.check for outcome in outcomes if outcome.reason == reason)}). {reason}"
        )
    for outcome in outcomes:
        for mismatch in outcome.mismatches:
            say()
            say(
                f"Mismatch in {outcome.check}, case {mismatch.case}: {mismatch.difference}. {mismatch.cause}".strip()
            )
            say(f"Saved as {mismatch.file}")
    say()
    say(f"Seed {seed}. " + ", ".join(f"{name} {version}" for name, version in versions.items()) + ".")


if __name__ == "__main__":
    run(app, "python -m r_compat")
