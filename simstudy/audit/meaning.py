"""An audit in plain words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from simstudy.audit.precision import infer_precision
from simstudy.audit.splits import RELATIONS

if TYPE_CHECKING:
    from simstudy.audit.findings import Audit

BLIND = (
    "The audit can never see undersampling, or new rows that are neither copies nor on a straight line between "
    "two rows: added noise (ROSE, CCR, smoothed bootstraps), a separate gap for each column, and generative "
    "models. Nor does it see rows whose parents were all removed, most columns transformed non-linearly "
    "after sampling, or interpolated rows that were rounded to over about a tenth of a column's spread before a "
    "step, such as PCA, that hides the rounding."
)
LOOSE = (
    "rows lie between others, but less closely than the table's digits allow, as when a later step such as PCA "
    "has hidden its rounding, or their parents were removed."
)
_SHOWN_COLUMNS = 5


def rows(count: int, kind: str = "") -> str:
    return f"{count:,} {kind}{' ' if kind else ''}row{'' if count == 1 else 's'}"


def finding(audit: "Audit") -> str:
    sentences = [_derived(audit), _split(audit), "" if audit.verdict == "found" else _planted(audit)]
    return f"{audit.verdict.capitalize()}. " + " ".join(filter(None, sentences))


def _derived(audit: "Audit") -> str:
    phrases = []
    for row in audit.counts.to_dict("records"):
        kinds = [(row["synthetic"], "between two others"), (row["replicas"], "repeating another")]
        if found := [f"{count:,} {words}" for count, words in kinds if count]:
            phrases.append(
                f"Of {rows(row['rows'])} in class {row['class']!r}, there are {' and '.join(found)}."
            )
    if phrases and audit.split is None:
        phrases.append("Cross-validation on this table tests on rows made from its training rows.")
    return " ".join(phrases) or "No class has more replicas or interpolated rows than chance explains."


def _split(audit: "Audit") -> str:
    counts = audit.leak_counts
    if audit.split is None:
        return ""
    where = "in another group" if audit.split.by_group else "in training"
    if counts["leaking"]:
        kinds = ", ".join(f"{name} {counts[name]:,}" for name in RELATIONS if counts.get(name))
        text = (
            f"A relative is {where} for {counts['leaking']:,} of {rows(counts['tested'], 'test')} ({kinds})."
        )
    else:
        text = f"None of {rows(counts['tested'], 'test')} has a known relative {where}."
    if counts["derived"]:
        return (
            f"{text} The test rows include {counts['derived']:,} that are derived; they should all be real."
        )
    return text + " The derived rows are all in training, where they belong." * (len(audit.derived) > 0)


def _planted(audit: "Audit") -> str:
    planted = audit.planted
    seen = f"{planted.synthetic_seen:.0%} of interpolated rows"
    if audit.verdict == "not found":
        return f"Planted in this table at its precision, replicas were seen, and so were {seen}."
    if audit.hiding_column is not None:
        return f"But {hidden_replicas(audit.hiding_column)}"
    if audit.lineage.curved:
        return "But the rows follow a smooth curve, on which they can repeat or lie between others without sampling."
    if audit.lineage.loose and planted.synthetic_visible:
        return f"But {LOOSE} Measurements along smooth curves do that too."
    if planted.synthetic_visible:
        return f"When planted, {seen} were seen, but replicas were not: rows here can be equal by nature."
    return (
        f"But when planted in this table at its precision, only {seen} were seen: it has too few columns that are "
        f"continuous, or too few digits. Planted replicas were {'seen' if planted.replicas_seen else 'missed too'}."
    )


def hidden_replicas(column: str) -> str:
    return (
        f"many rows repeat another in every column except {column!r}. If that was added after sampling, they are "
        "replicas: leave it out (--ignore), or name it with --fold if it is the split."
    )


def caveats(audit: "Audit") -> list[str]:
    return [*_observations(audit), BLIND]


def _observations(audit: "Audit") -> Iterator[str]:
    lineage, table, split = audit.lineage, audit.table, audit.split
    if lineage.interpolated.any() and not audit.planted.synthetic_visible:
        yield (
            f"The list is likely to be incomplete: at this table's precision only "
            f"{audit.planted.synthetic_seen:.0%} of planted rows were seen beyond doubt."
        )
    elif audit.verdict == "found" and not audit.planted.synthetic_visible:
        yield "Interpolated rows would not be seen at this table's precision."
    elif audit.verdict == "found" and lineage.loose:
        yield f"The list may be incomplete: {LOOSE}"
    if lineage.interpolated.any():
        usable = infer_precision(table.X, table.columns.n_levels == 0).columns
        if names := [
            repr(table.columns.name(j)) for j in np.setdiff1d(usable, lineage.precision.columns).tolist()
        ]:
            yield (
                f"The rows lie between their parents except in {', '.join(names[:_SHOWN_COLUMNS])}"
                f"{', ...' * (len(names) > _SHOWN_COLUMNS)}, which may have been added or changed after sampling."
            )
    if audit.verdict == "found" and audit.hiding_column is not None:
        yield f"The list may be incomplete: {hidden_replicas(audit.hiding_column)}"
    if repeats := int(np.sum(~lineage.distinct & ~lineage.replica)):
        beyond = int(np.sum(~lineage.distinct & ~lineage.replica & lineage.copies.distinctive))
        yield (
            f"Exact repeats that do not look like a sampler's work: {rows(repeats)}. "
            + (
                f"Chance hardly explains {beyond:,} of them; a record entered twice leaks too."
                if beyond
                else ""
            )
        ).strip()
    if not len(audit.derived) and 2 * int(table.y.sum()) == len(table.y):
        yield "The classes are exactly equal in size. Unless the study was designed so, ask how that came about."
    if split is not None and split.by_group:
        shared = int(np.sum(np.bincount(split.folds)[split.folds] > 1))
        yield (
            f"No folds were given, so each group was taken as one. Folds that ignore the groups could leak for "
            f"the {rows(shared)} that share a group."
        )
    elif split is not None and len(split.names) == 2 and split.tested.all() and audit.leak_counts["derived"]:
        yield "Both folds were taken as test folds. If one is only for training, name it 'train'."
