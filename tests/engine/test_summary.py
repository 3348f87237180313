import pandas as pd
import pytest

from simstudy.engine import grid, load, simulate

LABELS = {
    "the same in each replication": lambda rng, n: "ba",
    "repeated": lambda rng, n: "bab",
    "shuffled": lambda rng, n: rng.permutation(list("ba")).tolist(),
    "by condition": lambda rng, n: "ba" if n == 2 else "bc",
    "uneven": lambda rng, n: "ba"[: rng.integers(1, 3)],
}


@pytest.mark.parametrize("kind", LABELS)
def test_a_stored_summary_follows_the_labels_however_they_come(kind, tmp_path):
    labels = LABELS[kind]

    def trial(rng, n):
        return [{"method": name, "x": rng.random()} for name in labels(rng, n)]

    results = simulate(trial, grid(n=[2, 1]), reps=12, seed=1, store=tmp_path)
    pd.testing.assert_frame_equal(load(tmp_path).table, results.table)
    per_rep = results.table.groupby(["n", "method", "rep"], sort=False)["x"].mean()
    expected = (
        per_rep.groupby(["n", "method"], sort=False).agg(mean="mean", mcse="sem", reps="count").reset_index()
    )
    pd.testing.assert_frame_equal(load(tmp_path).summary()[expected.columns], expected)
