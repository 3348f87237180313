"""Test rows that have a relative in training."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simstudy.audit.lineage import Lineage
from simstudy.audit.segments import NO_PARENT
from simstudy.core.arrays import Flags, Integers
from simstudy.core.errors import InputError
from simstudy.data.labels import factorize

RELATIONS = ("replica", "parent", "child", "sibling", "group")
# scikit-learn's PredefinedSplit marks them with -1.
_NEVER_TESTED = {"train", "training", "-1", "-1.0"}
_NOBODY = -1


@dataclass(frozen=True, eq=False)
class Split:
    """Each fold is tested in turn, with all other rows in training."""

    folds: Integers
    names: list[Any]
    tested: Flags
    by_group: bool = False  # no folds were given, so each group stands for one

    @classmethod
    def of(cls, values: Any, n: int, *, by_group: bool = False) -> "Split":
        role = "groups" if by_group else "folds"
        folds, names = factorize(values, role)
        if len(folds) != n:
            raise InputError(f"X has {n:,} rows but {role} has {len(folds):,}. Give one value for each row.")
        tested = np.array([by_group or str(name).strip().lower() not in _NEVER_TESTED for name in names])
        if len(names) < 2 or not tested.any():
            raise InputError(
                f"The {role} leave nothing to train on or nothing to test: all rows are {names[0]!r}."
            )
        return cls(folds, names, tested[folds], by_group)


def find_leaks(split: Split, lineage: Lineage, groups: Integers | None) -> pd.DataFrame:
    """A line for each test row's closest relative in training, and one more if its group is there."""
    n, copies = len(split.folds), lineage.copies
    # A copy that cannot be chance leaks whether or not a sampler made it.
    own = np.where(lineage.replica | copies.distinctive, copies.first, np.arange(n))[:, None]
    parents = lineage.parents[own[:, 0]]
    pairs = {
        "replica": (own, own),
        "parent": (parents, own),
        "child": (own, parents),
        "sibling": (parents, parents),
    }
    waiting, parts = split.tested.copy(), []
    for relation, (asked, held) in pairs.items():
        relatives = np.where(waiting, _in_another_fold(asked, held, split.folds), _NOBODY)
        waiting &= relatives == _NOBODY
        parts.append(_lines(split, relation, relatives))
    if groups is not None:
        mates = _in_another_fold(groups[:, None], groups[:, None], split.folds)
        parts.append(_lines(split, "group", np.where(split.tested, mates, _NOBODY)))
    return pd.concat(parts).sort_values("row", kind="stable", ignore_index=True)


def _in_another_fold(asked: Integers, held: Integers, folds: Integers) -> Integers:
    """For each row, a row of another fold that holds one of the keys that it asks for."""
    holders, places = np.nonzero(held != NO_PARENT)
    keys = held[holders, places]
    # Of two holders in different folds, one is outside any fold. The last entry serves NO_PARENT.
    first, second = np.full((2, len(folds) + 1), _NOBODY)
    present, at = np.unique(keys, return_index=True)
    first[present] = holders[at]
    apart = folds[holders] != folds[first[keys]]
    present, at = np.unique(keys[apart], return_index=True)
    second[present] = holders[apart][at]
    found = np.where(folds[first[asked]] != folds[:, None], first[asked], second[asked])
    return found.max(axis=1)  # type: ignore[no-any-return]


def _lines(split: Split, relation: str, relatives: Integers) -> pd.DataFrame:
    rows = np.flatnonzero(relatives != _NOBODY)
    folds = pd.Series(split.names).to_numpy()[split.folds[rows]]
    return pd.DataFrame({"row": rows, "fold": folds, "relation": relation, "relative": relatives[rows]})
