"""The options with which a command reads a user's table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simstudy.core.errors import InputError

if TYPE_CHECKING:
    from simstudy.data import Dataset


def _option(help: str, default: str | bool = False, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Your table", show_default=default)


Target = Annotated[str | None, _option("The column with the labels.")]
Positive = Annotated[str | None, _option("The positive label.", "the rarer")]
Group = Annotated[
    str | None,
    _option("A column, such as the patient, whose rows belong together.", "an identifier that repeats"),
]
NoGroup = Annotated[
    bool, _option("Take the rows as independent, even if an identifier repeats.", False, "--no-group")
]
Ignore = Annotated[list[str] | None, _option("A column to leave out; may be repeated.")]
Keep = Annotated[list[str] | None, _option("A predictor that looks like an identifier; may be repeated.")]
Text = Annotated[list[str] | None, _option("A column to read as categories; may be repeated.")]
Missing = Annotated[list[str] | None, _option("A spelling of a missing value; may be repeated.")]
Sheet = Annotated[str | None, _option("The sheet of a workbook, or the object of an .RData file.")]
Encoding = Annotated[str | None, _option("The encoding of a text file.", "UTF-8")]
Separator = Annotated[str | None, _option("The separator of a text file.", "detected")]
Decimal = Annotated[str | None, _option("The decimal mark.", "detected")]


def given(**options: Any) -> dict[str, Any]:
    """The options that the user typed."""
    return {name: value for name, value in options.items() if value is not None}


def grouping(group: str | None, no_group: bool) -> dict[str, Any]:
    """`--group` and `--no-group` as the one option of `read_table`."""
    if no_group and group is not None:
        raise InputError("--group and --no-group contradict each other. Give one.")
    return given(group=False if no_group else group)


def read(file: Path, options: dict[str, Any]) -> "Dataset":
    from simstudy.data import read_table

    if "target" not in options:
        raise InputError(f"Name the column of {file} that has the labels, with --target COLUMN.")
    return read_table(file, **options)
