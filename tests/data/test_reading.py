import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simstudy import InputError, StudyWarning
from simstudy.data import read_frame, read_table, write_rds

pytestmark = pytest.mark.filterwarnings("ignore::simstudy.StudyWarning")

CLEAN = "dose,age,site,y\n1234.5,30,São Paulo,no\n-0.25,,None,yes\n3.125,41,null,no\n7,52,São Paulo,no\n"
EXPECTED = [[1234.5, 30, 2], [-0.25, np.nan, 0], [3.125, 41, 1], [7, 52, 2]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
LINES = CLEAN.splitlines()
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal comma": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands commas": CLEAN.replace("1234.5", '"$1,234.50"').replace("-0.25", "(0.25)"),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title": "Trial results, final\n\n" + CLEAN,
    "padded title": "Trial;;;\nTarget;y;;\n;;;\n" + EUROPEAN,
    "blank rows": CLEAN.replace("yes\n", "yes\n\n,,,\n  \n,\n") + ",,,\n",
    "letter case": CLEAN.upper().replace(",NO\n", ",No\n", 1),
    "spaces": CLEAN.replace(",", " , ").replace("São Paulo", "Sa\u0303o\u00a0Paulo", 1),
    "row names": "," + "\n".join(f"{i}," * (i > 0) + line for i, line in enumerate(LINES)),
    "short header": "\n".join(f"{i}," * (i > 0) + line for i, line in enumerate(LINES)),
    "trailing separator": LINES[0] + "\n" + ",\n".join(LINES[1:]) + ",\n",
    **{
        f"missing as {word}": CLEAN.replace(",,", f",{word},")
        for word in ("NA", "#N/A", "#NULL!", ".", "NULL")
    },
}


@pytest.fixture
def save(tmp_path):
    def save(text, name="trial.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def assert_clean(dataset):
    table = dataset.table()
    np.testing.assert_array_equal(table.X, EXPECTED)
    assert table.y.tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_equals_the_clean_one(save, form):
    path = save(FORMS[form], "trial.CSV")
    assert_clean(read_table(path, "y"))
    frame = read_frame(path)
    assert (frame.shape, frame.iloc[0, 0]) == ((4, 4), 1234.5)


def test_every_format_gives_the_same_table(save, tmp_path):
    frame = read_frame(save(CLEAN))
    frame.to_excel(tmp_path / "a.XLSX", startrow=2, engine="openpyxl")
    frame.to_parquet(tmp_path / "a.parquet")
    write_rds(tmp_path / "a.rds", frame)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    for name in ("a.XLSX", "a.parquet", "a.rds", "a.csv.gz"):
        assert_clean(read_table(tmp_path / name, "y"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(save, encoding):
    path = save(CLEAN, encoding=encoding)
    with pytest.raises(InputError, match="--encoding"):
        read_table(path, "y")
    assert_clean(read_table(path, "y", encoding=encoding))


def test_several_sheets_need_a_choice(save, tmp_path):
    frame = read_frame(save(CLEAN))
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        frame[:3].to_excel(book, sheet_name="Pilot")
        frame.to_excel(book, sheet_name="Main")
    with pytest.raises(InputError, match=r"'Pilot', 'Main'.*--sheet"):
        read_table(tmp_path / "a.xlsx", "y")
    assert_clean(read_table(tmp_path / "a.xlsx", "y", sheet="main"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + CLEAN.replace("3.125", "#DIV/0!"), "'dose' has '#DIV/0!' on line 6"),
        (CLEAN.replace("41", "forty"), "'age' has 'forty' on line 4.*--text"),
        ("x,y\n" + "".join(f"{i}.5{'-' * (i % 4 > 0)},a\n" for i in range(20)), "'1.5-' on line 3"),
        ("x,y\n" + "".join(f"{i} kg,a\n" for i in range(20)), "'0 kg' on line 2"),
        (CLEAN + "All,123,,\n", "'y' is missing in 1 of 5 rows, first on line 6"),
        (CLEAN + "Source: a registry\n", "4 fields, but line 6 has 1"),
        (CLEAN.replace("null", "a,b"), "line 4 has 5"),
        (CLEAN.replace("yes", '"yes'), "quote on line 3"),
        (CLEAN + CLEAN, "header is repeated on line 6"),
        ('x,y\n"1,234",a\n"2,500",b\n', "'1,234' on line 2.*--decimal"),
        ("day,y\n2020-01-01,a\n2020-01-02,b\n", "'day' holds dates.*--ignore"),
        (CLEAN.replace(",y\n", ",yy\n"), "no column 'y'.*Did you mean 'yy'"),
        (CLEAN.replace("age", "y"), "2 columns are named 'y'"),
        ("1,2\n3,4\n", "Add a header"),
        ("x,y\n", "no rows"),
        ("", "nothing in it"),
    ],
)
def test_unclear_input_is_refused_with_its_place(save, text, message):
    with pytest.raises(InputError, match=rf"trial\.csv: .*{message}"):
        read_table(save(text), "y")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.rds", "a.sav", "a.csv.gz"])
def test_a_broken_file_is_bad_input(save, name):
    with pytest.raises(InputError, match=name):
        read_table(save(CLEAN, name), "y")


def test_identifiers_are_left_out_and_predictors_never(tmp_path):
    rows = np.arange(30)
    identifiers = {"PatientID": rows // 3, "barcode": [f"TC-{i}" for i in rows], "Row": rows}
    predictors = {
        "x": rows * 11 % 30,
        "lipid": rows * 7,
        "site_id": rows % 3,
        "index": rows / 7,
        "arm": ["a", "b"] * 15,
    }
    path = tmp_path / "a.csv"
    pd.DataFrame({**identifiers, **predictors, "y": rows > 23}).to_csv(path)
    with pytest.warns(StudyWarning, match="'PatientID'.*--no-group"):
        assert list(read_table(path, "y").X) == list(predictors)
    dataset = read_table(path, "y", group="patientid", keep="Row", ignore=["x", "lipid"], text="site_id")
    assert list(dataset.X) == ["Row", "site_id", "index", "arm"]
    assert dataset.table().columns.n_levels.tolist() == [0, 3, 0, 2]
    assert dataset.table().groups.tolist() == (rows // 3).tolist()


@pytest.mark.parametrize("labels", [("0", "1"), ("0.0", "1.0"), ("FALSE", "TRUE")])
def test_equal_classes_are_read_and_positive_may_be_typed(save, labels):
    path = save("x,y\n5,{}\n2,{}\n".format(*labels))
    X, y = read_table(path, "y")
    assert len(X) == len(y) == 2
    with pytest.raises(InputError, match="equal counts"):
        read_table(path, "y").table()
    assert read_table(path, "y", positive="1").table().y.tolist() == [0, 1]


def test_words_keep_their_meaning(save):
    path = save("gene,region,x,y\nAa,NA,-99,None\naa,EU,2,Mild\nAA,NA,4,None\n")
    dataset = read_table(path, "y", missing="-99")
    assert dataset.y.tolist() == ["None", "Mild", "None"]
    assert dataset.X["gene"].nunique() == 3
    assert dataset.X.isna().sum().tolist() == [0, 0, 1]
    assert "In column 'region', 'NA' is read as missing." in read_table(path, "y").notes


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.floats(allow_nan=False), min_size=2, max_size=8), st.sampled_from([",.", ";,", "\t.", "|."])
)
def test_floats_come_back_exactly(tmp_path_factory, values, marks):
    path = tmp_path_factory.getbasetemp() / "floats.csv"
    pd.DataFrame({"x": values, "y": "a"}).to_csv(path, sep=marks[0], decimal=marks[1], index=False)
    assert read_table(path, "y").X["x"].tolist() == values


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*',,,;\t"\n\n\r .-%10ay', "NA", "1,5", "TRUE", "inf", "\n1,a"]), max_size=25)
)
def test_any_text_is_read_or_refused_clearly(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(("x,y\n" + "".join(pieces)).encode())
    try:
        X, y = read_table(path, "y")
    except InputError as error:
        assert "any.csv" in str(error)
    else:
        assert len(X) == y.notna().sum() > 0


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_number_that_means_missing_goes_by_value(tmp_path, suffix):
    frame, path = pd.DataFrame({"x": [1.5, -999, 3, 4], "y": list("aaab")}), tmp_path / f"a.{suffix}"
    getattr(frame, f"to_{suffix}")(path, index=False)
    assert read_table(path, "y", missing=["-999"]).X["x"].isna().tolist() == [False, True, False, False]


def test_row_counters_and_people_are_left_out_under_any_name_and_in_any_place(tmp_path):
    rows = np.arange(24)
    frame = pd.DataFrame({"V1": rows + 1, "dose": rows % 5, "Subject": rows // 3, "seq": rows, "y": rows < 6})
    frame.to_csv(tmp_path / "a.csv", index=False)
    table = read_table(tmp_path / "a.csv", "y")
    assert list(table.X) == ["dose"]
    assert table.groups.name == "Subject"
    assert list(read_table(tmp_path / "a.csv", "y", ignore=["V1", "dose", "Subject"]).X) == ["seq"]


@pytest.mark.parametrize(
    ("usual", "late", "expected"),
    [
        ("7;0,5", "2,5;0,5", 2.5),
        ("7;0,5", "1.020;0,5", 1020),
        ("7;1", "1.020;0,5", 1020),
        ("7;0.5", "1.020;0.5", 1.02),
        ("7;1", "9007199254740993;1", 9007199254740993),
        ("7.5;1", "NULL;1", np.nan),
        ("7.5;1", "NA;1", np.nan),
    ],
)
def test_a_cell_far_below_the_first_rows_is_read_like_any_other(save, usual, late, expected):
    x = read_frame(save("x;z\n" + f"{usual}\n" * 100 + late))["x"]
    np.testing.assert_equal(x.tolist()[-1], expected)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_quote_that_takes_in_many_rows_is_refused_without_a_traceback(save):
    with pytest.raises(InputError, match="quote that is not closed"):
        read_table(save("x,y\n" + "1,0\n" * 100 + '"' + "1,0\n" * 40_000), "y")


def test_late_rows_keep_their_place_and_their_spelling(save):
    top = "x,y\n" + "07,1\n" * 100
    assert len(read_frame(save(top + ",\nNA,NA\n"))) == 101
    assert read_table(save(top), "y", text="X").X["x"][0] == "07"
    with pytest.raises(InputError, match="'0x1F' on line 103"):
        read_table(save(top + ",\n0x1F,0\n"), "y")


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_long_table_comes_back_exactly_and_can_be_edited(tmp_path, suffix):
    rng, path = np.random.default_rng(1), tmp_path / f"a.{suffix}"
    frame = pd.DataFrame({"x": rng.normal(size=90_000), "k": rng.integers(9, size=90_000), "arm": "treated"})
    getattr(frame, f"to_{suffix}")(path, index=False)
    read = read_frame(path)
    read.iloc[0, :2] = frame.iloc[0, :2] = 1
    pd.testing.assert_frame_equal(read, frame, check_exact=True)


def test_a_workbooks_errors_and_dates_are_refused_with_their_place(tmp_path):
    frame = pd.DataFrame({"x": [1.5, "#DIV/0!", 3], "day": pd.Timestamp("2020-01-02"), "y": [0, 1, 0]})
    frame.to_excel(tmp_path / "a.xlsx", startrow=2, startcol=1, index=False)
    with pytest.raises(InputError, match="'#DIV/0!' on row 5 of sheet 'Sheet1'"):
        read_table(tmp_path / "a.xlsx", "y")
    with pytest.raises(InputError, match="'day' holds dates"):
        read_table(tmp_path / "a.xlsx", "y", ignore="x")


def test_minus_zero_in_a_workbook_is_zero_so_that_a_store_sees_the_same_table(tmp_path):
    pd.DataFrame({"x": [-0.0, 0.5, 1.5], "y": [0, 0, 1]}).to_excel(tmp_path / "rounded.xlsx", index=False)
    assert not np.signbit(read_table(tmp_path / "rounded.xlsx", "y").X["x"]).any()


def test_totals_are_refused_below_an_identifier_too(tmp_path):
    path = tmp_path / "summed.csv"
    path.write_text("ID,age,y\n11,50,0\n14,60,1\n17,70,0\nTotal,180,1\n")
    with pytest.raises(InputError, match="line 5 begins with 'Total'"):
        read_table(path, "y")
