import pandas as pd
import pytest

from simstudy.engine import dispatch, pools


@pytest.fixture
def eager_workers(monkeypatch):
    """Send even the smallest study to workers, and return the tasks that they were given."""
    monkeypatch.setattr(dispatch, "WORKER_START_SECONDS", 0)
    sent, submit = [], pools.LocalPool.submit
    monkeypatch.setattr(pools.LocalPool, "submit", lambda pool, task: sent.append(task) or submit(pool, task))
    return sent


@pytest.fixture(scope="session")
def assert_same():
    def check(left, right):
        assert list(left.tables) == list(right.tables)
        for name in left.tables:
            pd.testing.assert_frame_equal(left.tables[name], right.tables[name], check_exact=True)
        pd.testing.assert_frame_equal(left.status, right.status)
        assert (left.seed, left.reps, left.kind) == (right.seed, right.reps, right.kind)

    return check
