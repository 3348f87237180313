"""Tables, reports, and each plot drawn and saved as SVG. They have no peer; most of the time is matplotlib's."""

import io
from functools import partial

from harness import QUICK, Case, about, drawn_table, estimates

import simstudy
from simstudy import audit, report, stats
from simstudy.data import NullGaussian
from simstudy.samplers import SMOTE


def trial(rng, n):
    x = rng.normal(size=n)
    return [
        {"method": method, "estimate": x[::step].mean(), "se": (step / n) ** 0.5}
        for method, step in (("all", 1), ("half", 2))
    ]


def cases(rng, size):
    table = estimates(rng, 4, about(rng, (200, 1000, 100_000)[size]))
    summary, rows = stats.performance(table, 1), f"{len(table):,} rows"
    yield Case("paper_table", "function", f"{len(summary)} figures", partial(report.paper_table, summary))
    for writer in (report.to_csv, report.to_latex, report.to_markdown):
        yield Case(writer.__name__, "function", f"{len(summary)} rows", partial(writer, summary))
    yield plotting(report.plot_lollipop, "4 scenarios", summary)
    if size == QUICK:
        return

    reps = about(rng, 100)
    bias = simstudy.cv_bias([NullGaussian(n) for n in (100, 200)], cv=2, reps=reps, seed=1)
    name, X, y = drawn_table(rng, 1000, 10)
    found = audit.audit_table(*SMOTE(random_state=1).fit_resample(X, y))
    study = f"2 conditions, {reps} replications"
    yield plotting(report.plot_nested_loop, "4 scenarios", summary)
    yield plotting(report.plot_zip, rows, table, 1)
    yield plotting(report.plot_violins, rows, table)
    yield plotting(
        report.plot_critical_difference, "4 methods", stats.friedman(table, block=["n", "sd", "rep"])
    )
    yield plotting(
        report.plot_correlations, "4 columns", stats.spearman(table, ["n", "sd", "estimate", "se"])
    )
    yield plotting(report.plot_orders, study, bias)
    yield plotting(report.plot_trend, study, bias)
    yield plotting(report.plot_leak, "100 rows")
    yield plotting(report.plot_placement, name, X[:, :2], y)
    yield plotting(report.plot_derived, f"{name}, after SMOTE", found)
    yield plotting(
        report.plot_null_check, "the defaults", audit.null_check(lambda X, y: y[::2].mean() * 5, X, y, seed=1)
    )

    # The report of cv_bias is timed as a command.
    results = simstudy.simulate(trial, simstudy.grid(n=[10, 100]), reps=10 * reps, seed=1)
    ours = partial(report.write_report, results, "a.html", true=0)
    yield Case("write_report", "function", f"simulate, {len(results.table):,} rows", ours)
    yield Case(
        "build_audit_report",
        "function",
        f"{name}, after SMOTE",
        lambda: report.build_audit_report(found).write("a.html"),
    )


def plotting(plot, name, *arguments):
    return Case(plot.__name__, "function", name, lambda: plot(*arguments).savefig(io.BytesIO(), format="svg"))
