"""Worker processes on this machine, or a dask cluster. Either receives the study once."""

import os
import pickle
import shutil
import signal
import tempfile
import threading
import time
import uuid
import warnings
from pathlib import Path
from typing import Any, Protocol

from simstudy.engine.execute import execute
from simstudy.engine.plan import Task
from simstudy.engine.study import Study
from simstudy.engine.tables import Batch

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_studies: dict[str, Study] = {}  # in a worker: the study that it last unpacked


class Pool(Protocol):
    """Somewhere to run blocks."""

    block_seconds: float
    lost: type[BaseException]  # what a future raises when its worker died

    def size(self) -> int:
        """How many blocks can run at once."""

    def submit(self, task: Task) -> Any:
        """A future of `execute`'s result."""

    def restart(self) -> None:
        """Recover from a dead worker."""

    def close(self) -> None: ...


class LocalPool:
    """Fresh processes, never forked, which need no `__main__` guard and run blocks on their main thread."""

    block_seconds = 0.3

    def __init__(self, packed: bytes, seed: int, workers: int) -> None:
        from joblib.externals.loky import BrokenProcessPool

        self.lost: type[BaseException] = BrokenProcessPool
        self._seed, self._workers = seed, workers
        # Through a file all workers read the study at once; through their pipes they would start in turn.
        self._file = Path(tempfile.mkdtemp(prefix="simstudy-")) / "study"
        self._file.write_bytes(packed)
        self._executor = self._start()
        self._greeting = self._executor.submit(_greet, self._file)

    def is_ready(self) -> bool:
        return bool(self._greeting.done())

    def size(self) -> int:
        return self._workers

    def submit(self, task: Task) -> Any:
        return self._executor.submit(_run_from_file, self._file, task, self._seed)

    def restart(self) -> None:
        self._executor.shutdown(kill_workers=True)
        self._executor = self._start()

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)
        shutil.rmtree(self._file.parent, ignore_errors=True)

    def _start(self) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        return ProcessPoolExecutor(
            self._workers,
            initializer=_prepare_worker,
            initargs=(os.getpid(), self._file.parent),
            env=dict.fromkeys(_THREAD_LIMITS, "1"),
        )


class DaskPool:
    """A user's dask.distributed client. Results come back over its connections, so no disk is shared."""

    block_seconds = 1.0

    def __init__(self, packed: bytes, seed: int, client: Any) -> None:
        from distributed import KilledWorker

        self.lost: type[BaseException] = KilledWorker
        self._seed, self._client, self._token = seed, client, uuid.uuid4().hex
        self._size, self._counted_at = 1, -float("inf")
        # Unlike scattered data, a task's result outlives its worker and can wait for the first to arrive.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._packed = client.submit(bytes, packed, key=f"simstudy-{self._token}")

    def size(self) -> int:
        if time.monotonic() - self._counted_at > 2:  # workers of a batch system come and go
            self._size, self._counted_at = max(1, len(self._client.nthreads())), time.monotonic()
        return self._size

    def submit(self, task: Task) -> Any:
        # dask looks inside tuples, so the task travels as plain numbers.
        where = (task.condition, task.reps.start, task.reps.stop)
        return self._client.submit(_run_from_bytes, self._token, self._packed, *where, self._seed, pure=False)

    def restart(self) -> None:
        """dask replaces its own workers."""

    def close(self) -> None:
        self._packed.cancel()  # and with it every block that still waits


def _prepare_worker(parent: int, folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, and ends its workers
    threading.Thread(target=_exit_with, args=(parent, folder), daemon=True).start()


def _exit_with(parent: int, folder: Path) -> None:
    """Leave nothing behind when the parent is killed."""
    while os.getppid() == parent:
        time.sleep(0.5)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def _unpacked(token: str, source: Path | bytes) -> Study:
    study = _studies.get(token)
    if study is None:
        _studies.clear()
        study = _studies[token] = pickle.loads(source.read_bytes() if isinstance(source, Path) else source)
    return study


def _greet(file: Path) -> None:
    _unpacked(str(file), file)


def _run_from_file(file: Path, task: Task, seed: int) -> tuple[Batch, float]:
    return execute(_unpacked(str(file), file), task, seed)


def _run_from_bytes(
    token: str, packed: bytes, condition: int, start: int, stop: int, seed: int
) -> tuple[Batch, float]:
    return execute(_unpacked(token, packed), Task(condition, range(start, stop)), seed)
