import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Ridge

from simstudy import InputError
from simstudy.engine import grid, simulate
from simstudy.engine.design import label


def test_a_grid_varies_its_last_factor_fastest():
    design = grid(n=np.array([10, 20]), dist=["a", "b"], sd=1.5)
    assert design.to_numpy().tolist() == [[10, "a", 1.5], [10, "b", 1.5], [20, "a", 1.5], [20, "b", 1.5]]
    assert design.n.dtype == np.int64


def test_levels_reach_the_trial_as_they_were_given():
    levels = [None, 1, 0.5, "auto", (1, 2)]
    table = simulate(lambda rng, k: {"seen": repr(k)}, grid(k=levels), reps=1).table
    assert table.seen.tolist() == list(map(repr, levels))
    assert table.k.tolist()[1:] == ["1", "0.5", "auto", "(1, 2)"]


def test_objects_are_shown_by_name():
    design = grid(centre=[np.mean, np.median], dist={"skewed": stats.expon(), "normal": stats.norm()})
    results = simulate(
        lambda rng, centre, dist: {"x": centre(dist.rvs(99, random_state=rng))}, design, reps=50
    )
    summary = results.summary()
    assert summary.centre.tolist() == ["mean", "mean", "median", "median"]
    assert list(results.table.dist.cat.categories) == ["skewed", "normal"]
    assert (abs(summary["mean"] - [1, 0, np.log(2), 0]) < 6 * summary.mcse).all()


def test_objects_without_a_short_name_get_distinct_labels_free_of_addresses():
    values = [
        lambda x: x,
        lambda x: -x,
        np.arange(5000),
        np.arange(5000) % 4999,
        stats.norm(0, 1),
        stats.norm(0, 2),
        stats.norm(0, 1).rvs,
        stats.norm(0, 2).rvs,
        {"a", "b"},
    ]
    labels = list(map(label, values))
    assert len(set(labels)) == len(values)
    assert all("#" in text and "0x" not in text for text in labels)
    assert label(Ridge(alpha=2)) == "Ridge(alpha=2)"


def test_a_trial_cannot_change_its_condition_for_the_next_replication():
    def trial(rng, beta, model):
        beta += 1
        fresh = not hasattr(model, "coef_")
        model.fit([[0], [1]], [0, 1])
        return {"first": beta[0], "fresh": fresh}

    table = simulate(trial, grid(beta=[np.zeros(2)], model=[Ridge()]), reps=3).table
    assert table["first"].tolist() == [1, 1, 1] and table.fresh.all()


@pytest.mark.parametrize("factors", [{"n": range(10**12)}, dict.fromkeys("abcdef", range(100))])
def test_an_absurd_grid_is_refused(factors):
    with pytest.raises(InputError, match="1,000,000 conditions"):
        grid(**factors)
