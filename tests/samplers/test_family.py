"""Each named oversampler's own properties, against plain computations and other libraries."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.under_sampling import TomekLinks
from scipy.optimize import brentq
from scipy.spatial.distance import cdist
from sklearn.cluster import OPTICS
from sklearn.tree import DecisionTreeClassifier

from simstudy import samplers
from simstudy.core.errors import InputError, StudyWarning
from simstudy.samplers.assembled import assemble
from simstudy.samplers.ccr import clear
from simstudy.samplers.clustering import k_means
from simstudy.samplers.oversampling import Task, shares
from simstudy.samplers.screening import ClassDensities

pytestmark = pytest.mark.filterwarnings("ignore::simstudy.core.errors.StudyWarning")
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def joined(minority, majority):
    """The minority comes first, so a parent is a position in it too."""
    X = np.concatenate([minority, majority], dtype=float)
    return X.reshape(len(X), -1), (np.arange(len(X)) < len(minority)).astype(np.uint8)


def blobs(n_min=20, n_maj=120, p=3, shift=1.0, seed=0):
    rng = np.random.default_rng(seed)
    return joined(rng.standard_normal((n_min, p)) + shift, rng.standard_normal((n_maj, p)))


def new_rows(name, X, y, **params):
    """The new minority rows, their bases and their partners."""
    sampler = samplers.get(name, random_state=1, **params)
    rows, labels = sampler.fit_resample(X, y)
    new = (sampler.lineage_["kind"] == "synthetic").to_numpy() & (labels == 1)
    return rows[new], *sampler.lineage_[new][["parent_a", "parent_b"]].fillna(-1).to_numpy(int).T


def others_by_distance(X):
    return (cdist(X, X) + np.diag(np.full(len(X), np.inf))).argsort(axis=1, kind="stable")


def fractions(rows, starts, ends):
    """How far along its segment each row is. It must be on it."""
    along = (rows - starts) / (ends - starts)
    assert np.allclose(along, along[:, :1]) and along.min() > 0 and along.max() < 1
    return along[:, 0]


def assert_drawn_by(weights, drawn):
    share = weights / weights.sum()
    error = np.sqrt(share * (1 - share) / len(drawn))
    assert (np.abs(np.bincount(drawn, minlength=len(share)) / len(drawn) - share) <= 4 * error).all()


@seeded
@given(st.lists(st.floats(0, 1e6, allow_subnormal=False), min_size=1).filter(any), st.integers(0, 10_000))
def test_shares_are_exact_and_go_by_largest_remainder(weights, total):
    counts = shares(np.array(weights), total, np.random.default_rng(0))
    excess = counts - total * (np.array(weights) / sum(weights))
    assert counts.sum() == total and np.ptp(excess) <= 1 + 1e-9 and np.abs(excess).max() < 1


def test_equal_remainders_favour_no_row():
    rng = np.random.default_rng(0)
    assert_drawn_by(np.ones(4), [shares(np.ones(4), 5, rng).argmax() for _ in range(400)])


def test_smote_draws_base_neighbour_and_fraction_uniformly():
    X, y = blobs()
    rows, bases, partners = new_rows("smote", X, y, k=3, proportion=50)
    along = fractions(rows, X[bases], X[partners])
    assert_drawn_by(np.ones(20), bases)
    assert_drawn_by(np.ones(10), (10 * along).astype(int))
    ranks = others_by_distance(X[:20]).argsort(axis=1)
    assert_drawn_by(1.0 * (np.arange(20) < 3), ranks[bases, partners])


@pytest.mark.parametrize("name", ["smote", "smote-tomek", "lee", "smobd", "gmm", "assembled"])
def test_k_is_never_lowered_silently(name):
    with pytest.warns(StudyWarning, match="k was lowered from 5 to 3"):
        new_rows(name, *blobs(4))


def test_smote_finds_neighbours_by_factors_and_across_gaps():
    frame = pd.DataFrame({"x": [0, 0.1, 0.3, np.nan] + [5] * 20, "site": list("abab") + ["c"] * 20})
    rows, labels = samplers.SMOTE(k=1, random_state=1).fit_resample(frame, np.arange(24) < 4)
    new = rows[24:]
    assert labels[24:].all() and set(new["site"]) == {"a", "b"}
    assert new["x"].isna().equals(new["site"] == "b")


@seeded
@given(
    st.integers(0, 1000), st.sampled_from([1, 2, 6]), st.sampled_from([0, 1, 9]), st.sampled_from([0, 1e9])
)
def test_tomek_links_are_those_of_a_search_of_all_pairs(seed, p, decimals, offset):
    X, y = blobs(15, 40, p, shift=0.3, seed=seed)
    X = X.round(decimals) + offset
    rows, labels = samplers.SMOTE(random_state=seed).fit_resample(X, y)
    closest = (cdist(rows, rows, "sqeuclidean") + np.diag(np.full(len(rows), np.inf))).argmin(axis=1)
    linked = (closest[closest] == np.arange(len(rows))) & (labels != labels[closest])
    for remove, gone in (("both", linked), ("majority", linked & (labels == 0))):
        assert np.array_equal(
            samplers.SMOTETomek(remove=remove, random_state=seed).fit_resample(X, y)[0], rows[~gone]
        )


def test_tomek_agrees_with_imbalanced_learn():
    X, y = blobs(200, 900, shift=0.3)
    expected, _ = TomekLinks(sampling_strategy="all").fit_resample(
        *samplers.SMOTE(random_state=1).fit_resample(X, y)
    )
    assert len(expected) < 1750
    assert np.array_equal(samplers.SMOTETomek(remove="both", random_state=1).fit_resample(X, y)[0], expected)


@pytest.mark.parametrize("tree", [None, DecisionTreeClassifier(criterion="entropy")])
def test_ipf_deletes_a_majority_row_inside_the_minority(tree):
    X, y = blobs(40, shift=20)
    X[-1] = 20
    sampler = samplers.SMOTEIPF(tree=tree, random_state=1).fit(X, y)
    assert sampler.lineage_.query("kind == 'original'")["parent_a"].tolist() == list(range(len(y) - 1))


def test_ipf_consensus_deletes_less_and_heavy_losses_are_told():
    X, y = blobs(shift=0)
    with pytest.warns(StudyWarning, match="over half of a class"):
        by_majority = samplers.SMOTEIPF(random_state=1).fit_resample(X, y)[1]
    assert len(by_majority) < len(samplers.SMOTEIPF(voting="consensus", random_state=1).fit_resample(X, y)[1])


@pytest.mark.parametrize("level", [0.3, 0.4, 0.7])
def test_lee_keeps_rows_below_its_level(level):
    X, y = blobs()
    rows, bases, partners = new_rows("lee", X, y, level=level)
    fractions(rows, X[bases], X[partners])
    majority = (y[cdist(rows, X).argsort(axis=1)[:, :5]] == 0).sum(axis=1)
    assert majority.max() == {0.3: 1, 0.4: 1, 0.7: 3}[level]


def test_lee_raises_its_level_no_further_than_it_must():
    X, y = joined([0.5, 30.5], np.arange(32))
    with pytest.warns(StudyWarning, match=r"raised from 0\.5 to 0\.9"):
        rows, *_ = new_rows("lee", X, y)
    assert (y[cdist(rows, X).argsort(axis=1)[:, :5]].sum(axis=1) == 1).all()


def test_ccr_on_a_line():
    X, y = joined([0, 100], [1, *range(1000, 1011)])
    sampler = samplers.CCR(energy=3, random_state=1)
    rows, labels = sampler.fit_resample(X, y)
    assert rows[2] == 2 and labels[2] == 0 and sampler.lineage_.iloc[2].tolist() == ["synthetic", 2, 2]
    assert np.array_equal(np.delete(rows[:14], 2), np.delete(X, 2))
    assert sampler.lineage_["parent_a"][14:].tolist() == [0] * 6 + [1] * 4  # as 1/2 to 1/3


@pytest.mark.parametrize("energy", [0.25, 2, 50])
def test_ccr_spends_its_energy_and_sums_its_pushes(energy):
    X, y = blobs()
    distances = cdist(X[:20], X[20:], "cityblock")
    radii = np.array(
        [brentq(lambda r, d=d: r + np.maximum(r - d, 0).sum() - energy, 0, 99) for d in distances]
    )
    stretch = np.maximum(radii[:, None] - distances, 0) / distances
    moved = X[20:] + (stretch[:, :, None] * (X[20:] - X[:20, None])).sum(axis=0)
    assert np.allclose(samplers.CCR(energy=energy).fit_resample(X, y)[0][20:140], moved)
    rows, bases, _ = new_rows("ccr", X, y, energy=energy, proportion=20)
    offsets = (rows - X[bases]) / radii[bases, None]
    assert 0.99 < np.abs(offsets).sum(axis=1).max() <= 1
    assert_drawn_by(np.ones(3), np.abs(offsets).argmax(axis=1))


def test_ccr_pushes_a_coinciding_row_to_the_edge():
    X, y = joined([[0, 0], [50, 50]], [[0, 0], [90, 0], [0, 90]])
    radii, pushes = clear(Task(X, y, 1, np.random.default_rng(0)), 3.0)
    assert radii.tolist() == [1.5, 3] and np.allclose(np.abs(pushes).sum(axis=1), [1.5, 0, 0])


def test_assembled_merges_by_direction():
    steps = np.arange(4.0)[:, None]
    across, beyond, upright = steps * [1, 0], steps * [1, 0] + [6, 0], steps * [0, 1] + [-3, 0]
    X = np.concatenate([across, beyond, upright])
    assert sorted(group.tolist() for group in assemble(X, 2, 0.3)) == [list(range(8)), [8, 9, 10, 11]]
    assert len(assemble(X, 2, 1)) == 3 and len(assemble(X, 5, 1)) == 1


def test_assembled_starts_at_the_border_and_never_joins_two_groups():
    X, y = blobs(50, 300, shift=1.5)
    border = np.flatnonzero((y[others_by_distance(X)[:50, :5]] == 0).any(axis=1))
    groups, (rows, bases, partners) = assemble(X[border], 2, 0.95), new_rows("assembled", X, y, thres=0.95)
    assert len(groups) > 1 and set(bases) == set(border) != set(range(50))
    fractions(rows, X[bases], X[partners])
    for group in groups:
        strangers = set(border) - set(border[group])
        for base in border[group]:
            allowed = [row for row in others_by_distance(X[:50])[base] if row not in strangers][:5]
            assert set(partners[bases == base]) <= set(allowed)


def test_assembled_without_a_border_is_smote():
    X, y = blobs(shift=50)
    with pytest.warns(StudyWarning, match="AssembledSMOTE fell back to SMOTE"):
        assert np.array_equal(new_rows("assembled", X, y)[0], new_rows("smote", X, y)[0])


def test_prowsyn_weighs_levels_and_pairs_within_them():
    X, y = joined([1, 2, 3, 4, 5, 6, 7], -np.arange(1507))
    _, bases, partners = new_rows("prowsyn", X, y, k=2, theta=np.log(2))
    assert np.abs(np.bincount(bases) - np.array([8, 8, 4, 4, 2, 2, 1]) * 1500 / 29).max() < 1
    assert np.array_equal(partners, np.array([1, 0, 3, 2, 5, 4, 5])[bases])
    _, bases, partners = new_rows("prowsyn", X, y, k=2, levels=2)
    assert set(zip(bases, partners, strict=True)) == {(0, 1), (1, 0), *permutations(range(2, 7), 2)}


def test_smobd_draws_by_density_and_never_from_an_outlier():
    X, y = blobs()
    X[7] = 30
    optics = OPTICS(min_samples=5).fit(X[:20])
    near = (cdist(X[:20], X[:20]) <= 1.5).sum(axis=1)
    weights = 0.9 * optics.core_distances_ / optics.core_distances_.max() + 0.1 * near / near.max()
    weights[7] = 0
    rows, bases, partners = new_rows("smobd", X, y, eta=0.9, eps=1.5, proportion=200)
    assert_drawn_by(weights, bases)
    along = (rows - X[bases]) / (X[partners] - X[bases])
    assert along.min() > 0 and along.max() < 1
    assert abs(np.corrcoef(along.T)[0, 1]) < 4 / np.sqrt(len(along))


def test_lvq_carries_a_row_between_analogous_centres():
    X, y = blobs(30, 1000)
    centres = k_means(X[:30], 5, np.random.default_rng(1)).centres
    expected = []
    for a, b in permutations(range(5), 2):
        pairs = list(permutations(set(range(5)) - {a, b}, 2))
        c = pairs[cdist([centres[a] - centres[b]], [centres[c] - centres[d] for c, d in pairs]).argmin()][0]
        expected += [[*(centres[a] + X[x] - centres[c]), x] for x in cdist(centres, X[:30])[c].argsort()[:2]]
    rows, bases, _ = new_rows("lvq", X, y, centres=5, k=2)
    gaps = cdist(np.column_stack([rows, bases]), expected)
    assert gaps.min(axis=1).max() < 1e-9 and gaps.min(axis=0).max() < 1e-9


def test_gmm_keeps_rows_that_fit_the_minority_better():
    X, y = blobs(shift=0.3)
    densities = ClassDensities.of(Task(X, y, 100, np.random.default_rng(1)), 4)
    assert densities.log_ratio(new_rows("gmm", X, y)[0]).min() >= 0
    assert densities.log_ratio(new_rows("smote", X, y)[0]).min() < 0


def test_gmm_damps_outliers():
    X, y = blobs(shift=40)
    X[0] += 8
    _, bases, _ = new_rows("gmm", X, y, components=1, proportion=50)
    counts = np.bincount(bases)
    assert abs(counts[0] - counts.max() / 10) < 4 * np.sqrt(counts.max() / 10)


def test_gmm_fills_up_with_the_best_of_the_rejected():
    X, y = joined([-1, 1], np.linspace(-1.5, 1.5, 40))
    with pytest.warns(StudyWarning, match="filled up"), pytest.MonkeyPatch.context() as patch:
        patch.setattr(ClassDensities, "log_ratio", lambda self, X: X[:, 0] - 2)
        rows, *_ = new_rows("gmm", X, y)
    assert len(rows) == 38 and rows.min() > 0.9  # the best fiftieth starts near 0.96


@pytest.mark.parametrize(
    ("topology", "segments"),
    [
        ("star", [(0, 4), (3, 4), (9, 4)]),
        ("bus", [(0, 3), (3, 9)]),
        ("mesh", list(combinations([0, 3, 9], 2))),
    ],
)
def test_polyfit_spaces_rows_evenly_on_its_segments(topology, segments):
    X, y = joined([9, 0, 3], np.arange(3 + 2 * len(segments)))
    expected = [a + (b - a) * j / 3 for a, b in segments for j in (1, 2)]
    assert np.allclose(np.sort(new_rows("polyfit", X, y, topology=topology)[0][:, 0]), sorted(expected))


def test_a_sparse_mesh_takes_midpoints_of_different_pairs():
    X, y = blobs()
    rows, bases, partners = new_rows("polyfit", X, y, topology="mesh")
    assert np.allclose(fractions(rows, X[bases], X[partners]), 0.5)
    assert len(set(map(frozenset, zip(bases, partners, strict=True)))) == 100


def test_polyfit_follows_a_curve_of_its_degree():
    x = np.random.default_rng(0).permutation(np.arange(-5.0, 6))
    X, y = joined(np.column_stack([x, x**2 / 20]), np.zeros((50, 2)))
    rows, bases, _ = new_rows("polyfit", X, y, topology="poly", degree=2)
    assert np.allclose(rows[:, 1], rows[:, 0] ** 2 / 20) and 4 < np.abs(rows[:, 0]).max() <= 5
    assert (bases == -1).all()
    line = new_rows("polyfit", *blobs(), topology="poly")[0]
    assert np.linalg.matrix_rank(line - line[0], tol=1e-9) == 1


def test_every_setting_of_the_papers_grids_runs():
    X, y = blobs(24, 34)
    names = [
        "smote",
        "smote-tomek",
        "smote-ipf",
        "lee",
        "ccr",
        "assembled",
        "prowsyn",
        "smobd",
        "lvq",
        "gmm",
        "polyfit",
    ]
    grids = {name: samplers.parameter_grid(name) for name in names}
    assert [len(grid) / 7 for grid in grids.values()] == [3, 3, 6, 9, 16, 27, 27, 24, 9, 3, 6]
    for name, grid in grids.items():
        for setting in grid[: len(grid) // 7]:
            assert np.isfinite(samplers.get(name, random_state=1, **setting).fit_resample(X, y)[0]).all()


def test_limits_are_refused_quickly():
    with pytest.raises(InputError, match="Lower proportion"):
        new_rows("smote", *blobs(), proportion=1e30)
    with pytest.raises(InputError, match="at most 2,000 columns"):
        new_rows("gmm", *blobs(p=2001))
    with pytest.raises(InputError, match=r"infinite.*'x0' \(1\)"):
        new_rows("lee", *joined([0, np.inf], [1, 2, 3]))
    with pytest.raises(InputError, match="pairs"):
        new_rows("prowsyn", *joined(np.zeros(700_000), np.zeros(800_000)))
