"""What we rely on in other libraries without their promise. docs/architecture.md lists it."""

import runpy

import numba
import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.model_selection import RepeatedStratifiedKFold, ShuffleSplit, StratifiedKFold

import simstudy
from simstudy.core import jit
from simstudy.core.foreign import seeded_copy
from simstudy.data import read_frame
from simstudy.engine import fingerprint

compiled = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


@pytest.fixture
def kernel_of(tmp_path, monkeypatch):
    """Makes a kernel from an expression, as a new process would, with its cache in a folder of this test."""
    (tmp_path / "cache").mkdir()
    monkeypatch.setattr(jit, "_cache_root", lambda: tmp_path / "cache")

    def make(expression):
        file = tmp_path / "module.py"
        if not file.exists():
            file.write_text(f"import numpy as np\ndef function(x):\n    return {expression}\n")
        return jit.kernel(runpy.run_path(str(file), run_name=__name__)["function"])

    return make


@compiled
def test_numba_caches_where_we_say_and_saves_under_our_lock(kernel_of, tmp_path, monkeypatch):
    saves, save_alone, before = [], jit._save_alone, numba.config.CACHE_DIR
    monkeypatch.setattr(jit, "_save_alone", lambda *arguments: saves.append(save_alone(*arguments)))
    assert kernel_of("x + 1")(1) == 2
    assert len(saves) == 1 and before == numba.config.CACHE_DIR
    (index,) = tmp_path.rglob("*.nbi")
    assert index.is_relative_to(tmp_path / "cache" / jit._source_hash(__name__))
    again = kernel_of("x + 1")
    assert again(1) == 2 and again.stats.cache_hits


def test_numba_still_compiles_a_users_function_that_has_no_module():
    made = {}
    exec("def double(x): return 2 * x", made)
    assert numba.njit(made["double"])(2) == 4


@compiled
def test_numba_compiles_kernels_without_its_runtime(kernel_of):
    allocating = kernel_of("np.zeros(x).sum()")
    assert numba.njit(allocating.py_func)(3) == 0
    with pytest.raises(numba.TypingError):
        allocating(3)


@pytest.mark.parametrize(
    "splitter", [StratifiedKFold(shuffle=True), RepeatedStratifiedKFold(), ShuffleSplit()]
)
def test_scikit_learns_splitters_read_their_seed_when_they_split(splitter):
    def first_fold(seed):
        folds = seeded_copy(splitter, np.random.default_rng(seed)).split(np.zeros((99, 1)), np.arange(99) % 2)
        return next(folds)[1].tolist()

    assert first_fold(1) == first_fold(1) != first_fold(2)


def test_what_scikit_learn_adds_to_a_users_class_is_no_part_of_its_fingerprint(monkeypatch):
    class Own(BaseEstimator):
        def fit(self, X, y, sample_weight=None):
            return self

    before, added = fingerprint(Own()), set(vars(Own)) - {"fit"}
    for name in (name for name in added if not name.startswith("__")):
        monkeypatch.delattr(Own, name)
    assert "set_fit_request" in added and fingerprint(Own()) == before


@pytest.mark.filterwarnings("ignore::simstudy.StudyWarning")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_pyarrow_skips_lines_even_if_they_are_blank_or_within_quotes(tmp_path, end):
    (tmp_path / "a.csv").write_bytes(
        'Title\n\n\n"dose\nin mg",y\n1,a\n2,b\n3,a\n'.replace("\n", end).encode()
    )
    assert read_frame(tmp_path / "a.csv").to_numpy().tolist() == [[1, "a"], [2, "b"], [3, "a"]]


@pytest.mark.filterwarnings("ignore::simstudy.StudyWarning")
def test_pyarrow_takes_no_point_for_a_decimal_mark_that_is_not_proven(tmp_path):
    (tmp_path / "a.csv").write_text("x;z\n" + "7;\n" * 1000 + "1.234;2,5\n")
    assert read_frame(tmp_path / "a.csv")["x"].iloc[-1] == 1234


def test_pyarrow_notices_a_changed_number_in_a_store(tmp_path):
    simstudy.simulate(lambda rng: {"x": rng.random()}, reps=1, seed=1, store=tmp_path)
    number = simstudy.load(tmp_path).table["x"].to_numpy().tobytes()
    (file,) = tmp_path.glob("pieces/*/table-*.parquet")
    file.write_bytes(file.read_bytes().replace(number, bytes(8)))
    with pytest.raises(simstudy.InputError, match="damaged"):
        simstudy.load(tmp_path)
