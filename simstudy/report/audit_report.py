"""The report of an audit, its repair and a null check."""

import pandas as pd

from simstudy import __version__
from simstudy.audit import Audit, NullCheck, Repair
from simstudy.audit.findings import renumbered
from simstudy.core.errors import InputError
from simstudy.core.text import count
from simstudy.report.page import Part, Points, Report, Section, Table, picture
from simstudy.report.plots.audit import plot_derived, plot_null_check

_AUCS = {
    "before": "This table",
    "after": "This table, repaired",
    "null_before": "Null data, sampled",
    "null_after": "Null data, sampled and repaired",
    "bias": "Bias left: repaired minus never sampled",
}


def build_audit_report(*results: Audit | Repair | NullCheck | None, name: str = "the table") -> Report:
    """One page for the results of `audit_table`, `repair` and `null_check`, or any of them. Rows count from 1."""
    given = {type(result): result for result in results if result is not None}
    if not given or not given.keys() <= {Audit, Repair, NullCheck}:
        raise InputError("An audit report takes the results of audit_table, repair or null_check.")
    mended, check = given.get(Repair), given.get(NullCheck)
    audit = given.get(Audit) or (mended.audit if isinstance(mended, Repair) else None)
    report = Report(f"Audit of {name}", f"simstudy {__version__}", "")
    if isinstance(audit, Audit):
        n, p = audit.table.X.shape
        report.facts = f"{count(n, 'row')}, counted from 1, and {count(p, 'predictor')}; {report.facts}"
        report.finding = audit.finding()
        report.sections += [Section("Derived rows", _derived(audit)), Section("The split", _split(audit))]
    if isinstance(mended, Repair):
        report.sections.append(Section("Repair", _repair(mended)))
        report.alerts += [] if mended.accepted else [mended.finding()]
    if isinstance(check, NullCheck):
        report.alerts += [check.finding()] if report.finding and check.leaks else []
        report.finding = report.finding or check.finding()
        caption = "The whole analysis, run on labels that mean nothing. Without a leak the mean is at chance."
        report.sections.append(
            Section("Permuted labels", [check.finding(), picture(lambda: plot_null_check(check), caption)])
        )
    if isinstance(audit, Audit):
        report.sections += [
            Section("Limits", [Points(audit.caveats())]),
            Section("Methods", [_methods(audit)]),
        ]
    return report


def _derived(audit: Audit) -> list[Part]:
    parts: list[Part] = [Table(audit.counts.rename(columns=str.capitalize), "The rows of each class.")]
    if len(audit.derived):
        caption = "The rows found. Projection keeps a synthetic row on the line between its parents."
        listed = "Each derived row. A replica repeats parent_a; a synthetic row lies between both, nearer parent_a."
        parts += [
            picture(lambda: plot_derived(audit), caption),
            Table(renumbered(audit.derived, 1), listed, folded=True),
        ]
    return parts


def _split(audit: Audit) -> list[Part]:
    if audit.leaks is None:
        return []
    words = {"tested": "All", "leaking": "With any relative in training", "derived": "Derived themselves"}
    lines = [
        (words.get(name, f"With their {name} in training"), rows) for name, rows in audit.leak_counts.items()
    ]
    caption = "Test rows. Each counts under the first of replica, parent, child and sibling that holds."
    parts: list[Part] = [Table(pd.DataFrame(lines, columns=["Test rows", "Count"]), caption)]
    if len(audit.leaks):
        parts.append(
            Table(renumbered(audit.leaks, 1), "Each test row that leaks, and a relative.", folded=True)
        )
    return parts


def _repair(mended: Repair) -> list[Part]:
    lines = [(words, str(mended.auc[name])) for name, words in _AUCS.items() if name in mended.auc]
    caption = (
        "A tree's AUC in stratified folds, with Monte Carlo SEs. Null data is the real rows with their labels "
        "permuted, sampled as much as this table and rounded like it."
    )
    return [
        mended.finding(),
        *([Table(pd.DataFrame(lines, columns=["Data", "AUC"]), caption)] if lines else []),
    ]


def _methods(audit: Audit) -> str:
    planted = audit.planted
    return (
        f"Rows were compared within the rounding of {count(len(audit.lineage.precision.columns), 'numeric column')}. "
        "A class was taken as oversampled if more of its rows repeated another, or lay on the segment between two "
        "others, than chance and ties explain. SMOTE (Chawla et al. 2002) puts its rows on such segments. "
        f"Of interpolated rows planted in this table at its precision, {planted.synthetic_seen:.0%} were seen beyond "
        f"doubt, and planted replicas were {'seen' if planted.replicas_seen else 'not seen'}."
    )
