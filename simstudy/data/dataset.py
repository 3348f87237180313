"""A labelled table as it was read from a file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from simstudy.core.errors import InputError
from simstudy.data.table import Table, as_table

GROUPED_BY = "grouped_by"  # in `X.attrs`, so that a study can tell when the groups were left behind


@dataclass(frozen=True, eq=False)
class Dataset:
    """Predictors, original labels and optional groups. `X, y = dataset` unpacks it, without the groups.

    `positive` is the class that the user named, or None. `notes` says what reading left out or changed.
    `identifiers` has the columns that may say whose row it is, by name.
    """

    X: pd.DataFrame = field(repr=False)
    y: pd.Series = field(repr=False)
    groups: pd.Series | None = field(default=None, repr=False)
    positive: Any = None
    name: str = "table"
    notes: tuple[str, ...] = ()
    identifiers: Mapping[str, pd.Series] = field(default_factory=dict, repr=False)

    def table(self) -> Table:
        """The encoded table. Unless a positive class was named, one of two classes must be the rarer."""
        try:
            return as_table(self.X, self.y, positive=self.positive, groups=self.groups)
        except InputError as error:
            raise InputError(f"{self.name}, target {self.y.name!r}: {error}") from None

    def draw(self, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.Series]:
        """The same rows in every replication."""
        return self.X, self.y

    def __iter__(self) -> Iterator[Any]:
        return iter((self.X, self.y))
