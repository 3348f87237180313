import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from r_compat import RMissingError, read_rds
from r_compat.__main__ import app
from r_compat.check import comparisons, runner, sides
from simstudy.cli.run import run
from simstudy.models import CART


@pytest.fixture
def check(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*args):
        with pytest.raises(SystemExit) as ending:
            run(app, "r_compat", ["check", "--seed", "1", *map(str, args)])
        return ending.value.code, *capsys.readouterr()

    return command


def rows(output):
    return {row["check"]: row for row in json.loads(output)["checks"]}


def test_fresh_cases_match(check, rpart, proc, tmp_path):
    parts = ["--only=generator", "--only=trees", "--only=measures", "--only=replications"]
    status, output, _ = check(*parts, "--cases", 10, "--format", "json")
    found = rows(output)
    assert found.pop("null study: SMOTE")["verdict"] in ("match", "not checked")
    assert [(row["matched"], row["verdict"]) for row in found.values()] == [(10, "match")] * 5 + [
        (1, "match")
    ] * 2
    assert json.loads(output)["versions"]["rpart"][0].isdigit()
    assert status == 0 and not list(tmp_path.iterdir())


def test_smote_matches_unless_the_blas_is_named(check, dmwr):
    row = rows(check("--only=smote", "--cases", 40, "--format=json")[1])["SMOTE"]
    assert row["matched"] + sum("BLAS" in mismatch["cause"] for mismatch in row["mismatches"]) == 40


def test_the_blas_is_blamed_only_if_a_plain_sum_gives_our_rows(dmwr):
    comparison = next(row for row in comparisons.comparisons() if row.part == "smote")
    X = pd.DataFrame(np.random.default_rng(1).integers(4, size=(90, 10)) * 1.0).add_prefix("x")
    case = comparison.draw(np.random.default_rng(1)) | {
        "X": X,
        "y": np.repeat([1, 0], [30, 60]),
        "target_position": 10,
    }
    ours = comparison.ours(**case)
    assert "BLAS" in comparison.known_cause(case, ours)
    assert "BLAS" not in comparison.known_cause(case, ours | {"X": ours["X"] + 1})


def test_a_users_file_is_checked(check, rpart, proc):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"dose (mg)": rng.normal(size=60).round(1), "y": rng.choice(["N", "S", "E"], 60)})
    table.mask(rng.random(table.shape) < 0.1).assign(ill=np.repeat(["yes", "no"], [18, 42])).to_csv(
        "a.csv", index=False
    )
    status, output, _ = check("a.csv", "--target", "ill", "--cases", 3, "--format=json")
    assert status == 0
    assert [rows(output)[name]["matched"] for name in ("trees", "measures", "cv_bias with each tree")] == [
        3,
        3,
        1,
    ]


def test_a_broken_tie_rule_fails_and_the_case_is_saved(check, rpart, monkeypatch, tmp_path):
    class LastColumnWins(CART):
        def fit(self, X, y):
            return super().fit(X.iloc[:, ::-1], y)

        def _ask(self, X):
            return super()._ask(X.iloc[:, ::-1])

    monkeypatch.setattr(sides, "CART", LastColumnWins)
    status, output, _ = check("--only=trees", "--cases", 5)
    assert status == 1
    assert "MISMATCH" in output and "here and" in output
    file = sorted((tmp_path / "r-mismatches").iterdir())[0]
    assert file.name in output
    saved = read_rds(file)
    assert np.array_equal(comparisons.in_r("tree", saved["case"])["improve"], saved["R"]["improve"])


def outcome_of(tmp_path, **changes):
    return runner.compare(replace(comparisons.comparisons()[0], **changes), 2, 1, tmp_path, lambda: None)


def test_the_last_bit_counts(r, tmp_path):
    def generator(**case):
        values = sides.generator(**case)
        return values | {"drawn": np.nextafter(values["drawn"], np.inf)}

    assert outcome_of(tmp_path).matched == 2
    assert outcome_of(tmp_path, ours=generator).mismatched == 2


def test_a_failure_on_one_side_is_a_mismatch_and_on_both_is_not_checked(r, tmp_path):
    def generator(**case):
        raise ValueError("broken")

    assert outcome_of(tmp_path, ours=generator).mismatches[0].difference == "only simstudy failed (broken)"
    assert outcome_of(tmp_path, draw=lambda rng: {"unknown": 1}).verdict == "not checked"


def test_a_missing_package_is_not_checked(r, tmp_path):
    outcome = outcome_of(tmp_path, packages=("absentpkg",))
    assert (outcome.verdict, outcome.matched, outcome.not_checked) == ("not checked", 0, 2)
    assert "install.packages" in outcome.reason


def test_without_r_nothing_passes(check, monkeypatch):
    def missing(*args):
        raise RMissingError("R was not found.")

    monkeypatch.setattr("r_compat.bridge.function.defined", missing)
    status, output, errors = check()
    assert status == 2
    assert output.count("not checked\n") == 9
    assert "R was not found" in errors


def test_a_file_needs_its_target(check):
    status, _, errors = check("a.csv")
    assert status == 2 and "--target" in errors
