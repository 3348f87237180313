"""Columns of a user's DataFrame through which even the correct order would leak."""

from typing import Any

import pandas as pd

from simstudy.core.errors import InputError
from simstudy.data.dataset import GROUPED_BY
from simstudy.data.files.identifiers import is_identifier, names_patients


def refuse_giveaways(X: Any, y: Any, *, groups_settled: bool) -> None:
    """The labels among the predictors, or patients with several rows and no word on groups."""
    if not isinstance(X, pd.DataFrame):
        return
    if not groups_settled and GROUPED_BY in X.attrs:
        raise InputError(
            f"X was read with groups by {X.attrs[GROUPED_BY]!r}, and (X, y) leaves them behind. Give the data set "
            "itself, or groups=dataset.groups or, if the rows are independent, groups=False."
        )
    target = getattr(y, "name", None)
    for j, name in enumerate(X.columns.tolist()):
        if name == target and X.iloc[:, j].tolist() == y.tolist():
            raise InputError(f"X holds the labels, in column {name!r}. Give X.drop(columns={name!r}).")
        if groups_settled or not names_patients(str(name)):
            continue
        column = X.iloc[:, j].dropna()
        if not column.is_unique and is_identifier(str(name), column.array, row_names=False):
            raise InputError(
                f"Column {name!r} of X looks like an identifier, and its values repeat. Give groups=X.pop({name!r}), "
                "so that no split parts their rows or, if the rows are independent, groups=False."
            )
