import warnings

import numpy as np
import pytest

import simstudy
from simstudy.data import NullGaussian

SCRIPT = "<script>document.title='ran'</script>"


def location(rng, n, skew):
    x = rng.normal(size=n)
    if n == 10 and x[0] > 1.5:
        raise ValueError("did not converge")
    x += skew * (x**2 - 1)
    se = x.std(ddof=1) / n**0.5
    return [
        {"method": "mean", "estimate": x.mean(), "se": se},
        {"method": "median", "estimate": np.median(x), "se": 1.25 * se},
    ]


def awkward(rng, **condition):
    if rng.random() < 0.1:
        raise ValueError(f"</pre>{SCRIPT}")
    return [{"method": name, "=1+1": rng.normal(-2), "<script>": rng.normal()} for name in (SCRIPT, "$\\no$")]


@pytest.fixture(scope="session")
def location_store(tmp_path_factory):
    store = tmp_path_factory.mktemp("stores") / "location"
    with warnings.catch_warnings(action="ignore", category=simstudy.StudyWarning):
        simstudy.simulate(location, simstudy.grid(n=[10, 40], skew=[0.3]), reps=60, seed=1, store=store)
    return store


@pytest.fixture(scope="session")
def location_results(location_store):
    return simstudy.load(location_store)


@pytest.fixture(scope="session")
def awkward_results():
    design = simstudy.grid(**{"<img src=x>": ["=1+1", "日本語"]})
    with warnings.catch_warnings(action="ignore", category=simstudy.StudyWarning):
        return simstudy.simulate(awkward, design, reps=30, seed=1)


class Broken:
    def fit_resample(self, X, y):
        raise RuntimeError("no rows today")


@pytest.fixture(scope="session")
def bias_store(tmp_path_factory):
    store = tmp_path_factory.mktemp("stores") / "bias"
    samplers = {"none": "none", "over": "over", "smote100": "smote100", "broken": Broken()}
    with warnings.catch_warnings(action="ignore", category=simstudy.StudyWarning):
        simstudy.cv_bias(
            NullGaussian(),
            samplers,
            cv=2,
            measures=["auc", "f1", "leak"],
            truth=200,
            reps=20,
            seed=1,
            store=store,
        )
    return store


@pytest.fixture(scope="session")
def bias_results(bias_store):
    return simstudy.load(bias_store)
