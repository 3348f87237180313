"""The audit of a table, and its verdict."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simstudy.audit import meaning
from simstudy.audit.lineage import Lineage, audited_table, trace_table
from simstudy.audit.planting import Planted, plant
from simstudy.audit.replicas import column_hiding_replicas
from simstudy.audit.search import searching
from simstudy.audit.splits import RELATIONS, Split, find_leaks
from simstudy.core.errors import InputError
from simstudy.core.text import inert
from simstudy.data.labels import factorize
from simstudy.data.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What `audit_table` gives. Rows are named by position, from 0."""

    table: Table
    lineage: Lineage
    planted: Planted
    split: Split | None

    @cached_property
    def derived(self) -> pd.DataFrame:
        """`row`, `kind`, `parent_a` and `parent_b`, as from `find_derived`."""
        return self.lineage.frame()

    @cached_property
    def leaks(self) -> pd.DataFrame | None:
        """With a split: a test `row`, its `fold`, and the `relation` to it of a `relative` in training.

        A row has a line for the first of "replica", "parent", "child" and "sibling" that holds, and one for
        "group".
        """
        return None if self.split is None else find_leaks(self.split, self.lineage, self.table.groups)

    @cached_property
    def hiding_column(self) -> str | None:
        """The name of a column in which alone many rows differ, so that they may be replicas, or None."""
        left = ~self.lineage.derived & self.lineage.distinct
        column = column_hiding_replicas(self.table.X[left], self.table.y[left], self.lineage.precision)
        return None if column is None else str(self.table.columns.name(column))

    @property
    def leak_counts(self) -> dict[str, int]:
        """The test rows: all that are `tested`, those `leaking`, those of each relation, and those `derived`."""
        if self.split is None or self.leaks is None:
            return {}
        relations = self.leaks["relation"].value_counts()
        known = [name for name in RELATIONS if name != "group" or self.table.groups is not None]
        return {
            "tested": int(self.split.tested.sum()),
            "leaking": self.leaks["row"].nunique(),
            **{name: int(relations.get(name, 0)) for name in known},
            "derived": int(np.sum(self.split.tested & self.lineage.derived)),
        }

    @property
    def counts(self) -> pd.DataFrame:
        """For each `class`, its `rows`, and how many of them are `replicas`, `synthetic` and `real`."""
        y, lineage, classes = self.table.y, self.lineage, self.table.classes
        kinds = {
            "rows": np.ones(len(y), np.bool_),
            "replicas": lineage.replica,
            "synthetic": lineage.synthetic,
            "real": ~lineage.derived,
        }
        counts = {name: np.bincount(y[rows], minlength=2) for name, rows in kinds.items()}
        return pd.DataFrame({"class": [classes.negative, classes.positive], **counts})

    @property
    def verdict(self) -> str:
        """One of "found", "not found" and "cannot tell".

        With a split, "found" means that a test row is derived or has a relative in training; derived rows that
        stay within training are no fault. "Not found" needs planted rows of both kinds to have been seen.
        """
        counts = self.leak_counts
        if (counts["leaking"] or counts["derived"]) if counts else self.lineage.derived.any():
            return "found"
        seen = self.planted.synthetic_visible and self.planted.replicas_seen
        unexplained = self.lineage.loose or self.lineage.curved or self.hiding_column is not None
        return "not found" if seen and not unexplained else "cannot tell"

    def finding(self) -> str:
        """The verdict and its reason, in plain words."""
        return meaning.finding(self)

    def caveats(self) -> list[str]:
        """What else the audit saw, and what it cannot see."""
        return meaning.caveats(self)

    def to_dict(self, first_row: int = 0) -> dict[str, Any]:
        """Everything, as values for JSON. Rows count from `first_row`."""
        split = None
        if self.leaks is not None:
            split = {"counts": self.leak_counts, "leaks": _records(renumbered(self.leaks, first_row))}
        return {
            "verdict": self.verdict,
            "finding": self.finding(),
            "caveats": self.caveats(),
            "counts": _records(self.counts),
            "planted": self.planted._asdict(),
            "first_row": first_row,
            "derived": _records(renumbered(self.derived, first_row)),
            "split": split,
        }

    def __repr__(self) -> str:
        return inert("\n".join([self.finding(), self.counts.to_string(index=False), *self.caveats()]))


def audit_table(
    X: Any,
    y: Any,
    *,
    folds: Any = None,
    test: tuple[Any, ...] | None = None,
    groups: Any = None,
    positive: Any = None,
    workers: int = 1,
    progress: bool = False,
) -> Audit:
    """Find the rows that oversampling made, and the test rows that have a relative in training.

    Parameters
    ----------
    folds : each row's fold. Every fold is tested in turn, except one named "train" or -1.
    test : `(X_test, y_test)`, or `(X_test, y_test, groups_test)`; X is then the training part. The test rows
        are numbered on from its last.
    groups : a value for each row, such as the patient. Without `folds` or `test`, each group is a fold.
    positive : needed only with more than two classes, to set one against the rest.
    workers : threads; -1 for all cores. The result does not depend on it.
    progress : show a progress bar.
    """
    if test is not None:
        if folds is not None:
            raise InputError("Give either folds (--fold) or test rows (--test), not both.")
        X, y, groups, folds = _joined((X, y) if groups is None else (X, y, groups), test)
    table = audited_table(X, y, positive, groups)
    given = groups if folds is None else folds
    split = None if given is None else Split.of(given, len(table.y), by_group=folds is None)
    with searching(workers, progress) as search:
        lineage = trace_table(table, search)
        return Audit(table, lineage, plant(table.X, table.y, lineage, search), split)


def renumbered(frame: pd.DataFrame, first_row: int) -> pd.DataFrame:
    """`derived` or `leaks` with the rows counted from `first_row`."""
    numbers = frame.columns.intersection(["row", "parent_a", "parent_b", "relative"])
    return frame.assign(**{name: frame[name] + first_row for name in numbers})


def _records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _joined(train: tuple[Any, ...], test: tuple[Any, ...]) -> tuple[Any, Any, Any, Any]:
    if not isinstance(test, tuple | list) or len(test) != len(train):
        raise InputError("test must be (X_test, y_test), or with groups (X_test, y_test, groups_test).")
    frames = [pd.DataFrame(part[0]) for part in (train, test)]
    if odd := frames[0].columns.symmetric_difference(frames[1].columns, sort=False).tolist():
        raise InputError(
            f"Column {odd[0]!r} is in only one of the training and test parts. Give both the same."
        )
    sizes = [len(frame) for frame in frames]
    if any(len(values) != size for part, size in zip((train, test), sizes, strict=True) for values in part):
        raise InputError("The training and test parts each need one label, and any group, for each row.")
    y, *groups = (_spelled_alike(*pair) for pair in zip(train[1:], test[1:], strict=True))
    trained, tested = (factorize(part, "y")[1] for part in np.split(y, sizes[:1]))
    if len(trained) > 1 and set(trained).isdisjoint(tested):
        raise InputError(
            f"The training part has labels such as {trained[0]!r}, and the test part others, such as "
            f"{tested[0]!r}. Give both the same."
        )
    return (
        pd.concat(frames, ignore_index=True),
        y,
        groups[0] if groups else None,
        np.repeat(["train", "test"], sizes),
    )


def _spelled_alike(train: Any, test: Any) -> np.ndarray:
    """Both parts' labels or groups. Two files are typed apart, so 7 in one may be "007" in the other."""
    trained, tested = (np.asarray(values, object).ravel() for values in (train, test))
    known = dict.fromkeys(trained.tolist())
    spellings = {spelling(value): value for value in known}
    same = [value if value in known else spellings.get(spelling(value), value) for value in tested.tolist()]
    return np.concatenate([trained, np.array(same, object)])


def spelling(value: Any) -> str:
    """A label or group without what depends on how its file was typed."""
    return re.sub(r"^0*(\d+)(\.0*)?$", r"\1", str(value).strip().casefold())
