import io
import json
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE

from simstudy.cli import main
from simstudy.data import read_rds, write_rds

REAL = 100


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(arguments):
        with pytest.raises(SystemExit) as ending:
            main(["audit", *arguments.split(), "--target", "y", "--workers", "1"])
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="module")
def balanced():
    """The real rows come first."""
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(REAL, 6)), columns=list("abcdef"))
    X, y = SMOTE(random_state=0).fit_resample(X, pd.Series(np.repeat(["ill", "well"], [20, 80]), name="y"))
    return X.round(6).assign(y=y)


def test_the_three_verdicts(run, balanced):
    for frame, status, verdict in (
        (balanced, 1, "Found. Of 80 rows in class 'ill', there are 60 between two others."),
        (balanced[:REAL], 0, "Not found."),
        (balanced[:REAL].round(1), 0, "Cannot tell."),
    ):
        frame.to_csv("t.csv", index=False)
        code, out, _ = run("t.csv")
        assert code == status and out.splitlines()[-1].startswith(verdict)
        assert "never see undersampling" in out


def test_json_and_csv_count_rows_from_one(run, balanced):
    balanced.to_csv("t.csv", index=False)
    content = json.loads(run("t.csv --format json")[1])
    assert (content["verdict"], content["first_row"], content["repair"]) == ("found", 1, None)
    assert [line["row"] for line in content["derived"]] == list(range(101, 161))
    assert pd.read_csv(io.StringIO(run("t.csv --format csv")[1])).to_dict("records") == content["derived"]


def test_a_fold_column_and_a_test_file_agree(run, balanced):
    train, test = balanced[::2], balanced[1::2]
    train.to_csv("train.csv", index=False)
    test[test.columns[::-1]].to_csv("test.csv", index=False, sep=";", decimal=",")
    pd.concat([train.assign(Part="train"), test.assign(Part="test")]).to_csv("both.csv", index=False)
    one, two = (
        json.loads(run(f"{how} --format json")[1])
        for how in ("both.csv --fold part", "train.csv --test test.csv")
    )
    assert one == two and one["split"]["counts"]["tested"] == 80 and one["split"]["counts"]["leaking"] > 20


def test_labels_and_groups_match_however_each_file_spells_them(run, balanced):
    train, test = balanced[:REAL:2], balanced[1:REAL:2]
    train.assign(g=[*(f"{i:03}" for i in range(49)), "7b"]).to_csv("train.csv", index=False)
    test.assign(g=range(50)).to_csv("test.csv", index=False)
    assert "49 of 50 test rows (group 49)" in run("train.csv --test test.csv --group g")[1]
    train.to_csv("train.csv", index=False)
    train[:2].assign(y="Ill").to_csv("test.csv", index=False)
    assert "2 of 2 test rows (replica 2)" in run("train.csv --test test.csv --positive ill")[1]
    train[:2].assign(y=1).to_csv("test.csv", index=False)
    code, _, err = run("train.csv --test test.csv --positive ill")
    assert code == 2 and "Give both the same" in err


@pytest.mark.parametrize("suffix", ["parquet", "rds"])
def test_repair_keeps_row_names(run, balanced, suffix):
    frame = balanced.rename(index="patient {}".format)[::-1]
    frame.to_parquet("t.parquet") if suffix == "parquet" else write_rds("t.rds", frame)
    assert run(f"t.{suffix} --repair out.{suffix} --seed 1")[0] == 1
    written = {"parquet": pd.read_parquet, "rds": read_rds}[suffix](f"out.{suffix}")
    assert written.index.tolist() == frame.index[-REAL:].tolist()


def test_groups_across_folds(run, balanced):
    rows = np.arange(REAL)
    balanced[:REAL].assign(patient=rows // 2, bad=rows % 2, good=rows // 2 % 5).to_csv("t.csv", index=False)
    code, out, _ = run("t.csv --group patient --fold bad --ignore good")
    assert code == 1 and "100 of 100 test rows (group 100)" in out
    assert run("t.csv --group patient --fold good --ignore bad")[0] == 0
    assert run("t.csv --group patient --fold patient")[0] == 0


def test_repair_keeps_the_users_cells(run, balanced, tmp_path):
    frame = balanced.assign(
        note=['said "no"; left', "NA", "007", "=1+1"] * 40, id=[f"{i:04}" for i in range(160)]
    )
    frame.to_csv("t.csv", index=False, sep=";", decimal=",", float_format="%.7f")
    given = (tmp_path / "t.csv").read_text()
    code, out, _ = run("t.csv --ignore note --repair out.csv --report r.html --seed 1")
    assert code == 1 and "the bias left is" in out
    assert (tmp_path / "out.csv").read_text().splitlines() == given.splitlines()[: REAL + 1]
    assert pd.read_csv("out-lineage.csv")["row"].tolist() == list(range(101, 161))
    assert "Null data, sampled and repaired" in (tmp_path / "r.html").read_text(encoding="utf-8")
    for taken in ("t.csv", "out.csv"):
        code, _, err = run(f"t.csv --repair {taken}")
        assert code == 2 and "never writes over" in err
    assert (tmp_path / "t.csv").read_text() == given


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "rds"])
def test_repair_keeps_the_format_and_the_types(run, balanced, suffix):
    frame = balanced.assign(note=["007", "=1+1"] * 80, visits=np.arange(160) % 3)
    if suffix == "xlsx":
        book = openpyxl.Workbook()
        book.active.title = "Ward 'A' 1"
        for values in (["A title"], [], list(frame), *frame.itertuples(index=False)):
            book.active.append(values)
        for cell in book.active["H"]:
            cell.data_type = "s"
        book.save("t.xlsx")
    else:
        frame.to_parquet("t.parquet") if suffix == "parquet" else write_rds("t.rds", frame)
    assert run(f"t.{suffix} --ignore note --repair out.csv")[0] == 2
    assert run(f"t.{suffix} --ignore note --repair out.{suffix} --seed 1")[0] == 1
    read_excel = partial(pd.read_excel, engine="openpyxl")
    written = {"xlsx": read_excel, "parquet": pd.read_parquet, "rds": read_rds}[suffix](f"out.{suffix}")
    assert written.to_dict("records") == frame[:REAL].to_dict("records")


def test_a_refused_repair_writes_nothing(run, balanced, tmp_path):
    balanced[6:].to_csv("t.csv", index=False)
    code, out, _ = run("t.csv --repair out.csv")
    assert code == 1 and "The repair is refused" in out
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--fold nope", "no column 'nope'"),
        ("--fold y", "beside the target"),
        ("--fold a --test t.csv", "cannot go with --fold"),
        ("--test t.csv --repair out.csv", "cannot go with --repair"),
        ("--report t.csv", "must end in .html"),
    ],
)
def test_bad_input(run, balanced, arguments, message):
    balanced.to_csv("t.csv", index=False)
    code, _, err = run(f"t.csv {arguments}")
    assert code == 2 and message in err


def test_a_column_that_is_text_in_one_file_only_names_the_cure(run, balanced):
    balanced[:REAL:2].assign(stage=np.arange(50) % 3).to_csv("train.csv", index=False)
    balanced[1:REAL:2].assign(stage=["1", "IIa", "IIb", "III", "IV"] * 10).to_csv("test.csv", index=False)
    code, _, err = run("train.csv --test test.csv")
    assert code == 2 and "numbers in train.csv and text in test.csv" in err and "--text" in err
    assert run("train.csv --test test.csv --text stage")[0] == 0


def test_dates_that_rds_cannot_take_are_refused_before_the_audit(run, balanced, monkeypatch, tmp_path):
    write_rds("t.rds", balanced)
    dated = balanced.assign(day=pd.to_datetime([None, "2020-01-01"] * 80))
    monkeypatch.setattr("simstudy.cli.audit_files.load_r_file", lambda path: dated)
    monkeypatch.setattr("simstudy.audit.audit_table", lambda **_: pytest.fail("the audit ran"))
    code, _, err = run("t.rds --repair out.rds")
    assert code == 2 and "back as .rds: column 'day'" in err
    assert [path.name for path in tmp_path.iterdir()] == ["t.rds"]
