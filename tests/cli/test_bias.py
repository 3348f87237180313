"""`simstudy bias` as a user runs it."""

import io
import json

import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from simstudy import cv_bias
from simstudy.cli import main
from simstudy.data import NullGaussian

QUICK = ["--reps", "4", "--seed", "1", "--workers", "1"]


@pytest.fixture
def bias(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["bias", *map(str, arguments)])
        return stopped.value.code or 0, *capsys.readouterr()

    return run


@pytest.fixture(scope="module")
def cancer():
    data = load_breast_cancer(as_frame=True)
    return data.data.assign(Diagnosis=data.target_names[data.target])


@pytest.mark.filterwarnings("ignore:SMOTE's k was lowered")
def test_csv_is_the_summary_of_the_headline_case(bias):
    status, out, err = bias(*QUICK, "--format", "csv")
    expected = cv_bias(NullGaussian(100, 10, 0.1), cv=2, reps=4, seed=1).summary()
    assert status == 0
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(out)), expected, check_dtype=False, check_categorical=False
    )
    assert err.count("k was lowered") == 1


def test_the_table_ends_with_the_finding_and_shows_a_seed_that_repeats_it(bias):
    _, out, _ = bias("--reps", 30, "--samplers", "none,over")
    assert out.splitlines()[-1].startswith("Sampling before the split overstates AUC by 0.")
    seed = out.split("Seed ")[1].split(".")[0]
    assert bias("--reps", 30, "--samplers", "none,over", "--seed", seed)[1] == out


def test_json_is_strict(bias):
    rows = json.loads(bias("--reps", 1, "--format", "json", "--samplers", "over", "--measures", "auc")[1])
    assert [row["mcse"] for row in rows] == [None] * 6


SAVED = {
    "semicolons": lambda frame: frame.to_csv(index=False, sep=";", decimal=","),
    "bom and crlf": lambda frame: "\ufeff" + frame.to_csv(index=False, lineterminator="\r\n"),
    "title": lambda frame: "Biopsies, 1995\n\n" + frame.to_csv(index=False),
    "blank rows": lambda frame: frame.to_csv(index=False).replace("\n", "\n\n", 5) + ",,,\n",
    "capitals": lambda frame: frame.to_csv(index=False).upper(),
    "row numbers": lambda frame: frame.to_csv(),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_table_gives_the_same_numbers_however_it_was_saved(bias, cancer, tmp_path, saved):
    (tmp_path / "saved.csv").write_bytes(SAVED[saved](cancer).encode())
    status, out, err = bias(tmp_path / "saved.csv", "--target", "Diagnosis", *QUICK, "--format", "csv")
    expected = cv_bias((cancer.drop(columns="Diagnosis"), cancer["Diagnosis"]), reps=4, seed=1).summary()
    assert status == 0
    assert pd.read_csv(io.StringIO(out), dtype=str)["mean"].map(float).equals(expected["mean"])
    assert "is 'malignant'" in err.lower()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("FILE", "--target"),
        ("FILE --target Outcome", "Outcome"),
        ("FILE --target Diagnosis --n 50", "--n is for generated data"),
        ("FILE --target Diagnosis --positive unsure", "unsure"),
        ("nowhere.csv --target y", "nowhere.csv"),
        ("--target y", "needs a file"),
        ("--folds 11", "at most 10 folds"),
        ("--samplers smoot", "Did you mean"),
        ("--minority 10", "at most 0.5"),
        ("--n 1e12", "GB"),
        ("--reps 0", "reps"),
        ("--report FILE", "*.html"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(bias, cancer, tmp_path, arguments, message):
    cancer.to_csv(tmp_path / "a.csv", index=False)
    status, out, err = bias(*(tmp_path / "a.csv" if word == "FILE" else word for word in arguments.split()))
    assert (status, out) == (2, "")
    assert message in err
    assert "Traceback" not in err


def test_a_crash_does_not_exit_as_a_finding_does(bias, monkeypatch):
    monkeypatch.setattr("simstudy.crossval.study.BiasStudy.run_block", lambda *_: 1 / 0)
    status, _, err = bias(*QUICK)
    assert status == 70
    assert "ZeroDivisionError" in err
