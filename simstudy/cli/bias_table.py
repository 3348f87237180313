"""A cross-validation study's summary as a table for the terminal."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from simstudy.cli.output import print_table, say, with_error
from simstudy.crossval.results import BiasResults

_SHOWN = ("correct", "incorrect", "gap", "truth")


def print_bias(results: BiasResults) -> None:
    """One table for each condition, model and splitter, then what to keep in mind, then the finding."""
    summary, keys = results.summary(), [*results.conditions.columns, "model", "cv"]
    for _, part in summary.groupby(keys, sort=False, observed=True, dropna=False):
        say(_heading(part.iloc[0][keys].dropna().to_dict()))
        say(
            f"Means of {part['reps'].max():,} replications, with Monte Carlo SEs in brackets. Seed {results.seed}."
        )
        say()
        quantities = [name for name in _SHOWN if name in set(part["quantity"])]
        print_table(["measure", "sampler", *quantities], list(_rows(part, quantities))[:-1], labels=2)
        say()
    say(
        "correct: split, then sample the training part. incorrect: sample, then split. gap: their difference."
    )
    for caveat in results.caveats():
        say(caveat)
    say()
    say(results.finding())


def _heading(row: dict[Any, Any]) -> str:
    source, model, cv = row.pop("source"), row.pop("model"), row.pop("cv")
    values = (
        f"{name} = {value:.3g}" if isinstance(value, float) and value % 1 else f"{name} = {value}"
        for name, value in row.items()
    )
    return f"{source} ({', '.join(values)}); model {model}; {cv} cross-validation."


def _rows(part: pd.DataFrame, quantities: list[str]) -> Iterator[list[str] | None]:
    for measure, figures in part.groupby("measure", sort=False):
        cells = {
            (row["sampler"], row["quantity"]): with_error(row["mean"], row["mcse"])
            for row in figures.to_dict("records")
        }
        for i, sampler in enumerate(figures["sampler"].unique()):
            yield [
                "" if i else str(measure),
                sampler,
                *(cells.get((sampler, name), "") for name in quantities),
            ]
        yield None
