import os
import signal

from simstudy.engine import grid, load, simulate


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(client, tmp_path, assert_same):
    parent, mark = os.getpid(), tmp_path / "died"

    def trial(rng, sd):
        u = rng.random()
        if u < 0.01 and os.getpid() != parent and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if u > 0.95:
            raise ValueError("high")
        return {"method": "a" if u < 0.5 else "b", "x": rng.normal(0, sd)}

    call = {"design": grid(sd=[1, 9]), "reps": 900, "seed": 1, "target_mcse": {"x": 0.08}}
    serial = simulate(trial, **call)
    assert_same(simulate(trial, **call, executor=client, store=tmp_path / "store"), serial)
    assert mark.exists()
    assert_same(load(tmp_path / "store"), serial)
