"""CART against trees recorded from R's rpart. Every comparison is exact."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simstudy.models import CART

REFERENCE = Path(__file__).parents[1] / "reference"
CASES = {
    name: json.loads(gzip.decompress((REFERENCE / f"{name}.json.gz").read_bytes()))["cases"]
    for name in ("rpart", "rpart_factor", "rpart_missing")
}


def frame(case, key):
    table = pd.DataFrame([[np.nan if value is None else float(value) for value in row] for row in case[key]])
    for j, count in enumerate(case.get("n_levels", ())):
        if count:
            ordered = "ordered" in case and bool(case["ordered"][j])
            table[j] = pd.Categorical.from_codes(table[j].fillna(-1).astype(int), range(count), ordered)
    return table


def as_recorded(split, case):
    column = int(split["column"])
    if not isinstance(split["left_levels"], tuple):
        return {"var": column, "cut": split["cut"], "below": -1 if split["below"] == "left" else 1}
    levels = range(case["n_levels"][column])
    return {
        "var": column,
        "sides": [(i in split["right_levels"]) - (i in split["left_levels"]) for i in levels],
    }


def test_every_recording_is_here():
    assert [len(cases) for cases in CASES.values()] == [240, 80, 100]


@pytest.mark.parametrize(
    "case", [pytest.param(case, id=f"{name}-{case['id']}") for name, cases in CASES.items() for case in cases]
)
def test_tree_equals_rpart(case):
    control = {name: value for name, value in case["control"].items() if name != "xval"}
    tree = CART(**control).fit(frame(case, "X"), case["y"])

    nodes = []
    for node in tree.nodes().to_dict("records"):
        nodes.append({"id": node["node"], "n": node["n"], "class": node["label"]})
        if not node["leaf"]:
            nodes[-1] |= {"split": as_recorded(node, case), "improve": node["improve"]}
            if "surrogates" in case["nodes"][0]:
                nodes[-1]["surrogates"] = []
    if "surrogates" in case["nodes"][0]:
        by_id = {node["id"]: node for node in nodes}
        for split in tree.surrogates().to_dict("records"):
            by_id[split["node"]]["surrogates"].append(as_recorded(split, case))

    assert nodes == case["nodes"]
    assert tree.get_n_leaves() == case["n_leaves"]
    new = frame(case, "X_new")
    assert (tree.predict_proba(new) @ tree.classes_).tolist() == case["prob"]
    assert tree.predict(new).tolist() == case["pred"]
