import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats as scipy_stats

from simstudy.core.errors import InputError
from simstudy.stats import STATS, means, performance, scenario_columns

RSIMSUM = json.loads((Path(__file__).parents[1] / "reference" / "rsimsum.json").read_text())


def recorded():
    return pd.DataFrame(RSIMSUM["rows"])


def study(reps=40, seed=0):
    rng = np.random.default_rng(seed)
    index = [[10, 100], ["low", "high"], range(1, reps + 1), ["a", "b"]]
    table = pd.MultiIndex.from_product(index, names=["n", "noise", "rep", "method"]).to_frame(index=False)
    return table.assign(estimate=rng.normal(1, 1, len(table)), se=rng.uniform(0.5, 1.5, len(table)))


def cell(summary, stat, method="a"):
    return summary[(summary["stat"] == stat) & (summary["method"] == method)].iloc[0]


def test_every_value_matches_rsimsum():
    ours = performance(recorded(), true=RSIMSUM["true"], ref=RSIMSUM["ref"])
    assert len(ours) == len(RSIMSUM["expected"]) == 45
    for row in RSIMSUM["expected"]:
        found = cell(ours, row["stat"], row["method"])
        rounding = (row["stat"], row["method"]) == ("relprec", RSIMSUM["ref"])
        mcse = np.nan if row["mcse"] is None else row["mcse"]
        assert found["est"] == pytest.approx(row["est"], abs=1e-9, rel=0)
        assert found["mcse"] == pytest.approx(mcse, abs=1e-6 if rounding else 1e-9, rel=0, nan_ok=True)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 2**31))
def test_pairing_ignores_row_order_and_whether_failed_rows_are_kept(seed):
    table = recorded()
    assert table.isna().any().any()
    shuffled = table.dropna().sample(frac=1, random_state=seed)
    pd.testing.assert_frame_equal(performance(shuffled, 0.5), performance(table, 0.5), check_exact=True)


def test_scenarios_of_unequal_size_equal_separate_calls():
    table = study().query("n == 10 or rep <= 25")
    together = performance(table, 1, by=["n", "noise"], ref="b")
    assert list(together.columns[:6]) == ["n", "noise", "method", "stat", "est", "mcse"]
    for (n, noise), rows in table.groupby(["n", "noise"]):
        part = together[(together["n"] == n) & (together["noise"] == noise)].reset_index(drop=True)
        pd.testing.assert_frame_equal(part, performance(rows, 1, by=["n", "noise"], ref="b"))


def test_scenarios_are_found_wherever_their_columns_stand():
    table = study()
    assert scenario_columns(table) == ["n", "noise"]
    table = table.assign(row=range(len(table)), converged=table["estimate"] > 0)
    moved = table[["row", "rep", "converged", "n", "method", "estimate", "noise", "se"]]
    pd.testing.assert_frame_equal(performance(moved, 1), performance(table, 1, by=["n", "noise"]))


def test_scenarios_are_found_when_replications_are_numbered_throughout():
    table = study().assign(rep=lambda t: np.arange(len(t)) // 2)
    assert scenario_columns(table) == ["n", "noise"]


def test_scenarios_are_never_pooled_by_accident():
    with pytest.raises(InputError, match="Add noise to by"):
        performance(study(), 1, by="n")
    with pytest.raises(InputError, match="scenario columns with by"):
        performance(study().drop(columns="rep"), 1)


def test_without_a_replication_column_only_the_paired_error_is_missing():
    table = study()
    ours, paired = performance(table.drop(columns="rep"), 1, by=["n", "noise"]), performance(table, 1)
    np.testing.assert_allclose(ours["est"], paired["est"])
    assert ours.query("stat == 'relprec'")["mcse"].isna().all()


def test_failures_are_counted_however_they_appear():
    table = study().query("noise == 'low'").astype({"noise": "category"})
    table.loc[(table["rep"] == 1) & (table["method"] == "a"), "estimate"] = np.inf
    table.loc[(table["rep"] == 2) & (table["method"] == "a"), "se"] = np.nan
    table = table.query("rep != 3 and not (rep == 4 and method == 'a')")
    failures = pd.DataFrame(
        {"n": [10, 100, 10, 10], "noise": ["low", "low", "wild", "wild"], "rep": [3, 3, 1, 2]}
    )
    counts = performance(table, 1, failures=failures).query("stat == 'bias' and n == 10")
    assert counts[["noise", "method", "reps", "failures"]].to_numpy().tolist() == [
        ["low", "a", 36, 4],
        ["low", "b", 39, 1],
        ["wild", "a", 0, 2],
        ["wild", "b", 0, 2],
    ]


def test_a_skipped_number_is_a_failure_unless_the_numbers_mean_something_else():
    table = study().query("not (n == 10 and rep in [1, 7])")
    assert performance(table).groupby("n")["failures"].max().tolist() == [2, 0]
    for numbers in (table["rep"] * 7919, np.arange(len(table)) // 2):
        assert performance(table.assign(rep=numbers))["failures"].max() == 0
    unfinished = performance(table, failures=pd.DataFrame())
    assert unfinished["failures"].max() == 0


def test_a_failed_replication_counts_for_each_of_the_trials_own_labels():
    failures = pd.DataFrame({"n": [10], "rep": [41]})
    counts = performance(study(), failures=failures).groupby(["n", "noise"])["failures"].max()
    assert counts.tolist() == [1, 1, 0, 0]


def test_means_cover_every_numeric_output():
    table = study().assign(positive=lambda t: t["estimate"] > 0, remark="text")
    found = means(table).set_index(["n", "noise", "method", "output"])
    groups = table.groupby(["n", "noise", "method"])[["estimate", "se", "positive"]]
    np.testing.assert_allclose(found["mean"], groups.mean().to_numpy().ravel())
    np.testing.assert_allclose(found["mcse"], groups.sem().to_numpy(float).ravel())


def test_what_is_undefined_is_missing():
    table = study().query("n == 10 and noise == 'low'").copy()
    table.loc[table["method"] == "b", "estimate"] = np.nan
    summary = performance(table, 0)
    assert np.isnan(cell(summary, "rbias")["est"])
    failed = summary.query("method == 'b'").set_index("stat")
    assert failed.loc["nsim", "est"] == 0
    assert failed.drop("nsim")[["est", "mcse"]].isna().all().all()


def test_measures_are_left_out_with_their_inputs():
    table = study()
    assert set(STATS) - set(performance(table)["stat"]) == {"bias", "rbias", "mse", "cover"}
    bare = performance(table.query("method == 'a'").drop(columns=["se", "method"]), 1)
    assert set(bare["stat"]) == {"nsim", "thetamean", "thetamedian", "bias", "rbias", "empse", "mse"}


def test_a_method_without_standard_errors_keeps_its_estimates():
    table = study().query("n == 10 and noise == 'low'").copy()
    table.loc[table["method"] == "b", "se"] = np.nan
    summary = performance(table, 1)
    assert cell(summary, "bias", "b")["est"] == pytest.approx(
        table.query("method == 'b'")["estimate"].mean() - 1
    )
    assert np.isnan(cell(summary, "cover", "b")["est"])


def test_t_intervals_and_given_limits():
    table = study(400).query("n == 10 and noise == 'low' and method == 'a'")
    table = table.assign(df=2 + table["rep"] % 3)
    margin = table["se"] * scipy_stats.t.ppf(0.9, table["df"])
    table = table.assign(low=table["estimate"] - margin, high=table["estimate"] + margin)
    covered = ((table["estimate"] - 1).abs() <= margin).mean()
    by_df = performance(table, 1, df="df", level=0.8)
    assert cell(by_df, "cover")["est"] == covered != cell(performance(table, 1, level=0.8), "cover")["est"]
    assert cell(performance(table, 1, ci=("low", "high")), "cover")["est"] == covered
    assert cell(by_df, "power")["est"] == (table["estimate"].abs() >= table["se"] * 1.2815515655).mean()
    powered = performance(table, 1, power_df="df", level=0.8)
    assert cell(powered, "power")["est"] == (table["estimate"].abs() >= margin).mean()


def test_monte_carlo_errors_match_the_spread_over_repeated_studies():
    rng = np.random.default_rng(1)
    studies, reps = 600, 300
    true = rng.uniform(4, 8, (studies, reps, 1))
    noise = rng.normal(size=(studies, reps, 1)) + rng.normal(size=(studies, reps, 2)) * [0.5, 1]
    table = pd.MultiIndex.from_product(
        [range(studies), range(reps), ["a", "b"]], names=["study", "rep", "method"]
    ).to_frame(index=False)
    table = table.assign(estimate=(5 + noise).ravel(), se=rng.uniform(1, 1.6, noise.size))
    varying = table.assign(estimate=(true + noise).ravel(), true=np.repeat(true, 2))
    summaries = [performance(table, 5), performance(varying).query("stat in ['bias', 'mse', 'cover']")]
    for summary in summaries:
        for stat, rows in summary.query("method == 'b'").dropna().groupby("stat"):
            assert rows["mcse"].mean() / rows["est"].std() == pytest.approx(
                1, abs=4 / np.sqrt(2 * studies)
            ), stat


def test_a_large_offset_costs_no_precision_and_a_constant_has_no_spread():
    table = study().query("n == 10 and noise == 'low'")
    far = performance(table.assign(estimate=table["estimate"] + 1e9))
    assert cell(far, "empse")["est"] == pytest.approx(cell(performance(table), "empse")["est"], rel=1e-6)
    assert cell(performance(table.assign(estimate=0.1)), "empse")["est"] == 0


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"estimate": "b"}, "no column 'b'. Set estimate to one of: n, noise"),
        ({}, {"se": "stderr"}, "no column 'stderr'"),
        ({}, {"ref": "c"}, "Set ref to one of: a, b"),
        ({}, {"level": 95}, "between 0 and 1"),
        ({}, {"true": np.nan}, "one finite number"),
        ({}, {"df": 3, "ci": ("se", "estimate")}, "either df or ci"),
        ({}, {"df": 0}, "positive degrees"),
        ({"estimate": "x"}, {}, "must hold numbers"),
        ({"se": -1.0}, {}, "negative values"),
        ({"rep": np.nan}, {"by": "n"}, "cannot be paired"),
        ({"stat": 1}, {"by": ["n", "noise", "stat"]}, "its own column 'stat'"),
    ],
)
def test_bad_input_names_its_cause(change, options, message):
    with pytest.raises(InputError, match=message):
        performance(study().assign(**change), **options)
