import numpy as np
import pandas as pd
import pytest

from simstudy import InputError, StudyWarning
from simstudy.audit import null_check
from simstudy.samplers import CCR, Oversample


def nearest_accuracy(X, y, train, test):
    """Balanced accuracy of the nearest neighbour, which is also its AUC."""
    called = y[train][((X[test, None] - X[train]) ** 2).sum(axis=2).argmin(axis=1)]
    return (called[y[test] == 1].mean() + 1 - called[y[test] == 0].mean()) / 2


def halves(y):
    order = np.argsort(y, kind="stable")
    return order[::2], order[1::2]


def correct(X, y):
    return nearest_accuracy(X, y, *halves(y))


def samples_first(X, y):
    return correct(*Oversample().fit_resample(X, y))


def selects_first(X, y):
    return correct(X[:, np.argsort(-np.abs(X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)))[:10]], y)


@pytest.mark.parametrize(
    ("procedure", "leaks"), [(correct, False), (samples_first, True), (selects_first, True)]
)
def test_it_flags_steps_before_the_split(noise, procedure, leaks):
    check = null_check(procedure, *noise(20, 40, 300), reps=40, seed=1)
    assert check.leaks is leaks
    assert check.mcse == pytest.approx(check.results.summary()["mcse"].item())


def test_a_real_signal_is_no_leak(noise):
    X, y = noise()
    check = null_check(correct, X + 2 * y[:, None], y, reps=99, seed=1)
    assert not check.leaks and check.observed > 0.9 and check.p_value == 0.01
    assert check.to_dict()["scores"] == check.scores.tolist()


def test_chance_can_be_set(noise):
    check = null_check(lambda X, y: 0.9, *noise(), chance=0.9, reps=7, seed=1)
    assert not check.leaks and check.p_value == 1
    assert null_check(lambda X, y: 0.9, *noise(), reps=7, seed=1).leaks


def test_a_sampled_table_is_refused(sampled):
    table = sampled()
    with pytest.raises(InputError, match="120 derived rows"):
        null_check(correct, table.X, table.y)


def test_groups_keep_their_structure(noise):
    X, _ = noise(6, 12)
    groups = np.tile(list("abcdef"), 3)
    y = np.array([[1, 1, 1], [0, 0, 0], [0, 0, 0], [1, 1, 1], [1, 0, 0], [1, 1, 0]]).T.ravel()
    seen = []

    def watch(X, y, *, groups):
        assert groups[:6].tolist() == list("abcdef")
        seen.append(y.reshape(3, 6))
        return 0.5

    null_check(watch, X, y, groups=groups, reps=100, seed=1)
    sums = np.array(seen).sum(axis=1)
    assert np.all(np.sort(sums[:, :4]) == [0, 0, 3, 3]) and np.all(sums[:, 4:] == [1, 2])
    assert len(np.unique(sums, axis=0)) == 6
    assert len(np.unique(np.array(seen)[:, :, 4], axis=0)) == 3


def test_the_procedure_gets_its_own_copy_of_a_frame(noise):
    X, y = noise()
    frame, labels = pd.DataFrame(X, index=np.arange(180) + 7), pd.Series(y, np.arange(180) + 7, name="y")

    def spoils(X, y):
        assert y.index.equals(X.index) and y.name == "y"
        first = X.iloc[0, 0]
        X.iloc[0, 0] += 1
        return first

    assert set(null_check(spoils, frame, labels, reps=5, seed=1).scores) == {X[0, 0]}


def test_a_store_resumes_and_refuses_another_table(noise, tmp_path):
    first = null_check(samples_first, *noise(), reps=4, seed=1, store=tmp_path / "run")
    again = null_check(samples_first, *noise(), reps=4, store=tmp_path / "run")
    assert again.to_dict() == first.to_dict()
    with pytest.raises(InputError):
        null_check(samples_first, *noise(seed=1), reps=4, seed=1, store=tmp_path / "run")


def test_failures_are_counted_and_bad_scores_refused(noise):
    with pytest.warns(StudyWarning, match="permutations failed"):
        check = null_check(lambda X, y: 1 / int(y[0]), *noise(), reps=60, seed=1)
    assert len(check.scores) + len(check.results.failures) == check.results.finished
    with pytest.raises(InputError, match="one number"), pytest.warns(StudyWarning):
        null_check(lambda X, y: np.ones(5), *noise())


def test_equal_classes_are_not_cleared(noise):
    X, y = noise()
    hidden = null_check(correct, *CCR(random_state=0).fit_resample(X, y), reps=10, seed=1)
    assert hidden.to_dict()["equal_classes"] and hidden.finding().startswith("This check cannot clear")
    assert null_check(correct, X, y, reps=10, seed=1).finding().startswith("No leak shows")
