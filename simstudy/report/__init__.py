"""Plots, tables for a paper, and the HTML report. They only read results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simstudy.report.tables import paper_table, to_csv, to_latex, to_markdown, write_table

if TYPE_CHECKING:
    from simstudy.report.audit_report import build_audit_report
    from simstudy.report.build import build_report, write_report
    from simstudy.report.placement import plot_placement
    from simstudy.report.plots.audit import plot_derived, plot_null_check
    from simstudy.report.plots.bias import plot_orders, plot_trend
    from simstudy.report.plots.leak import plot_leak
    from simstudy.report.plots.measures import plot_lollipop, plot_nested_loop
    from simstudy.report.plots.ranks import plot_correlations, plot_critical_difference
    from simstudy.report.plots.replications import plot_violins, plot_zip

__all__ = [
    "build_audit_report",
    "build_report",
    "paper_table",
    "plot_correlations",
    "plot_critical_difference",
    "plot_derived",
    "plot_leak",
    "plot_lollipop",
    "plot_nested_loop",
    "plot_null_check",
    "plot_orders",
    "plot_placement",
    "plot_trend",
    "plot_violins",
    "plot_zip",
    "to_csv",
    "to_latex",
    "to_markdown",
    "write_report",
    "write_table",
]

# These load on first use, so that exporting a table does not wait for matplotlib.
_HOMES = {
    "build_audit_report": "audit_report",
    "build_report": "build",
    "plot_correlations": "plots.ranks",
    "plot_critical_difference": "plots.ranks",
    "plot_derived": "plots.audit",
    "plot_leak": "plots.leak",
    "plot_lollipop": "plots.measures",
    "plot_nested_loop": "plots.measures",
    "plot_null_check": "plots.audit",
    "plot_orders": "plots.bias",
    "plot_placement": "placement",
    "plot_trend": "plots.bias",
    "plot_violins": "plots.replications",
    "plot_zip": "plots.replications",
    "write_report": "build",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"simstudy.report.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'simstudy.report' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
