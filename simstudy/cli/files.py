"""The options of every command that reads a user's table. Each is an argument of `read_table`."""

from typing import Annotated, Any

import typer


def _option(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(
        flag, metavar=metavar, help=help, rich_help_panel="Reading a file", show_default=False
    )


Target = Annotated[str | None, _option("--target", "COLUMN", "The column of labels.")]
Positive = Annotated[
    str | None, _option("--positive", "LABEL", "The class of interest; by default the rarer.")
]
Group = Annotated[str | None, _option("--group", "COLUMN", "Rows that share its value stay in one fold.")]
Ignore = Annotated[list[str] | None, _option("--ignore", "COLUMN", "Leave a column out. Repeat for more.")]
Keep = Annotated[
    list[str] | None, _option("--keep", "COLUMN", "Keep a column that looks like an identifier.")
]
Text = Annotated[list[str] | None, _option("--text", "COLUMN", "Read a column as categories.")]
Missing = Annotated[
    list[str] | None, _option("--missing", "WORD", "Means missing, in place of NA and its kin.")
]
Sheet = Annotated[str | None, _option("--sheet", "NAME", "The sheet, or the data frame of an .RData file.")]
Encoding = Annotated[str, _option("--encoding", "NAME", "The text encoding, if not UTF-8; such as cp1252.")]
Separator = Annotated[str | None, _option("--separator", "CHARACTER", "Between fields; found if not given.")]
Decimal = Annotated[str | None, _option("--decimal", "MARK", "A point or a comma; found if not given.")]
