"""Results go to standard output and notes to standard error. No text is ever read as markup."""

import json
import math
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simstudy.core.text import inert

if TYPE_CHECKING:
    import pandas as pd


class Format(StrEnum):
    """How a command prints its result."""

    table = "table"
    csv = "csv"
    json = "json"


FormatOption = Annotated[
    Format,
    typer.Option("--format", case_sensitive=False, help="A table to read, or CSV or JSON for programs."),
]


def note(text: str) -> None:
    """Print one line on standard error."""
    print(f"Note: {inert(' '.join(text.split()))}", file=sys.stderr)


def say(text: str = "") -> None:
    """Print a paragraph on standard output, wrapped if that is a terminal."""
    if sys.stdout.isatty():
        text = textwrap.fill(text, min(shutil.get_terminal_size().columns, 100), break_on_hyphens=False)
    print(inert(text))


def with_error(value: float, mcse: float, digits: int = 3) -> str:
    """A figure with its Monte Carlo standard error in brackets; a missing figure is a dash."""
    from simstudy.report.wording import with_mcse

    return with_mcse(value, mcse, digits) or "-"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str] | None], *, labels: int = 1) -> None:
    """Print text cells, never cut short. The first `labels` columns align left; None is a blank row."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for j, title in enumerate(header):
        table.add_column(Text(inert(title)), justify="left" if j < labels else "right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(inert(cell)) for cell in row or ()))
    # Rich would shorten figures to fit a narrow terminal.
    console = Console(width=100_000)
    with console.capture() as captured:
        console.print(table)
    print(captured.get(), end="")


def print_frame(frame: "pd.DataFrame", format: Format, *, digits: int = 4) -> None:
    """Print a DataFrame without its index. CSV and JSON keep every digit."""
    if format is Format.csv:
        from simstudy.report.tables import to_csv

        sys.stdout.write(to_csv(frame))
    elif format is Format.json:
        print_json(frame.to_dict("records"))
    else:
        numeric = [dtype.kind in "iuf" for dtype in frame.dtypes]
        rows = ([_cell(value, digits) for value in row] for row in frame.itertuples(index=False))
        print_table([str(name) for name in frame.columns], rows, labels=[*numeric, True].index(True))


def print_json(content: Any) -> None:
    """Print strict JSON, in which a number that is missing or infinite is null."""
    loose = json.dumps(content, default=lambda value: value.item() if hasattr(value, "item") else str(value))
    print(json.dumps(json.loads(loose, parse_constant=lambda _: None), indent=2))


def _cell(value: Any, digits: int) -> str:
    return with_error(value, math.nan, digits) if isinstance(value, float) else str(value)
