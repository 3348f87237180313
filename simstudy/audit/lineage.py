"""Which rows of a table come from which."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from simstudy.audit.curves import rounding_made_repeats
from simstudy.audit.precision import Precision, infer_precision
from simstudy.audit.replicas import Copies, find_copies
from simstudy.audit.search import Search, searching
from simstudy.audit.segments import NO_PARENT
from simstudy.audit.synthetic import find_synthetic
from simstudy.audit.widening import find_widening
from simstudy.core.arrays import Flags, Floats, Integers, Labels
from simstudy.core.errors import InputError
from simstudy.data.labels import factorize
from simstudy.data.table import Table, as_table

MOST_ROWS = 1_000_000
_WORTH_WIDENING = 1.1  # times as many rows found; a wider tolerance names parents less surely


@dataclass(frozen=True, eq=False)
class Lineage:
    copies: Copies
    replica: Flags
    parents: Integers  # of synthetic rows, the nearer first; a replica has none of its own
    interpolated: Flags  # by class
    precision: Precision
    loose: bool = False  # whether rows fit segments, but less closely than the table's digits allow
    curved: bool = False  # whether they fit, or repeat, as measurements along a smooth curve do

    @property
    def synthetic(self) -> Flags:
        return self.parents[:, 0] != NO_PARENT  # type: ignore[no-any-return]

    @property
    def derived(self) -> Flags:
        return self.replica | self.synthetic

    @property
    def distinct(self) -> Flags:
        return self.copies.first == np.arange(len(self.replica))  # type: ignore[no-any-return]

    def frame(self) -> pd.DataFrame:
        rows = np.flatnonzero(self.derived)
        replica, (nearer, farther) = self.replica[rows], self.parents[rows].T
        return pd.DataFrame(
            {
                "row": rows,
                "kind": np.where(replica, "replica", "synthetic"),
                "parent_a": np.where(replica, self.copies.first[rows], nearer),
                "parent_b": pd.arrays.IntegerArray(farther.copy(), replica),
            }
        )


def find_derived(
    X: Any, y: Any, *, positive: Any = None, workers: int = 1, progress: bool = False
) -> pd.DataFrame:
    """The rows that oversampling made, found from the table alone, also after shuffling, rescaling or rounding.

    The result has a line for each: its position `row`, its `kind`, and the positions of its parents. A
    "replica" repeats `parent_a`, the first of its identical rows. A "synthetic" row lies between `parent_a`,
    the nearer, and `parent_b`. It is empty unless some class has more such rows than chance explains; whether
    that means that there are none is for `audit_table` to say.

    `positive` is needed only with more than two classes. `workers` are threads; -1 for all cores.
    """
    table = audited_table(X, y, positive)
    with searching(workers, progress) as search:
        return trace_table(table, search).frame()


def audited_table(X: Any, y: Any, positive: Any, groups: Any = None) -> Table:
    """Both classes are audited alike, so equal counts need no choice of the positive one."""
    codes, labels = factorize(y, "y")
    if len(codes) > MOST_ROWS:
        raise InputError(
            f"The table has {len(codes):,} rows, and an audit takes at most {MOST_ROWS:,}. "
            "Audit one class with a part of the other."
        )
    if positive is None and len(labels) == 2 and 2 * codes.sum() == len(codes):
        positive = max(labels, key=str)
    return as_table(X, y, positive=positive, groups=groups)


def trace_table(table: Table, search: Search) -> Lineage:
    """Trace at the precision that the values show, and at a coarser one if the rows that are left ask for it."""
    X, y = table.X, table.y
    lineage = trace(X, y, infer_precision(X, table.columns.n_levels == 0), search)
    left = lineage.distinct & ~lineage.derived
    found = np.bincount(y[lineage.synthetic], minlength=2)
    widening = find_widening(X[left], y[left], found, lineage.precision, search)
    if widening.precision is not None:
        wider = trace(X, y, widening.precision, search)
        lineage = wider if wider.synthetic.sum() > _WORTH_WIDENING * found.sum() else lineage
    return replace(lineage, loose=widening.loose)


def trace(X: Floats, y: Labels, precision: Precision, search: Search) -> Lineage:
    copies = find_copies(X, y, precision)
    repeats = copies.first != np.arange(len(y))
    distinct = np.flatnonzero(~repeats)
    found = find_synthetic(X[distinct], y[distinct], precision, search)
    parents = np.full((len(y), 2), NO_PARENT)
    parents[distinct] = np.where(found.parents == NO_PARENT, NO_PARENT, distinct[found.parents])
    natural = np.zeros(2, np.bool_)
    for label in np.flatnonzero(copies.alarms):
        own, repeated = y[distinct] == label, np.bincount(copies.first)[distinct] > 1
        natural[label] = rounding_made_repeats(
            X[distinct], precision, np.flatnonzero(own & repeated), np.flatnonzero(~own)
        )
    copies = copies._replace(alarms=copies.alarms & ~natural)
    sampled = copies.alarms | found.alarms
    # DMwR also draws the other class with replacement. There, rows that may be equal by nature are left.
    replica = repeats & (sampled[y] | (sampled.any() & copies.distinctive))
    return Lineage(
        copies, replica, parents, found.alarms, found.precision, curved=found.curved or bool(natural.any())
    )
