import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from simstudy import stats
from simstudy.cli import main
from simstudy.data import write_rds

RSIMSUM = json.loads((Path(__file__).parents[1] / "reference" / "rsimsum.json").read_text())
ROWS = pd.DataFrame(RSIMSUM["rows"])


@pytest.fixture
def run(capsys):
    def command(*args, status=0):
        with pytest.raises(SystemExit) as ending:
            main([str(arg) for arg in args])
        output = capsys.readouterr()
        assert (ending.value.code or 0) == status, output.err
        return output

    return command


def parsed(output):
    return pd.read_csv(io.StringIO(output.out))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("r.csv", lambda path: ROWS.set_axis(ROWS.index + 1).to_csv(path, na_rep="NA")),
        (
            "excel.csv",
            lambda path: ROWS.rename(columns=str.title).to_csv(path, sep=";", decimal=",", index=False),
        ),
        ("r.rds", lambda path: write_rds(path, ROWS)),
    ],
)
def test_a_file_from_r_gives_rsimsums_figures(run, tmp_path, name, save):
    save(tmp_path / name)
    found = parsed(run("summarize", tmp_path / name, "--true", "0.5", "--ref", "A", "--format", "csv"))
    assert found["est"].tolist() == pytest.approx([row["est"] for row in RSIMSUM["expected"]], abs=1e-9)


def test_columns_can_have_any_names(run, tmp_path):
    table = ROWS.rename(columns={"rep": "dataset", "method": "model", "estimate": "b", "se": "[red]s"})
    pd.concat([table.assign(n=10), table.assign(n=20)]).to_csv(path := tmp_path / "t.csv", index=False)
    names = ["--rep", "dataset", "--method", "model", "--estimate", "b", "--se", "[red]s", "--true", "0.5"]
    shown = run("summarize", path, *names, "-o", tmp_path / "t.md").out
    assert shown.count("-0.020 (0.015)") == 2
    assert "n = 20" in shown
    assert "-0.020 (0.015)" in (tmp_path / "t.md").read_text()


def test_a_file_without_estimates_gives_means(run, tmp_path):
    (path := tmp_path / "t.csv").write_text("n,rep,power\n5,1,0\n5,2,1\n9,1,1\n9,2,NA\n")
    found = parsed(run("summarize", path, "--format", "csv"))
    assert found[["n", "mean", "reps", "failures"]].to_numpy().tolist() == [[5, 0.5, 2, 0], [9, 1, 1, 1]]


def test_a_store_gives_its_summary_or_its_performance(run, location_store, location_results):
    plain = run("summarize", location_store, "--format", "csv")
    assert parsed(plain)["mean"].tolist() == pytest.approx(location_results.summary()["mean"].tolist())
    assert "did not converge" in plain.err
    judged = parsed(run("summarize", location_store, "--true", "0", "--format", "csv"))
    expected = stats.performance(location_results.table, 0, failures=location_results.failures)
    pd.testing.assert_frame_equal(judged, expected, check_dtype=False, check_categorical=False)


def test_a_cross_validation_store_gives_its_finding(run, bias_store, bias_results):
    assert bias_results.finding() in run("summarize", bias_store).out


def test_the_report_goes_beside_the_store_but_never_over_another_page(run, location_store, tmp_path):
    store, page = shutil.copytree(location_store, tmp_path / "study.v2"), tmp_path / "study.v2.html"
    page.write_text("mine")
    assert "not a simstudy report" in run("report", store, status=2).err
    page.write_text('<meta name="generator" content="simstudy">')
    assert run("report", store).out.strip() == str(page)
    assert "The mean of estimate ranges from" in page.read_text()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["summarize", "absent.csv"], "absent.csv"),
        (["summarize", "t.csv", "--true", "half"], "--true takes a number or one of rep, method"),
        (["summarize", "t.csv", "--estimate", "b"], "no column 'b'"),
        (["summarize", "t.csv", "-o", "t.csv"], "would overwrite"),
        (["summarize", "."], "store"),
        (["report", "t.csv"], "store"),
    ],
)
def test_bad_input_exits_with_2(run, tmp_path, monkeypatch, args, message):
    monkeypatch.chdir(tmp_path)
    ROWS.to_csv("t.csv", index=False)
    assert message in run(*args, status=2).err
