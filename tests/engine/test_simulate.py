import copy
import random
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simstudy import InputError, StudyWarning
from simstudy.core.streams import Streams
from simstudy.engine import grid, replay, simulate


def mean_trial(rng, n, sd=1):
    x = rng.normal(0, sd, n)
    return {"method": "mean", "estimate": x.mean(), "se": x.std(ddof=1) / n**0.5}


def moody_trial(rng):
    u = rng.random()
    if u < 0.3:
        warnings.warn("did not converge", stacklevel=1)
        warnings.warn("did not converge", stacklevel=1)
    if u < 0.1:
        raise ValueError("singular")
    return {"u": u}


def test_the_summary_agrees_with_the_closed_form():
    results = simulate(mean_trial, grid(n=[10, 100], sd=[1, 2]), reps=1000, seed=1)
    assert list(results.table) == ["n", "sd", "rep", "method", "estimate", "se"]
    assert list(results.failures) == ["n", "sd", "rep", "error", "traceback"]
    assert list(results.warnings) == ["n", "sd", "rep", "message"]
    assert results.failures.error.str.contains("x").empty
    assert results.table.rep.tolist() == list(range(1, 1001)) * 4
    summary = results.summary().query("output == 'estimate'")
    assert (summary["mean"].abs() < 4 * summary.mcse).all()
    np.testing.assert_allclose(summary.mcse, summary.sd / np.sqrt(summary.n * 1000), rtol=4 / np.sqrt(2000))
    np.testing.assert_allclose(summary.mcse, results.table.groupby(["n", "sd"]).estimate.sem())


def test_a_condition_does_not_depend_on_the_rest_of_the_design():
    alone = simulate(mean_trial, grid(n=10, sd=2), reps=5, seed=1).table
    among = simulate(mean_trial, pd.DataFrame({"sd": [0.5, 2], "n": [10, 10]}), reps=9, seed=1).table
    assert among.estimate[9:14].tolist() == alone.estimate.tolist()


def test_conditions_replications_and_seeds_have_independent_streams():
    def draws(seed):
        table = simulate(lambda rng, k: {"z": rng.normal()}, grid(k=[1, 2]), reps=2000, seed=seed).table
        return table.z.to_numpy().reshape(2, -1)

    z = np.vstack([draws(1), draws(2)])
    assert len(np.unique(z)) == z.size
    correlations = np.corrcoef(np.vstack([z[:, 1:], z[:, :-1]]))
    assert np.abs(correlations - np.eye(8)).max() < 4 / np.sqrt(2000)


def test_a_drawn_seed_repeats_the_study(assert_same):
    first = simulate(moody_trial, reps=20)
    assert_same(first, simulate(moody_trial, reps=20, seed=first.seed))
    assert first.seed != simulate(moody_trial, reps=20).seed


def test_failures_and_warnings_are_kept_and_counted():
    u = simulate(lambda rng: {"u": rng.random()}, reps=300, seed=3).table.set_index("rep").u
    results = simulate(moody_trial, reps=300, seed=3)
    assert results.failures.rep.tolist() == list(u.index[u < 0.1])
    assert results.warnings.rep.tolist() == list(u.index[u < 0.3])
    assert results.table.u.tolist() == u[u >= 0.1].tolist()
    assert set(results.failures.error) == {"ValueError: singular"}
    assert "in moody_trial" in results.failures.traceback[0]
    counts = results.summary().loc[0, ["reps", "failures", "warnings"]]
    assert counts.tolist() == [(u >= 0.1).sum(), (u < 0.1).sum(), (u < 0.3).sum()]
    assert "singular" in repr(results) and "did not converge" in repr(results)


def test_any_replication_replays_alone():
    design = grid(n=[5, 6], sd=[1.5])
    row = simulate(mean_trial, design, reps=300, seed=4).table.iloc[-1]
    assert replay(mean_trial, {"n": 6, "sd": 1.5}, rep=300, seed=4)["estimate"] == row.estimate
    assert replay(mean_trial, design.iloc[[1]], rep=300, seed=4)["estimate"] == row.estimate
    failed = simulate(moody_trial, reps=50, seed=4).failures.rep[0]
    with pytest.raises(ValueError, match="singular"), pytest.warns(UserWarning, match="converge"):
        replay(moody_trial, rep=failed, seed=4)


def test_a_condition_that_always_fails_stops_early_with_its_traceback():
    with pytest.warns(StudyWarning, match=r"(?s)failed in n=0\..*Traceback.*ZeroDivisionError"):
        results = simulate(lambda rng, n: {"x": 1 / n}, grid(n=[0, 1]), reps=500, seed=1)
    assert results.status.finished.tolist() == [50, 500]
    assert results.status.state.tolist() == ["failed", "complete"]
    assert results.summary()[["n", "reps", "failures"]].to_numpy().tolist() == [[0, 0, 50], [1, 500, 0]]


def test_target_mcse_stops_at_the_first_fixed_count_that_reaches_it():
    def trial(rng, sd):
        return [{"method": "a", "x": rng.normal(0, 0.1)}, {"method": "b", "x": rng.normal(0.1, sd)}]

    design = grid(sd=[0.1, 1, 0, 100])
    results = simulate(trial, design, reps=900, seed=2, target_mcse={"x": 0.05})
    full = simulate(trial, design, reps=900, seed=2).table.query("sd == 1 and method == 'b'").x
    needed = next(count for count in range(200, 900, 50) if full[:count].sem() <= 0.05)
    assert results.status.finished.tolist() == [200, needed, 900, 900]
    assert results.status.state.tolist() == ["precise", "precise", "complete", "complete"]


def test_rows_of_one_replication_count_once():
    results = simulate(lambda rng: [{"x": rng.normal()}] * 5, reps=100, seed=1)
    assert results.summary().reps[0] == 100
    assert results.summary().mcse[0] == pytest.approx(results.table.x[::5].sem())


def test_spawned_generators_belong_to_their_replication():
    def trial(rng):
        copied = copy.deepcopy(rng).spawn(1)[0].random()
        first, second = rng.spawn(1)[0].random(), rng.spawn(1)[0].random()
        assert copied == first
        reseeded = np.random.default_rng(rng.bit_generator.seed_seq.entropy).random()
        return {"first": first, "second": second, "reseeded": reseeded, "own": rng.random()}

    table = simulate(trial, reps=40, seed=1).table.set_index("rep")
    assert len(np.unique(table)) == 160
    assert replay(trial, rep=40, seed=1) == table.loc[40].to_dict()
    assert table.own[7] == Streams(1, {}).generator(7, "trial").random()


@pytest.mark.parametrize("share", [1, 0.002])
def test_the_global_generators_are_seeded_and_then_restored(share):
    def trial(rng):
        if rng.random() > share:
            return []
        return {"numpy": stats.norm.rvs(), "python": random.random()}

    before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    table = simulate(trial, reps=int(10 / share) + 600, seed=1).table.set_index("rep")
    assert before == (random.getstate(), np.random.get_state()[1].tolist())  # noqa: NPY002
    assert len(np.unique(table)) == table.size
    assert replay(trial, rep=table.index[-1], seed=1) == table.iloc[-1].to_dict()


@pytest.mark.parametrize("outside", [np.random.default_rng(0), np.random.RandomState(0), random.Random(0)])
def test_a_generator_from_outside_is_refused(outside):
    with pytest.raises(InputError, match="made outside it"):
        simulate(lambda rng: {"x": outside.random()}, reps=5)


def test_outputs_of_changing_shape_and_type():
    def trial(rng, k):
        return [
            {"k": k, "a": 1, "flag": np.True_},
            {"a": np.array([0.5]), "b": "text"},
            pd.Series({"b": 3}),
            {"a": pd.NA},
        ][k]

    table = simulate(trial, grid(k=range(4)), reps=1, seed=1).table
    assert list(table) == ["k", "rep", "a", "flag", "b"]
    np.testing.assert_array_equal(table.a, [1, 0.5, np.nan, np.nan])
    assert table.b.fillna("-").tolist() == ["-", "text", "3", "-"]


@pytest.mark.parametrize(
    ("output", "message"),
    [(None, "must return a dict"), ({"x": [1, 2]}, "list as 'x'"), ({"n": 2}, "'n', already a column")],
)
def test_a_bad_return_value_is_explained(output, message):
    with pytest.warns(StudyWarning, match=message):
        results = simulate(lambda rng, n: output, grid(n=1), reps=3)
    assert results.summary().failures.tolist() == [3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"reps": 0}, "reps must be"),
        ({"reps": 1e12}, "at most"),
        ({"reps": 10**9, "design": grid(n=[2, 3])}, "exceed the limit"),
        ({"seed": -1}, "seed must be"),
        ({"workers": 0}, "workers"),
        ({"executor": "dask"}, "dask.distributed Client"),
        ({"store": True}, "path of a folder"),
        ({"design": grid(size=3)}, r"called as trial\(rng, size=...\)"),
        ({"design": {"n": [1, 2]}}, "simstudy.grid"),
        ({"design": grid(n=[3, 3.0])}, "more than once"),
        ({"design": grid(rep=1)}, "Rename the column 'rep'"),
        ({"design": pd.DataFrame({"n": []})}, "no rows"),
        ({"target_mcse": 0.01}, "must name an output"),
        ({"target_mcse": {"estimat": 0.01}}, "numeric outputs are"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        simulate(mean_trial, **{"design": grid(n=3), **arguments})


def test_conditions_may_share_names_with_the_engines_columns():
    results = simulate(lambda rng, mean, error: {"x": mean}, grid(mean=[5, 7], error="t"), reps=2)
    assert results.summary()[["condition_mean", "mean"]].to_numpy().tolist() == [[5, 5], [7, 7]]
    assert list(results.failures) == ["mean", "condition_error", "rep", "error", "traceback"]


def test_users_text_stays_text():
    def trial(rng, k):
        warnings.warn("<img src=x>\x1b[2J", stacklevel=1)
        return {"<script>": 1, "label": "<i>\x1b[31m"}

    results = simulate(trial, grid(k="<b>"), reps=2)
    page = results._repr_html_()
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ("<script>", "<img", "<i>", "<b>"))
    assert "<script>" in repr(results) and "\x1b" not in repr(results)


def test_progress_goes_to_standard_error(capsys):
    simulate(mean_trial, grid(n=3), reps=7, progress=True)
    printed = capsys.readouterr()
    assert "7/7" in printed.err and not printed.out
