import csv
import html
import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from simstudy.core.errors import InputError
from simstudy.report import paper_table, to_csv, to_latex, to_markdown, write_table
from simstudy.report.wording import with_mcse

AWKWARD = pd.DataFrame({"=1+1": ["<script>", "=1+1", "-a_b & 5%"], "<script>": [-0.25, np.nan, 3.0]})
TEXT = st.text("ab =+-@\t\r\n,\"'|\\`*_<>&[]()!#$~1.", max_size=12)


def summary():
    rows = [("b", "bias", -0.0198, 0.0153), ("b", "cover", 0.935, 0.0174), ("a", "bias", -0.00004, 0.002)]
    return pd.DataFrame(rows, columns=["method", "stat", "est", "mcse"]).assign(
        reps=[200, 190, 200], failures=0
    )


def test_paper_table_puts_each_error_beside_its_figure():
    assert paper_table(summary()).to_dict("list") == {
        "method": ["b", "a"],
        "bias": ["-0.020 (0.015)", "0.000 (0.002)"],
        "cover": ["0.935 (0.017)", ""],
        "reps": [190, 200],
    }
    assert paper_table(summary(), "cover", digits=1).to_numpy().tolist() == [["b", "0.9 (0.02)", 190]]


def test_stacked_summaries_stay_apart_or_are_refused():
    stacked = pd.concat([summary().assign(run="old"), summary().assign(run="new")])
    assert paper_table(stacked)["run"].tolist() == ["old", "old", "new", "new"]
    with pytest.raises(InputError, match="no column tells apart"):
        paper_table(stacked.drop(columns="run"))


def test_figures_of_any_size_keep_their_digits():
    assert with_mcse(1.234e-12, 5.6e-14) == "1.234e-12 (5.6e-14)"
    assert with_mcse(123456.7, 230.0) == "123457 (230)"
    assert with_mcse(1_000_000.0, np.nan) == "1000000"


def test_csv_keeps_text_as_text_and_negative_numbers_as_numbers():
    assert to_csv(AWKWARD) == "'=1+1,<script>\n<script>,-0.25\n'=1+1,\n'-a_b & 5%,3.0\n"
    mixed = pd.DataFrame({"x": [-1, "-2.5e-3", "-2+3", " =A1"], "y": pd.Categorical(["@a", "b", "b", None])})
    assert to_csv(mixed) == "x,y\n-1,'@a\n-2.5e-3,b\n'-2+3,b\n' =A1,\n"


@settings(max_examples=80, derandomize=True, deadline=None)
@given(TEXT, st.floats(allow_nan=False))
def test_no_csv_cell_is_a_formula_and_every_number_comes_back(text, number):
    header, row = csv.reader(
        io.StringIO(to_csv(pd.DataFrame({text: [text], "number": [number]})), newline="")
    )
    assert float(row[1]) == number
    for cell in (header[0], row[0]):
        if cell.lstrip().startswith(tuple("=+-@")):
            float(cell)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(TEXT)
def test_markdown_renders_as_the_text_that_went_in(text):
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    cells = re.findall(
        r"<t[hd]\b[^>]*>(.*?)</t[hd]>", page.render(to_markdown(pd.DataFrame({text: [text], "n": [-1]})))
    )
    assert not any("<" in cell for cell in cells)
    assert [html.unescape(cell) for cell in cells] == [
        " ".join(text.split()),
        "n",
        " ".join(text.split()),
        "-1",
    ]


def test_latex_escapes_text_and_sets_minus_signs():
    assert to_latex(AWKWARD).splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"=1+1 & \textless{}script\textgreater{} \\",
        r"\midrule",
        r"\textless{}script\textgreater{} & $-$0.25 \\",
        r"=1+1 &  \\",
        r"-a\_b \& 5\% & 3 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    assert r"{[}1{]} \textbackslash{}input\{x\} \$" in to_latex(pd.DataFrame({"a": [r"[1] \input{x} $"]}))


def test_row_labels_are_kept():
    matrix = pd.DataFrame({"n": [0.5]}, index=["=auc"])
    assert to_csv(matrix) == ",n\n'=auc,0.5\n"
    assert "=auc" in to_markdown(matrix)


def test_the_suffix_picks_the_format(tmp_path):
    for name, writer in (("t.csv", to_csv), ("new/t.TEX", to_latex), ("t.md", to_markdown)):
        assert write_table(AWKWARD, tmp_path / name).read_text() == writer(AWKWARD)
    with pytest.raises(InputError, match=r"must end in \.csv or \.tex or \.md"):
        write_table(AWKWARD, tmp_path / "t.xlsx")
