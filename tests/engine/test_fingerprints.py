import os
import runpy
import subprocess
import sys
from dataclasses import dataclass
from functools import lru_cache, partial
from types import ModuleType

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from simstudy.engine import fingerprint

SCRIPT = """
SCALE = 2
UNUSED = 1
def helper(x):
    return x + 1 if x < 5 else helper(x - 1)
class Model:
    def fit(self): return 7
def trial(rng, power=3):
    return [helper(x) * SCALE for x in range(Model().fit())]
"""


@dataclass(frozen=True)
class Source:
    n: int


def times(k):
    return lambda x: k * x


def distinct_objects():
    frame = pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})
    return [
        *(1, 1.0, "1", True, None, [1], (1,), {1}, {1: 1}, [[1], 2], [1, [2]]),
        *(np.zeros(4), np.zeros((2, 2)), np.zeros(4, int), np.arange(5000.0), np.arange(5000.0) % 4999),
        *(
            frame,
            frame.assign(b=["x", "z"]),
            frame.rename(columns={"a": "c"}),
            frame.astype({"b": "category"}),
        ),
        *(times(1), times(2), lru_cache(times(1)), lru_cache(times(2)), np.mean, np.median, np.sin, np.cos),
        *(partial(max, 1), partial(max, 2), partial(min, 1), Source(1), Source(2)),
        *(KFold(3), KFold(4), Ridge(), Ridge(2), Ridge().fit([[0], [1]], [0, 1])),
        *(make_pipeline(StandardScaler(), Ridge()), make_pipeline(StandardScaler(), Ridge(2))),
        *(np.random.default_rng(1), np.random.default_rng(2)),
    ]


def test_equal_objects_match_and_others_do_not():
    marks = list(map(fingerprint, distinct_objects()))
    assert marks == list(map(fingerprint, distinct_objects()))
    assert len(set(marks)) == len(marks)
    matrix = np.arange(6).reshape(2, 3)
    assert fingerprint(matrix) == fingerprint(np.asfortranarray(matrix))


def test_a_function_counts_with_all_that_it_uses_and_nothing_else(tmp_path):
    def mark(text):
        path = tmp_path / "study.py"
        path.write_text(text)
        return fingerprint(runpy.run_path(str(path))["trial"])

    original = mark(SCRIPT)
    for old, new in [("SCALE = 2", "SCALE = 3"), ("x + 1", "x - 1"), ("return 7", "return 8"), ("=3", "=4")]:
        assert mark(SCRIPT.replace(old, new)) != original
    reworded = SCRIPT.replace("UNUSED = 1", "# Moved down.\n\n").replace("=3):", '=3):\n    """Docs."""')
    assert mark(reworded) == original


def test_a_users_module_counts_however_it_is_imported(tmp_path, monkeypatch):
    def inside():
        import own_helpers

        return own_helpers.scale

    def marks(text):
        (tmp_path / "own_helpers.py").write_text(text)
        module = ModuleType("own_helpers")
        vars(module).update(runpy.run_path(str(tmp_path / "own_helpers.py")))
        return fingerprint(inside), fingerprint(lambda: module.scale)

    monkeypatch.syspath_prepend(tmp_path)
    assert marks("scale = 1") == marks("scale = 1  # unchanged")
    assert not set(marks("scale = 1")) & set(marks("scale = 2"))


def test_code_counts_as_it_runs_even_if_its_file_was_edited_since(tmp_path):
    path = tmp_path / "study.py"
    path.write_text("def trial(): return 1")
    stale = runpy.run_path(str(path))["trial"]
    path.write_text("def trial(): return 2")
    assert fingerprint(stale) != fingerprint(runpy.run_path(str(path))["trial"])


def test_fingerprints_are_the_same_in_every_process():
    code = """
import dataclasses, threading, numpy as np, pandas as pd
from random import gauss
from numpy.random import normal
from scipy import stats
from sklearn.linear_model import Ridge
from simstudy.engine import fingerprint
@dataclasses.dataclass
class Source:
    names: frozenset = frozenset("abcdef")
class Own(Ridge):
    def fit(self, X, y, sample_weight=None): return super().fit(X, y)
data = [Source(), Own(), stats.t(3), threading.Lock(), pd.DataFrame({"a": ["x", None]})]
print(fingerprint(lambda x: (x in {"p", "q", "r"}, data, gauss, normal)))
"""
    runs = [
        subprocess.run(
            [sys.executable, "-c", code],
            env={**os.environ, "PYTHONHASHSEED": salt},
            capture_output=True,
            check=True,
        )
        for salt in "12"
    ]
    assert runs[0].stdout == runs[1].stdout
