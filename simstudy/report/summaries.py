"""Read any of the long summaries alike: those of `performance`, `Results` and `BiasResults`."""

from dataclasses import dataclass

import pandas as pd

from simstudy.core.errors import InputError
from simstudy.report.wording import listing

# The column that says what a row measures, and the one with its value.
_SHAPES = (("stat", "est"), ("quantity", "mean"), ("output", "mean"))
_FIGURES = ("mcse", "lower", "upper", "reps", "failures", "warnings")


@dataclass(frozen=True, eq=False)
class Summary:
    """A summary, with the names of its `kind` and `value` columns and of the `keys` in front of them."""

    frame: pd.DataFrame
    keys: list[str]
    kind: str
    value: str

    def only(self, name: str, column: str | None = None) -> pd.DataFrame:
        """The rows of one kind, or with one value in another column."""
        column = column or self.kind
        rows = self.frame[self.frame[column] == name]
        if rows[self.value].isna().all():
            known = self.frame.dropna(subset=self.value)[column].unique().tolist()
            raise InputError(f"The summary has no value of {name!r}. It has: {listing(known, 30) or 'none'}.")
        return rows


def read_summary(source: object) -> Summary:
    """Take a summary, or results that can give one."""
    if not isinstance(source, pd.DataFrame) and hasattr(source, "summary"):
        source = source.summary()
    if isinstance(source, pd.DataFrame):
        names = list(source.columns)
        # A design may have a column named like a kind; the true kind is the one next to the value.
        shapes = [shape for shape in _SHAPES if {*shape, "mcse"} <= set(names)]
        if shapes:
            kind, value = max(shapes, key=lambda shape: names.index(shape[0]))
            keys = [name for name in names[: names.index(kind)] if name not in (value, "mcse")]
            if source.duplicated([*keys, kind]).any():
                # Summaries that were stacked, with a new column at the end to tell them apart.
                keys = [name for name in names if name not in (*keys, kind, value, *_FIGURES)] + keys
                if source.duplicated([*keys, kind]).any():
                    raise InputError("The summary has rows that no column tells apart. Keep all its columns.")
            return Summary(source, keys, kind, value)
    raise InputError("Expected results, their summary(), or the table that stats.performance returns.")
