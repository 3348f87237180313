"""A result depends on its seed, source, replication and arm, and on nothing else."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.datasets import make_classification
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import ExtraTreeClassifier

import simstudy
from simstudy import cv_bias
from simstudy.crossval import study
from simstudy.data import NullGaussian

SMALL, LARGE = NullGaussian(60, 3, 0.25), NullGaussian(80, 2, 0.2)


def run(data=SMALL, **options):
    return cv_bias(data, **{"cv": 3, "truth": 40, "reps": 6, "seed": 1} | options)


def estimates(results, query="rep > 0"):
    return results.table.query(query)["estimate"].tolist()


def test_other_conditions_and_arms_change_nothing():
    alone = run(samplers=["smote200"])
    crowd = run(
        [LARGE, SMALL], samplers=["smote500", "over", "smote200"], model=["knn", "cart"], cv=[2, 3], reps=9
    )
    query = "n == 60 and sampler == 'smote200' and model == 'cart' and cv == '3-fold' and rep <= 6"
    assert estimates(crowd, query) == estimates(alone)


def test_drawing_the_truth_changes_no_estimate():
    assert estimates(run(), "order != 'truth'") == estimates(run(truth=0))


def test_leaving_out_the_incorrect_order_changes_nothing_else():
    honest = run(incorrect=False)
    assert estimates(honest) == estimates(run(), "order != 'incorrect'")
    assert set(honest.summary()["quantity"]) == {"correct", "truth", "bias_correct"}


def test_the_size_of_batches_changes_nothing(monkeypatch):
    together = run(reps=40)
    monkeypatch.setattr(study, "_BATCH_BYTES", 1)
    for name, table in run(reps=40).tables.items():
        pd.testing.assert_frame_equal(table, together.tables[name])


def test_replications_seeds_and_sources_are_independent():
    def aucs(source, seed):
        return estimates(run(source, samplers=["none"], measures=["auc"], truth=0, reps=1000, seed=seed))

    first = aucs(SMALL, 1)
    for other in (np.roll(first, 1), aucs(SMALL, 2), aucs(NullGaussian(60, 3, 0.251), 1)):
        assert abs(np.corrcoef(first, other)[0, 1]) < 4 / 1000**0.5


def test_results_for_a_seed_never_change():
    """Stores are extended on this promise. A change that breaks it must raise `study.ALGORITHM`."""
    assert (study.ALGORITHM, sum(estimates(run()))) == (1, pytest.approx(348.72534747741014, abs=1e-9))


def test_foreign_parts_are_seeded_from_the_replication():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(60, 4)), np.arange(60) < 20
    fixed = {"samplers": ["none"], "cv": StratifiedKFold(2), "measures": ["auc"]}
    for varied in (
        {"model": ExtraTreeClassifier(random_state=0)},
        {"cv": StratifiedKFold(2, shuffle=True, random_state=0)},
        {"samplers": [SMOTE(random_state=0)]},
    ):
        aucs = estimates(run(table, **fixed | varied), "order == 'correct'")
        assert len(set(aucs)) > 2
        assert aucs == estimates(run(table, **fixed | varied), "order == 'correct'")
    assert len(set(estimates(run(table, **fixed)))) == 1


def test_a_sampler_that_uses_the_global_generator_repeats_and_leaves_it_alone():
    class Careless:
        def fit_resample(self, X, y):
            rows = np.random.permutation(len(y))[5:]  # noqa: NPY002
            return X[rows], y[rows]

    before = np.random.get_state()[1:3]  # noqa: NPY002
    assert estimates(run(samplers=Careless(), measures="auc")) == estimates(
        run(samplers=Careless(), measures="auc")
    )
    np.testing.assert_equal(np.random.get_state()[1:3], before)  # noqa: NPY002


def test_a_source_that_uses_the_global_generator_gives_a_new_table_each_time():
    class Careless:
        def draw(self, rng):
            return make_classification(60, 4, weights=[0.7])

    def truths():
        return estimates(
            run(Careless(), samplers="none", model="naive-bayes", measures="brier"), "order == 'truth'"
        )

    assert len(set(truths())) == 6
    assert truths() == truths()


def test_a_store_refuses_a_changed_measure(tmp_path):
    run(store=tmp_path, samplers="none", measures={"cost": lambda y, predicted: 1})
    with pytest.raises(simstudy.InputError, match="cost"):
        run(store=tmp_path, samplers="none", measures={"cost": lambda y, predicted: 100})


def test_workers_change_nothing(monkeypatch):
    monkeypatch.setattr("simstudy.engine.dispatch.WORKER_START_SECONDS", 0)
    alone, shared = (
        run([SMALL, LARGE], model=["cart", ExtraTreeClassifier()], workers=count) for count in (1, 2)
    )
    for name, table in alone.tables.items():
        pd.testing.assert_frame_equal(shared.tables[name], table, check_exact=True)


def test_a_store_resumes_loads_and_refuses_another_study(tmp_path):
    run(store=tmp_path, reps=3)
    extended = run([SMALL, LARGE], store=tmp_path, seed=None)
    pd.testing.assert_frame_equal(extended.summary(), run([SMALL, LARGE]).summary())
    loaded = simstudy.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.summary(), extended.summary())
    assert loaded.finding() == extended.finding()
    with pytest.raises(simstudy.InputError, match="model"):
        run([SMALL, LARGE], store=tmp_path, model=simstudy.models.CART(cp=0.1))


def test_a_store_refuses_a_changed_table(tmp_path):
    X, y = SMALL.draw(np.random.default_rng(0))
    run((X, y), store=tmp_path)
    X[3, 1] += 1
    with pytest.raises(simstudy.InputError, match="data"):
        run((X, y), store=tmp_path)
