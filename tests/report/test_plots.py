import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from simstudy import report, stats, theory
from simstudy.core.errors import InputError


def points(axes, marker):
    return [line for line in axes.lines if line.get_marker() == marker]


def ticks(axes):
    return [text.get_text() for text in axes.get_yticklabels()]


def crossed():
    index = pd.MultiIndex.from_product([[10, 20], ["lo", "hi"], ["a", "b"]], names=["n", "noise", "method"])
    return index.to_frame(index=False).assign(stat="bias", est=np.arange(8.0), mcse=0.1)


def test_orders_show_each_mean_on_its_samplers_line(bias_results):
    (axes,) = report.plot_orders(bias_results).axes
    auc = bias_results.summary().query("measure == 'auc'").set_index(["quantity", "sampler"])
    assert ticks(axes) == ["none", "over", "smote100"]
    for quantity, marker in (("correct", "o"), ("incorrect", "D"), ("truth", "|")):
        drawn = np.asarray(points(axes, marker)[0].get_xdata(), float)
        np.testing.assert_allclose(drawn, auc.loc[quantity, "mean"].reindex(ticks(axes)))
    low, high = axes.containers[-1].lines[2][0].get_segments()[1][:, 0]
    assert high - low == pytest.approx(2 * 1.96 * auc.loc[("incorrect", "over"), "mcse"], rel=1e-4)


def test_trends_and_data_sets(bias_results):
    one = bias_results.summary().query("sampler == 'over'")
    many = pd.concat(one.assign(source=f"s{n}", n=n, mean=one["mean"] + n / 1e4) for n in (1000, 10, 100))
    (axes,) = report.plot_orders(many, rows="source").axes
    assert ticks(axes) == ["s1000", "s100", "s10"]
    (axes,) = report.plot_trend(many.assign(source="one")).axes
    assert axes.get_xscale() == "log"
    assert points(axes, "D")[0].get_xdata().tolist() == [10, 100, 1000]
    np.testing.assert_allclose(np.diff(points(axes, "D")[0].get_ydata()), [0.009, 0.09])


def test_the_leak_curve_has_both_formulas_and_what_was_observed(bias_results):
    exact, equation, observed = report.plot_leak(100, 2, observed=bias_results).axes[0].lines
    assert np.interp(0.4, *exact.get_data()) == pytest.approx(theory.replica_leak(100, 40, 2))
    assert np.interp(0.4, *equation.get_data()) == pytest.approx(theory.replica_leak_eq1(100, 40, 2))
    assert observed.get_xydata().tolist() == [[0.1, pytest.approx(0.99, abs=0.03)]]


def test_nested_loop_runs_the_first_factor_fastest_and_leaves_gaps():
    first, _, target = report.plot_nested_loop(crossed().drop(index=2)).axes[0].lines
    np.testing.assert_array_equal(first.get_ydata()[::2], [0, 4, np.nan, 6])
    assert list(target.get_ydata()) == [0, 0]
    swapped = report.plot_nested_loop(crossed(), factors=["noise", "n"]).axes[0].lines[0]
    assert swapped.get_ydata()[::2].tolist() == [0, 2, 4, 6]


def test_lollipop_aims_at_the_summarys_own_level(location_results):
    summary = stats.performance(location_results.table, 0, level=0.8)
    row = summary.query("stat == 'cover' and n == 40 and method == 'mean'").iloc[0]
    axes = report.plot_lollipop(summary, "cover").axes[1]
    assert axes.get_title("left") == "n = 40"
    assert list(axes.lines[1].get_xdata()) == [0.8, row["est"]]
    ends = [points(axes, bracket)[0].get_xdata()[0] for bracket in ("$($", "$)$")]
    assert ends == pytest.approx([row["lower"], row["upper"]])


def test_zip_stacks_the_misses_on_top_and_zooms(location_results):
    table = location_results.table.query("n == 40 and method == 'median'")
    (axes,) = report.plot_zip(table, 0).axes
    bars = [path.vertices[:, 0] for path in axes.collections[0].get_paths()]
    misses = [bar.min() > 0 or bar.max() < 0 for bar in bars]
    assert misses == sorted(misses)
    assert 0 < sum(misses) == (table["estimate"].abs() > 1.959964 * table["se"]).sum()
    (zoomed,) = report.plot_zip(table, 0, top=0.25).axes
    assert (len(zoomed.collections[0].get_paths()), zoomed.get_ylim()) == (15, (75, 100))


def test_violins_mark_the_means_even_of_constants(location_results):
    table = location_results.table.query("n == 10").copy()
    table.loc[table["method"] == "median", "estimate"] = 2.0
    (axes,) = report.plot_violins(table, reference="se").axes
    drawn = [line.get_ydata()[0] for line in points(axes, "o")]
    assert drawn == pytest.approx(table.groupby("method")["estimate"].mean().tolist())


def test_critical_difference_joins_only_what_the_test_cannot_separate():
    ranks = pd.DataFrame({"method": list("abcde"), "mean_rank": [1.2, 1.8, 2.1, 2.7, 4.9], "mcse": 0.1})
    ranking = stats.Ranking(9.0, 4, 0.01, 30, 0, 0.05, 1.0, ranks, pd.DataFrame())
    (axes,) = report.plot_critical_difference(ranking).axes
    bars = [line.get_xdata().tolist() for line in axes.lines if line.get_linewidth() > 3]
    assert bars == [[1.2, 2.1], [1.8, 2.7]]


def test_any_name_is_drawn_as_text_in_any_format():
    matrix = pd.DataFrame([[-0.5, np.nan]], index=[r"$\broken{$"], columns=["_a", "<b>"])
    figure = report.plot_correlations(matrix)
    assert isinstance(figure, Figure)
    assert figure._repr_png_()[0].startswith(b"\x89PNG")
    figure.savefig(pdf := io.BytesIO(), format="pdf")
    assert b"/Type3" not in pdf.getvalue()


def test_plotting_leaves_pyplot_and_the_settings_alone():
    # Reading rcParams in the ordinary way would itself import pyplot, to find the backend.
    code = """
import io, sys, matplotlib
from simstudy import report
before = list(dict.items(matplotlib.rcParams))
report.plot_leak().savefig(io.BytesIO(), dpi=20)
assert "matplotlib.pyplot" not in sys.modules
assert before == list(dict.items(matplotlib.rcParams))
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: report.plot_lollipop(crossed(), "cover"), "no value of 'cover'. It has: bias"),
        (lambda: report.plot_lollipop(crossed().drop(columns="mcse")), "Expected results"),
        (lambda: report.plot_lollipop(pd.concat(crossed().assign(run=i) for i in range(20))), "80 panels"),
        (lambda: report.plot_nested_loop(crossed(), factors=["n"]), "n and noise"),
        (lambda: report.plot_orders(crossed()), "needs the results of cv_bias"),
        (lambda: report.plot_zip(pd.DataFrame({"rep": [1], "estimate": [0.1]}), 0), "standard errors"),
    ],
)
def test_bad_input_names_its_cause(draw, message):
    with pytest.raises(InputError, match=message):
        draw()
