"""The one table that inner code works on, and trusts."""

from dataclasses import dataclass
from typing import Any

from simstudy.core.arrays import Floats, Integers, Labels
from simstudy.core.errors import InputError
from simstudy.data.columns import Columns, encode_features
from simstudy.data.labels import Classes, encode_labels, factorize


@dataclass(frozen=True, eq=False)
class Table:
    """Floats, 0/1 labels with 1 the positive class, and groups coded from 0 by first appearance."""

    X: Floats
    y: Labels
    columns: Columns
    classes: Classes
    groups: Integers | None = None


def as_table(X: Any, y: Any, *, positive: Any = None, groups: Any = None) -> Table:
    """Check and encode a user's predictors, labels and groups. Rows are matched by position."""
    matrix, columns = encode_features(X)
    labels, classes = encode_labels(y, positive)
    codes = None if groups is None else factorize(groups, "groups")[0]
    for name, values in (("y", labels), ("groups", codes)):
        if values is not None and len(values) != len(matrix):
            raise InputError(
                f"X has {len(matrix):,} rows but {name} has {len(values):,}. Give one value for each row."
            )
    return Table(matrix, labels, columns, classes, codes)
