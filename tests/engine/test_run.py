"""Studies that fill whole blocks, and the joining of blocks."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simstudy import StudyWarning
from simstudy.engine import Results, load, run
from simstudy.engine.manifest import Manifest
from simstudy.engine.outputs import as_columns
from simstudy.engine.pieces import read_piece, write_piece
from simstudy.engine.tables import Batch

ARMS = ["under", "unused", "over"]


class ArmResults(Results):
    kind = "arms"


class ArmStudy:
    kind = "arms"
    conditions = ({"n": 10, "fails": "arm"}, {"file": "a.csv", "fails": "whole"})

    def settings(self):
        return {"arms": tuple(ARMS)}

    def fingerprint(self, condition):
        return ""

    def run_block(self, condition, reps, seed):
        rep, text = np.array(reps), np.full(len(reps), "no")
        failures = {"rep": rep, "error": text, "traceback": text}
        arm = pd.Categorical(["over"] * len(reps), ARMS)
        table = {"rep": rep, "sampler": arm, "estimate": rep / 7}
        if self.conditions[condition]["fails"] == "whole":
            return {"table": {name: column[:0] for name, column in table.items()}, "failures": failures}
        counts = {"rep": rep, "rows": rep.astype(np.int32)}
        return {"table": table, "failures": {**failures, "sampler": arm}, "counts": counts}


def test_arms_tables_and_kinds_survive_the_store(tmp_path, assert_same):
    with pytest.warns(StudyWarning, match="a.csv"):
        results = run(ArmStudy(), reps=80, seed=1, store=tmp_path, results=ArmResults)
    assert results.status.finished.tolist() == [80, 50]  # a failed arm does not stop its condition
    assert list(results.failures) == ["n", "fails", "file", "rep", "sampler", "error", "traceback"]
    loaded = load(tmp_path, kinds=[ArmResults])
    assert type(loaded) is type(results) is ArmResults
    assert list(loaded.table.sampler.cat.categories) == ARMS
    assert (loaded.table.sampler == "over").all()
    assert len(loaded.tables["counts"]) == 80
    assert_same(loaded, results)


cells = st.one_of(st.none(), st.booleans(), st.integers(-(2**40), 2**40), st.floats(), st.text(max_size=2))
rows = st.lists(st.dictionaries(st.sampled_from("abc"), cells), max_size=2)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(outputs=st.lists(rows, min_size=1, max_size=6), cuts=st.sets(st.integers(2, 6)))
def test_a_table_depends_neither_on_its_blocks_nor_on_being_stored(
    outputs, cuts, tmp_path_factory, assert_same
):
    def batches(starts):
        spans = map(range, starts, [*starts[1:], len(outputs) + 1])
        return [
            Batch(0, span, {"table": as_columns([{"rep": r, **row} for r in span for row in outputs[r - 1]])})
            for span in spans
        ]

    folder = tmp_path_factory.mktemp("store") / "piece"
    write_piece(folder, batches([1, *sorted(cut for cut in cuts if cut <= len(outputs))])[::-1], [0], 1.0)
    manifest = Manifest("simulate", 1, len(outputs), [{}], {}, {})
    assert_same(Results(manifest, *read_piece(folder, {0: 0})), Results(manifest, batches([1]), 1.0))
