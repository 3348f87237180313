"""The `simstudy` command. Each subcommand imports what is heavy only when it runs."""

from collections.abc import Sequence
from typing import Annotated

import typer

from simstudy import __version__
from simstudy.cli.audit import audit
from simstudy.cli.bias import bias
from simstudy.cli.leak import leak
from simstudy.cli.report import report
from simstudy.cli.run import run
from simstudy.cli.summarize import summarize

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


app.command()(bias)
app.command()(audit)
app.command()(summarize)
app.command()(report)
app.command()(leak)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"simstudy {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Measure how much cross-validation overstates when data is resampled before it is split."""


def main(args: Sequence[str] | None = None) -> None:
    """Run the command line and exit: 0 done, 1 a check found a fault, 2 bad input."""
    run(app, "simstudy", args)
