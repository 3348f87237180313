"""The options that say how a table's estimates are to be judged."""

from collections.abc import Iterable
from typing import Annotated, Any

import typer

from simstudy.core.errors import InputError


def _option(help: str, default: str | bool = False) -> Any:
    return typer.Option(help=help, rich_help_panel="Bias, coverage and the like", show_default=default)


TrueValue = Annotated[str | None, _option("The true value, or the column that holds it.", "column true")]
Estimate = Annotated[str | None, _option("The column of estimates.", "estimate")]
Se = Annotated[str | None, _option("The column of standard errors.", "se")]
Method = Annotated[str | None, _option("The column that names the method.", "method")]
Ref = Annotated[str | None, _option("The method that precision is compared with.", "the first")]
Df = Annotated[str | None, _option("Degrees of freedom for t intervals, or their column.")]
Ci = Annotated[tuple[str, str] | None, _option("The columns of the lower and upper interval limits.")]
Level = Annotated[float | None, _option("The level of the intervals.", "0.95")]


def column(name: str, columns: Iterable[Any]) -> str:
    """The column of that name in any letter case; the name itself if there is none."""
    names = [str(other) for other in columns]
    alike = [other for other in names if other.casefold() == name.strip().casefold()]
    if name in names or not alike:
        return name
    if len(alike) > 1:
        raise InputError(f"{name!r} could mean any of the columns {', '.join(alike)}. Name one exactly.")
    return alike[0]


def resolve(options: dict[str, Any], columns: Iterable[Any]) -> dict[str, Any]:
    """Turn typed options into arguments of `stats.performance`."""
    names, resolved = list(columns), dict(options)
    for key in options.keys() & {"true", "df", "estimate", "se", "method", "rep"}:
        resolved[key] = column(options[key], names)
        if key in ("true", "df") and resolved[key] not in names:
            try:
                resolved[key] = float(options[key])
            except ValueError:
                listed = ", ".join(map(str, names[:30]))
                raise InputError(
                    f"--{key} takes a number or one of {listed}, not {options[key]!r}."
                ) from None
    if "ci" in options:
        resolved["ci"] = tuple(column(name, names) for name in options["ci"])
    if "by" in options:
        typed = [part for text in options["by"] for part in ([text] if text in names else text.split(","))]
        resolved["by"] = [column(name, names) for name in typed if name.strip()]
    return resolved
