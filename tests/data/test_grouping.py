"""A patient's rows stay together unless the user says otherwise."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simstudy
from simstudy import InputError
from simstudy.cli import main
from simstudy.data import read_table
from simstudy.report.bias_report import bias_report

pytestmark = pytest.mark.filterwarnings("ignore::simstudy.StudyWarning")

ROWS = np.arange(120)
PATIENT = ROWS // 3


@pytest.fixture
def visits(tmp_path, monkeypatch):
    """Saves three near-equal visits of 40 patients, whose labels are unrelated to their measurements."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(1)
    values = rng.normal(size=(40, 6))[PATIENT] + rng.normal(0, 0.01, (120, 6))
    frame = pd.DataFrame(values).add_prefix("x").assign(y=PATIENT % 4 == 0)

    def save(file="visits.csv", rows=slice(None), **columns):
        frame.assign(**columns)[rows].to_csv(file, index=False)
        return file

    return save


@pytest.fixture
def command(capsys):
    def run(words):
        with pytest.raises(SystemExit) as stopped:
            main([*words.split(), "--target", "y", "--workers", "1"])
        return stopped.value.code or 0, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "columns",
    [
        {"id": PATIENT},
        {
            "Patient ID": [
                f"P{number:02}" if row % 3 else f"p{number:02}" for row, number in enumerate(PATIENT)
            ]
        },
        {"sample_id": PATIENT * 2 + ROWS % 3 // 2, "Subject": PATIENT, "row_id": ROWS},
        {"MRN": PATIENT, "ward_id": ROWS % 30},
    ],
    ids=["id", "letter case", "nested", "beside a code"],
)
def test_an_identifier_that_repeats_is_the_group(visits, columns):
    dataset = read_table(visits(**columns), "y")
    assert dataset.table().groups.tolist() == PATIENT.tolist()
    assert dataset.groups.name not in dataset.X
    assert "--no-group" in dataset.notes[-1]


def test_ignoring_it_keeps_the_groups_and_keeping_it_makes_it_a_predictor(visits):
    path = visits(patient_id=PATIENT)
    assert read_table(path, "y", ignore="patient_id").table().groups.tolist() == PATIENT.tolist()
    kept = read_table(path, "y", keep="patient_id")
    assert kept.groups is None and "patient_id" in kept.X


@pytest.mark.parametrize(
    "columns",
    [
        {"id": ROWS * 7},
        {"site_id": ROWS % 8},
        {"patient_age": 40 + PATIENT},
        {"case": ROWS % 2},
        {"lipid": PATIENT, "thyroid": PATIENT, "patient_idle_days": PATIENT},
        {"patient_id": ROWS, "MRN": np.where(ROWS == 5, np.nan, ROWS * 7)},
        {"": ROWS % 60},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_other_columns_make_no_groups(visits, columns):
    assert read_table(visits(**columns), "y").groups is None


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"animal_id": PATIENT}, "'animal_id' may identify patients, and has 40 values in 120 rows"),
        ({"PTID": [f"s{number}" for number in PATIENT]}, "'PTID' may identify"),
        ({"barcode": [f"TC-{max(row, 1)}" for row in ROWS]}, "119 values in 120 rows"),
        ({"patient_id": PATIENT, "user_id": ROWS % 7}, "'user_id', 'patient_id' both"),
        ({"patient_id": np.where(ROWS == 5, np.nan, PATIENT)}, "missing in 1 of 120"),
        ({"id": ROWS, "patient_id": np.where(ROWS % 3, np.nan, PATIENT)}, "80 of 120 rows.*merged cells"),
        ({"subject": np.tile(["Art", "Latin", "Maths", "Music", "Physics", "Sport"], 20)}, "'subject' may"),
        ({"PatID": ROWS // 15}, "'PatID' may identify patients, and has 8 values"),
        ({"NHS number": PATIENT}, "'NHS number' may identify"),
        ({"patient_ID_anon": PATIENT}, "'patient_ID_anon' may identify"),
        ({"sample_id": PATIENT, "animal_id": PATIENT // 2}, "'sample_id', 'animal_id' both"),
    ],
)
def test_what_is_unclear_is_refused_until_the_user_says(visits, columns, cause):
    path = visits(**columns)
    with pytest.raises(InputError, match=rf"visits\.csv: .*{cause}.*--no-group"):
        read_table(path, "y")
    assert read_table(path, "y", group=False).groups is None


def test_the_default_does_not_recognise_patients(visits, command):
    def auc(option=""):
        study = "--samplers none --model 1nn --measures auc --reps 20 --seed 1 --format csv"
        status, out, _ = command(f"bias {visits(patient=PATIENT)} {study} {option}")
        assert status == 0
        return pd.read_csv(io.StringIO(out))["mean"].item()

    assert auc() == auc("--group patient") < 0.7
    assert auc("--no-group") > 0.95
    assert command("bias visits.csv --group patient --no-group")[0] == 2


def test_a_store_without_groups_is_extended_only_without_them(visits):
    path = visits(patient_id=PATIENT)

    def study(reps, **options):
        return simstudy.cv_bias(read_table(path, "y", **options), "over", reps=reps, seed=1, store="store")

    study(2, group=False)
    with pytest.raises(InputError, match="holds a different study"):
        study(3)
    assert simstudy.load("store").finished == 2
    assert study(3, group=False).finished == 3


def test_stored_results_say_which_tables_had_groups(visits):
    grouped = read_table(visits(patient_id=PATIENT), "y")
    tables = {"plain": read_table(visits(patient_id=PATIENT), "y", group=False), "visits": grouped}
    simstudy.cv_bias(tables, "over", model="1nn", reps=2, seed=1, store="both")
    results = simstudy.load("both")
    said = "The rows of a group were kept in one fold (40 groups by 'patient_id' in visits)."
    assert results.finding().endswith(said)
    assert said in bias_report(results).sections[-1].parts[0]

    plain = simstudy.cv_bias(grouped, "over", model="1nn", groups=False, reps=2, seed=1)
    assert "group" not in plain.finding()
    assert "split as independent" in bias_report(plain).sections[-1].parts[0]


def test_a_store_that_is_silent_on_its_groups_claims_nothing_and_is_extended(visits):
    def study(reps):
        X, y = read_table(visits(), "y")
        return simstudy.cv_bias((X, y), "over", model="1nn", groups=PATIENT, reps=reps, seed=1, store="old")

    study(2)
    manifest = json.loads((path := Path("old/manifest.json")).read_text())
    del manifest["conditions"][0]["details"]
    path.write_text(json.dumps(manifest))
    old = simstudy.load("old")
    assert "group" not in old.finding() + bias_report(old).sections[-1].parts[0]
    assert "does not say whether" in " ".join(old.caveats())

    assert study(3).finished == 3
    assert simstudy.load("old").finding().endswith("kept in one fold (40 groups).")
    assert "does not say whether" not in " ".join(simstudy.load("old").caveats())


def test_the_audit_finds_patients_across_folds(visits, command):
    path = visits(patient_id=PATIENT, part=ROWS % 3)
    status, out, _ = command(f"audit {path} --fold part")
    assert status == 1 and "(group 120)" in out
    assert command(f"audit {path} --fold part --no-group")[0] == 0
    assert command(f"audit {visits(animal_id=PATIENT)}")[0] == 0


def test_the_audit_finds_patients_who_repeat_only_across_two_files(visits, command):
    def audit(first, second, option=""):
        visits("train.csv", ROWS % 3 == 0, **first)
        visits("test.csv", ROWS % 3 == 1, **second)
        return command(f"audit train.csv --test test.csv {option}")

    status, out, _ = audit({"patient_id": PATIENT}, {"Patient_ID": PATIENT + 30})
    assert status == 1 and "10 of 40 test rows (group 10)" in out
    assert audit({"patient_id": PATIENT}, {"patient_id": PATIENT + 40})[0] == 0
    assert audit({"row": PATIENT}, {"row": PATIENT})[0] == 0
    status, _, err = audit({"id": PATIENT}, {"id": PATIENT})
    assert status == 2 and "counts from 0 in both" in err
    assert audit({"id": PATIENT}, {"id": PATIENT}, "--no-group")[0] == 0
