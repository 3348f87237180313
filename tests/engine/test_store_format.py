"""The folder store_format_1 was written by the first release. Never rewrite it: users have its like."""

import math
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from simstudy.core.streams import Streams
from simstudy.engine import fingerprint, load, run

STORE = Path(__file__).with_name("store_format_1")
CONDITIONS = [{"n": 10, "df": math.inf}, {"n": 20, "dist": "São"}]


def draw(rng):
    return rng.random()


class RecordedStudy:
    """The store holds two replications of the second condition, extended to three of both."""

    kind = "simulate"

    def __init__(self, conditions):
        self.conditions = conditions

    def settings(self):
        return {"trial": "draw", "trial_source": fingerprint(draw)}

    def fingerprint(self, condition):
        return fingerprint(np.arange(self.conditions[condition]["n"], dtype="<f8"))

    def run_block(self, condition, reps, seed):
        streams, rep = Streams(seed, self.conditions[condition]), np.array([r for r in reps if r != 2], int)
        table = {
            "rep": rep,
            "arm": pd.Categorical(["over"] * len(rep), ["under", "over"]),
            "note": np.array(["first" if r == 1 else None for r in rep], object),
            "late": rep > 1,
            "u": np.array([draw(streams.generator(int(r), "trial")) for r in rep]),
        }
        if 2 not in reps:
            return {"table": table}
        second, text = np.array([2]), np.array(["Oops"], object)
        return {
            "table": table,
            "failures": {"rep": second, "error": text, "traceback": text},
            "warnings": {"rep": second, "message": text},
        }


def test_a_store_of_format_1_opens():
    results = load(STORE)
    assert (results.kind, results.seed, results.reps, results.complete) == ("simulate", 7, 3, True)
    assert results.table[["n", "rep", "late"]].to_numpy().tolist() == [
        [n, rep, rep > 1] for n in (10, 20) for rep in (1, 3)
    ]
    assert results.conditions.df[0] == math.inf and results.conditions.dist[1] == "São"
    assert list(results.table.arm.cat.categories) == ["under", "over"]
    assert results.table.note.fillna("").tolist() == ["first", "", "first", ""]
    assert results.failures[["n", "rep", "error"]].to_numpy().tolist() == [[10, 2, "Oops"], [20, 2, "Oops"]]
    assert results.status.warned.tolist() == [1, 1]


def test_a_store_of_format_1_extends_with_the_same_streams_and_fingerprints(tmp_path, assert_same):
    store = shutil.copytree(STORE, tmp_path / "store")
    study = RecordedStudy(CONDITIONS)
    assert_same(run(study, reps=6, store=store), run(study, reps=6, seed=7))
