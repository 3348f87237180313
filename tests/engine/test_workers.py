import os
import signal
import subprocess
import sys
import threading
import warnings
from functools import partial
from random import gauss

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from simstudy import InputError
from simstudy.engine import dispatch, grid, load, simulate


def awkward_trial():
    """A closure that draws from every kind of generator, and sometimes warns or fails."""

    def trial(rng, sd):
        u = rng.random()
        if u < 0.1:
            warnings.warn("low", stacklevel=1)
        if u > 0.9 or sd == 0:
            raise ValueError("high")
        threads = max(library["num_threads"] for library in threadpool_info()) if u < 0.01 else 1
        assert threads == 1 and threading.current_thread() is threading.main_thread()
        return {
            "x": rng.normal(0, sd),
            "child": rng.spawn(1)[0].random(),
            "a": frozen(),
            "b": gauss(0, 1),
        }

    frozen = partial(np.random.normal, 1)  # holds the global generator, as SciPy's distributions do
    return trial


@pytest.mark.filterwarnings("ignore::simstudy.StudyWarning")
def test_results_do_not_depend_on_workers(eager_workers, assert_same, tmp_path):
    call = {"design": grid(sd=[0, 1, 9]), "reps": 700, "seed": 1, "target_mcse": {"x": 0.06}}
    serial = simulate(awkward_trial(), **call)
    assert not eager_workers
    assert_same(simulate(awkward_trial(), **call, workers=2, store=tmp_path), serial)
    assert sum(len(task.reps) for task in eager_workers) == serial.finished - 1
    assert serial.status.state.tolist() == ["failed", "precise", "complete"]
    assert set(serial.failures.error) == {"ValueError: high"}
    assert_same(load(tmp_path), serial)


def test_a_small_study_starts_no_workers(monkeypatch, assert_same):
    monkeypatch.setattr(dispatch, "LocalPool", None)
    monkeypatch.setattr(dispatch, "WORKER_START_SECONDS", 60)
    runs = [
        simulate(lambda rng, n: {"x": rng.random()}, grid(n=[1, 2]), reps=6, seed=1, workers=workers)
        for workers in (1, -1)
    ]
    assert_same(*runs)


def test_a_dead_workers_blocks_are_run_again(eager_workers, assert_same, tmp_path):
    parent, mark = os.getpid(), tmp_path / "died"

    def trial(rng):
        u = rng.random()
        if u < 0.05 and os.getpid() != parent and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return {"u": u}

    assert_same(simulate(trial, reps=200, seed=1, workers=2), simulate(trial, reps=200, seed=1))
    assert mark.exists()


def test_work_that_always_kills_its_worker_ends_the_run(eager_workers, monkeypatch, tmp_path):
    monkeypatch.setattr(dispatch, "MOST_ATTEMPTS", 2)
    parent = os.getpid()
    with pytest.raises(RuntimeError, match=r"worker died 2 times.*2 to 2 of n=3.*--workers") as caught:
        simulate(
            lambda rng, n: {"x": 1} if os.getpid() == parent else os._exit(1),
            grid(n=3),
            workers=2,
            store=tmp_path,
        )
    assert isinstance(caught.value, InputError)  # which the command line prints without a traceback
    assert load(tmp_path).finished == 1


def test_a_study_that_cannot_travel_is_refused_at_once():
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be sent to workers"):
        simulate(lambda rng: {"x": lock.locked()}, reps=2, workers=2)


def test_a_script_needs_no_main_guard_and_late_libraries_get_one_thread(tmp_path):
    (tmp_path / "helpers.py").write_text("def answer(): return 42")
    script = tmp_path / "study.py"
    script.write_text("""
import os, helpers, simstudy, simstudy.engine.dispatch
open(helpers.__file__, 'w').write('def answer(): return -1')  # workers must run what the parent imported
simstudy.engine.dispatch.WORKER_START_SECONDS = 0
print("started")
def trial(rng):
    import scipy.linalg, threadpoolctl
    assert helpers.answer() == 42
    return {"pid": os.getpid(), "threads": max(i["num_threads"] for i in threadpoolctl.threadpool_info())}
table = simstudy.simulate(trial, reps=6, workers=2).table
print(sum(table.pid != os.getpid()), table.threads.max())
""")
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (ran.stdout.split(), ran.stderr) == (["started", "5", "1"], "")
