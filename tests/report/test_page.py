import base64
import html
import os
import re
import warnings

import numpy as np
import pandas as pd
import pytest

import simstudy
from simstudy.core.errors import InputError
from simstudy.report import build_report, write_report
from simstudy.report.findings import on_estimates
from simstudy.report.page import Picture, Report, Section, Table


def text_of(report):
    return html.unescape(re.sub(r"<[^>]*>", " ", report.html().partition("<body>")[2]))


def pictures(report):
    return [
        part.caption for section in report.sections for part in section.parts if isinstance(part, Picture)
    ]


def quietly(trial, design, **options):
    with warnings.catch_warnings(action="ignore", category=simstudy.StudyWarning):
        return simstudy.simulate(trial, design, seed=1, **options)


def test_a_cross_validation_report_tells_all_in_order(bias_results):
    report = build_report(bias_results)
    text = text_of(report)
    expected = [
        bias_results.finding(),
        "Something failed in 20 of 20",
        "Figure 3.",
        bias_results.caveats()[0],
        "Table 1.",
        "no rows today",
        "k was lowered",
        "Aims:",
        "The seed was 1",
        f"numpy {np.__version__}",
    ]
    positions = [text.index(words) for words in expected]
    assert positions == sorted(positions)
    gap = bias_results.summary().query("sampler == 'over' and measure == 'auc' and quantity == 'gap'").iloc[0]
    assert f"{gap['mean']:.3f} ({gap['mcse']:.3f})" in text
    assert "left out" not in text


def test_a_report_on_estimates_finds_the_largest_bias(location_results):
    report = build_report(location_results, true=0, title="Location")
    means = location_results.table.groupby(["n", "method"])["estimate"].mean()
    n, method = means.abs().idxmax()
    assert report.finding.startswith(f"The largest bias is {means[n, method]:.3f}")
    assert "stands out" not in report.finding
    assert f"n = {n}, method = {method}" in report.finding.partition("coverage")[0]
    assert (report.title, len(pictures(report))) == ("Location", 5)
    table = next(part for part in report.sections[1].parts if isinstance(part, Table))
    assert table.frame["failures"].tolist() == [len(location_results.failures)] * 2 + [0] * 2


def test_the_largest_of_many_chance_biases_is_not_called_real():
    results = quietly(lambda rng, n: {"estimate": rng.normal()}, simstudy.grid(n=range(40)), reps=50)
    measures = simstudy.stats.performance(results.table, 0)
    assert measures.query("stat == 'bias' and (lower > 0 or upper < 0)").size
    assert on_estimates(measures, 0.95).endswith("No bias stands out from the Monte Carlo error.")


@pytest.mark.parametrize(
    "trial",
    [
        lambda rng, n: {"reject": rng.random() < 0.5},
        lambda rng, n: [{"estimate": rng.random(), "se": 1.0}] * 2,
        lambda rng, n: [
            {"term": t, "method": "m", "estimate": 1 / (n - 1), "se": 0.0, "true": 1} for t in "ab"
        ],
        lambda rng, n: [{"k": k, "estimate": rng.random(), "se": 1.0, "true": 0.5} for k in (1, 2)],
    ],
)
def test_any_shape_of_trial_gets_figures(trial):
    report = build_report(quietly(trial, simstudy.grid(n=[1, 2]), reps=4))
    assert pictures(report)
    assert all(isinstance(part, Picture) for part in report.sections[0].parts)
    assert "nan" not in report.finding


def test_a_study_without_any_value_still_shows_why():
    text = text_of(build_report(quietly(lambda rng, n: 1 / 0, simstudy.grid(n=[1]), reps=3)))
    assert "No replication has given a value" in text
    assert "ZeroDivisionError" in text


def test_an_unfinished_study_says_so(tmp_path):
    def trial(rng, n):
        if n == 2:
            raise KeyboardInterrupt
        return {"x": rng.random()}

    with pytest.raises(KeyboardInterrupt):
        quietly(trial, simstudy.grid(n=[1, 2]), reps=5, store=tmp_path / "store")
    assert "unfinished" in build_report(simstudy.load(tmp_path / "store")).alerts[0]


def test_a_long_table_is_cut_on_the_page_and_whole_in_its_csv():
    frame = pd.DataFrame({"=x": -np.arange(1000)})
    page = Report("t", "", "", sections=[Section("Extra", [Table(frame, "Long")])]).html()
    assert "The first 400 of 1000 rows" in page
    lines = base64.b64decode(re.search(r'\.csv" href="[^,]*,([^"]*)', page)[1]).decode().split()
    assert (lines[0], lines[-1]) == ("'=x", "-999")


def test_a_failed_write_leaves_the_old_page(tmp_path, monkeypatch):
    path = Report("old", "", "").write(tmp_path / "page.html")

    def full(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        Report("new", "", "").write(path)
    assert "<h1>old</h1>" in path.read_text()
    assert list(tmp_path.iterdir()) == [path]


def test_bad_input_names_its_cause(tmp_path, location_results, bias_results):
    data = tmp_path / "data.csv"
    data.write_text("precious")
    with pytest.raises(InputError, match=r"must end in \.html"):
        write_report(location_results, data)
    assert data.read_text() == "precious"
    with pytest.raises(InputError, match="not a DataFrame"):
        build_report(location_results.table)
    with pytest.raises(InputError, match="true does not apply"):
        build_report(bias_results, true=0)
