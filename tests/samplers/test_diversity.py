"""Solow-Polasky diversity against closed forms and direct inversion, and the promises of NOAH."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from simstudy import InputError
from simstudy.samplers import NOAH, diversity_losses, solow_polasky, thin_by_diversity


def direct(X, theta=1.0, distance="euclidean"):
    return np.linalg.inv(np.exp(-theta * cdist(X, X, distance))).sum()


def direct_losses(X, *options):
    return np.array([direct(X, *options) - direct(np.delete(X, i, 0), *options) for i in range(len(X))])


def test_known_values():
    assert solow_polasky([0, 1, 3]) == pytest.approx(2.2237113, abs=1e-7)
    assert diversity_losses([0, 1, 3]) == pytest.approx([0.4621172, 0.3185631, 0.7615942], abs=1e-7)
    assert solow_polasky([[0, 0], [0, 1], [1, 0], [1, 1]]) == pytest.approx(2.0213499, abs=1e-7)
    assert solow_polasky([[4, 2]]) == 1
    assert solow_polasky([0, 1000, 2000]) == 3


@pytest.mark.parametrize("theta", [0.01, 1, 30])
def test_closed_form_on_a_line(theta):
    x = np.random.default_rng(0).random(300)
    expected = 1 + np.tanh(theta * np.diff(np.sort(x)) / 2).sum()
    assert solow_polasky(x, theta=theta) == pytest.approx(expected, abs=1e-8)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(0, 2**32),
    st.integers(2, 25),
    st.integers(1, 6),
    st.sampled_from([0.3, 1.0, 5.0]),
    st.sampled_from(["euclidean", "canberra"]),
)
def test_updates_agree_with_direct_inversion(seed, n, p, theta, distance):
    X = np.random.default_rng(seed).normal(1, 1, (n, p))
    found = diversity_losses(X, theta=theta, distance=distance)
    assert found == pytest.approx(direct_losses(X, theta, distance), abs=1e-8)
    thinned, left = thin_by_diversity(X, 1, theta=theta, distance=distance), list(range(n))
    for row, diversity in zip(thinned.removed, thinned.diversities, strict=True):
        losses = direct_losses(X[left], theta, distance)
        assert losses[left.index(row)] <= losses.min() + 1e-8
        left.remove(row)
        assert diversity == pytest.approx(direct(X[left], theta, distance), abs=1e-8)
    assert thinned.kept.tolist() == left


def test_a_hundred_updates_do_not_drift():
    X = np.random.default_rng(1).random((200, 2))
    thinned = thin_by_diversity(X, 100)
    assert thinned.diversities[-1] == pytest.approx(direct(X[thinned.kept]), abs=1e-8)


def test_duplicates_add_nothing_and_go_first():
    x = [3, 0, 3, 1, 0]
    assert solow_polasky(x) == pytest.approx(solow_polasky([0, 1, 3]))
    assert diversity_losses(x) == pytest.approx([0, 0, 0, 0.3185631, 0], abs=1e-7)
    assert thin_by_diversity(x, 4).removed.tolist() == [2]
    assert thin_by_diversity(x, 2).removed.tolist() == [2, 4, 3]


def test_rows_that_differ_only_by_rounding():
    x = [0, 1e-20, 2e-20, 1, 1 + 1e-15, 3]
    assert solow_polasky(x) == pytest.approx(2.2237113, abs=1e-6)
    assert thin_by_diversity(x, 3).diversities[-1] == pytest.approx(2.2237113, abs=1e-6)


def test_canberra_counts_zero_over_zero_as_zero():
    assert solow_polasky([[0, 1], [0, 3]], distance="canberra") == pytest.approx(1 + np.tanh(0.25))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solow_polasky(pd.DataFrame({"a": [1, 2], "site": ["N", "S"]})), "'site'"),
        (lambda: solow_polasky([0, np.nan]), "finite"),
        (lambda: solow_polasky([0, 1], theta=0), "theta"),
        (lambda: solow_polasky([0, 1], distance="canbera"), "Did you mean 'canberra'"),
        (lambda: solow_polasky(np.arange(10_001)), "at most 10,000"),
        (lambda: thin_by_diversity([0, 1], 3), "keep must be at most 2"),
        (lambda: NOAH(survivors=0).search([0], 0, 1, 5, floor=0.1), "survivors"),
        (lambda: NOAH().search([0], 1, 0, 5, floor=0.1), "low <= high"),
        (lambda: NOAH().search([0], 0, 1, 5, floor=-1), "floor"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.integers(0, 2**32), st.integers(1, 130), st.integers(2, 8), st.sampled_from(["euclidean", "canberra"])
)
def test_noah_keeps_its_promises(seed, count, p, distance):
    anchors = 1 + np.random.default_rng(seed).random((3, p))
    floor = cdist(anchors, anchors, distance).mean(axis=1).max()
    found = NOAH().search(anchors, [1] * p, [2] * p, count, floor=floor, distance=distance, random_state=seed)
    assert len(np.unique(found.points, axis=0)) == count
    assert ((found.points >= 1) & (found.points <= 2)).all()
    assert cdist(found.points, anchors, distance).mean(axis=1).max() <= found.bound + 1e-12
    assert len(found.histories) == -(-count // 100)
    for history in found.histories:
        assert (np.diff(history[:, 0]) <= 0).all()
        assert history[:, 0].min() >= floor
        assert not (np.diff(history[:, 1:]) < 0).any()


def test_noah_beats_random_points_and_nears_the_optimum():
    # On a line, the most diverse points within the bound are evenly spaced from end to end.
    found = NOAH().search([0], -20, 20, 19, floor=5, random_state=0)
    rng = np.random.default_rng(0)
    best, random = (
        solow_polasky(np.linspace(-5, 5, 19)),
        [solow_polasky(rng.uniform(-5, 5, 19)) for _ in range(200)],
    )
    assert max(*random, 0.97 * best) < solow_polasky(found.points) <= best


def test_without_a_floor_the_points_collapse():
    spreads = [
        pdist(NOAH().search([[0, 0]], [-1, -1], [1, 1], 30, floor=floor, random_state=0).points).max()
        for floor in (0.5, 0)
    ]
    assert spreads[0] > 0.9
    assert spreads[1] < 0.01


def test_a_box_without_room_repeats_its_point():
    found = NOAH().search([0], 1, 1, 30, floor=0, random_state=0)
    assert found.points.ravel().tolist() == [1] * 30
    assert found.repeated == 29
