import errno
import json
import os
import random
import runpy
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pyarrow.parquet as pq
import pytest

from simstudy import InputError
from simstudy.engine import grid, load, simulate, writer


class Counted:
    """A trial that counts its calls outside its fingerprint, and can be interrupted."""

    def __init__(self, interrupt_at=None):
        self.calls, self.interrupt_at = 0, interrupt_at

    def __reduce__(self):
        return Counted, ()

    def __call__(self, rng, n):
        self.calls += 1
        if self.calls == self.interrupt_at:
            raise KeyboardInterrupt
        return {"x": rng.normal(size=n).mean()}


def scaled(scale, data):
    return lambda rng, n: {"x": rng.normal() * scale + data[0]}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def saving_often(monkeypatch):
    monkeypatch.setattr(writer, "SAVE_SECONDS", 0)


def test_an_interrupted_run_says_how_far_it_got_and_resumes(tmp_path, assert_same):
    with pytest.raises(KeyboardInterrupt):
        simulate(Counted(interrupt_at=5), grid(n=3), reps=10, store=tmp_path)
    partial = load(tmp_path)
    assert partial.summary().reps.tolist() == [4]
    assert not partial.complete and "repeat the call" in repr(partial)
    trial = Counted()
    resumed = simulate(trial, grid(n=3), reps=10, store=tmp_path)
    assert trial.calls == 6 and resumed.complete
    assert_same(resumed, simulate(Counted(), grid(n=3), reps=10, seed=partial.seed))
    assert load(tmp_path).elapsed == pytest.approx(resumed.elapsed) and resumed.elapsed > partial.elapsed


def test_more_replications_and_conditions_extend_a_store(tmp_path, assert_same):
    simulate(Counted(), grid(n=[20, 40]), reps=5, seed=1, store=tmp_path)
    trial, design = Counted(), grid(n=[10, 40, 20])
    extended = simulate(trial, design, reps=8, store=tmp_path)
    assert trial.calls == 8 + 3 + 3
    assert_same(extended, simulate(Counted(), design, reps=8, seed=1))
    assert_same(load(tmp_path), extended)


@pytest.mark.parametrize("first_reps", [30, 200, 230, 2000])
def test_a_precision_target_gives_one_result_however_it_is_reached(tmp_path, first_reps, assert_same):
    call = {"design": grid(n=[1, 100]), "seed": 1, "target_mcse": {"x": 0.05}}
    simulate(Counted(), **call, reps=first_reps, store=tmp_path)
    assert_same(
        simulate(Counted(), **call, reps=2000, store=tmp_path), simulate(Counted(), **call, reps=2000)
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"design": grid(n=[20, 80])}, "n=40 is no longer in the design.*n=80"),
        ({"seed": 2}, "seed was 1 and is now 2"),
        ({"reps": 2}, "reps was 3"),
        ({"trial": scaled(3, np.zeros(9))}, "scale changed from 2 to 3"),
        ({"trial": scaled(2, np.ones(9))}, "data changed"),
        ({"trial": lambda rng, n: {"x": 1}}, "trial_source changed"),
        ({"target_mcse": {"x": 1}}, "target_mcse changed"),
    ],
)
def test_a_different_study_is_refused_by_name(tmp_path, change, message):
    call = {"trial": scaled(2, np.zeros(9)), "design": grid(n=[20, 40]), "reps": 3, "seed": 1}
    simulate(**call, store=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=message):
        simulate(**{**call, **change}, store=tmp_path)
    assert contents(tmp_path) == before


def test_another_object_under_the_same_name_is_refused(tmp_path):
    simulate(Counted(), grid(n={"small": 2}), reps=2, store=tmp_path)
    with pytest.raises(InputError, match="objects of n='small' changed"):
        simulate(Counted(), grid(n={"small": 3}), reps=2, store=tmp_path)


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json"])
def test_a_folder_that_is_not_a_store_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text('{"name": "mine"}')
    for path in (tmp_path, tmp_path / name):
        with pytest.raises(InputError, match="not a simstudy store"):
            simulate(Counted(), grid(n=1), reps=2, store=path)
        with pytest.raises(InputError, match="not a simstudy store"):
            load(path)
    assert contents(tmp_path) == {tmp_path / name: b'{"name": "mine"}'}


def test_a_later_format_is_refused_and_other_versions_are_recorded(tmp_path):
    simulate(Counted(), grid(n=1), reps=2, store=tmp_path)
    path = tmp_path / "manifest.json"
    manifest = json.loads(path.read_text())
    path.write_text(json.dumps({**manifest, "versions": {"numpy": "1.0"}}))
    simulate(Counted(), grid(n=1), reps=3, store=tmp_path)
    assert load(tmp_path).versions["numpy"] == f"1.0, {np.__version__}"
    path.write_text(json.dumps({**manifest, "simstudy_store": 2}))
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        load(tmp_path)


def test_a_full_disk_leaves_a_store_that_resumes(tmp_path, saving_often, monkeypatch, assert_same):
    write_table = pq.write_table

    def fill_up(table, file, **options):
        if len(list(tmp_path.glob("pieces/0*"))) < 2:
            return write_table(table, file, **options)
        file.write(b"PAR1")
        file.flush()
        assert load(tmp_path).finished == 2  # half a piece is never seen
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
        patch.setattr(pq, "write_table", fill_up)
        simulate(Counted(), grid(n=1), reps=50, seed=1, store=tmp_path)
    resumed = simulate(Counted(), grid(n=1), reps=50, store=tmp_path)
    assert_same(resumed, simulate(Counted(), grid(n=1), reps=50, seed=1))


def test_a_manifest_cut_short_leaves_the_old_one(tmp_path, monkeypatch, assert_same):
    before = simulate(Counted(), grid(n=1), reps=2, seed=1, store=tmp_path)

    def fill_up(descriptor):
        os.ftruncate(descriptor, 10)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(InputError, match="No space left"):
        simulate(Counted(), grid(n=1), reps=3, store=tmp_path)
    assert_same(load(tmp_path), before)


def test_a_damaged_piece_is_named_and_can_be_run_again(tmp_path, saving_often, assert_same):
    whole = simulate(Counted(), grid(n=1), reps=50, seed=1, store=tmp_path)
    file = sorted(tmp_path.glob("pieces/*/*.parquet"))[1]
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(InputError, match=f"{file.parent.name} is damaged"):
        load(tmp_path)
    shutil.rmtree(file.parent)
    assert load(tmp_path).finished == 49
    assert_same(simulate(Counted(), grid(n=1), reps=50, store=tmp_path), whole)


def test_pieces_are_merged_and_count_once_meanwhile(tmp_path, saving_often, monkeypatch, assert_same):
    monkeypatch.setattr(writer, "MERGE_EVERY", 4)
    call = {"design": grid(n=range(1, 10)), "reps": 1, "seed": 1, "store": tmp_path}
    with monkeypatch.context() as patch:
        patch.setattr(writer.Writer, "_remove_leftovers", lambda self: None)
        whole = simulate(Counted(), **call)
    assert len(list(tmp_path.glob("pieces/*"))) == 9
    assert_same(load(tmp_path), whole)
    assert_same(simulate(Counted(), **call), whole)
    assert len(list(tmp_path.glob("pieces/*"))) == 3


KILLABLE = """
import os, sys, time, simstudy
from simstudy.engine import dispatch, writer

def trial(rng, n):
    time.sleep(0.001)
    if rng.random() < 0.1:
        raise ValueError("unlucky")
    return {"method": "mean", "x": rng.normal(size=n).mean()}
def study(store):
    return simstudy.simulate(trial, simstudy.grid(n=[2, 3]), reps=400, seed=1, store=store)
if __name__ == "__main__":
    writer.SAVE_SECONDS, writer.MERGE_EVERY, dispatch.BLOCK_SECONDS = 0, 3, 0.002
    for line in sys.stdin:  # each line starts a run, without paying for the imports again
        if os.fork() == 0:
            print(os.getpid(), flush=True)
            study(sys.argv[1])
            time.sleep(60)
            os._exit(0)
        os.wait()
        print("ended", flush=True)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
def test_a_run_killed_twenty_times_equals_an_unbroken_one(tmp_path, assert_same):
    script, store = tmp_path / "study.py", tmp_path / "store"
    script.write_text(KILLABLE)
    study = runpy.run_path(str(script))["study"]
    moments, reached = random.Random(1), [0]
    command = [sys.executable, script, store]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as launcher:
        for kill in range(20):
            print(file=launcher.stdin, flush=True)
            child = int(launcher.stdout.readline())
            try:
                if kill % 4 == 3:  # some kills wait for progress; the others may strike during the start
                    wait_until(lambda: finished(store) > reached[-1] or finished(store) == 800)
                if kill == 3:
                    with pytest.raises(InputError, match="Another run is writing"):
                        study(store)
                time.sleep(moments.uniform(0, 0.05))
            finally:
                os.kill(child, signal.SIGKILL)
            assert launcher.stdout.readline() == "ended\n"
            reached.append(finished(store))
    assert reached == sorted(reached) and any(0 < count < 800 for count in reached)
    assert_same(study(store), study(None))


def finished(store):
    return load(store).finished if (store / "manifest.json").exists() else 0


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_results_too_large_for_memory_are_refused_and_the_typo_can_be_mended(tmp_path):
    def trial(rng):
        return [{"x": 1.0}] * 5000

    with pytest.raises(InputError, match="GB of memory"):
        simulate(trial, reps=10**9, store=tmp_path)
    assert simulate(trial, reps=2, store=tmp_path).complete
