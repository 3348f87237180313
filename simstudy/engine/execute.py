"""Run one block under the same conditions in every process."""

import sys
import threading
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from simstudy.core.threads import single_threaded
from simstudy.engine.plan import Task
from simstudy.engine.study import Study
from simstudy.engine.tables import Batch

T = TypeVar("T")

# Warning filters, thread limits and the global generators belong to a whole process.
_ONE_BLOCK_AT_A_TIME = threading.RLock()


class Interrupted(KeyboardInterrupt):
    """Ctrl-C inside a block. A study may raise it to save the replications that it had finished."""

    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self.batch = batch


def execute(study: Study, task: Task, seed: int) -> tuple[Batch, float]:
    """Run a block, and return it with its seconds."""
    block, seconds = on_one_thread(lambda: study.run_block(task.condition, task.reps, seed))
    return Batch(task.condition, task.reps, block), seconds


def on_one_thread(work: Callable[[], T]) -> tuple[T, float]:
    """Do and time `work` with BLAS and OpenMP on one thread, since threaded sums round differently."""
    with _ONE_BLOCK_AT_A_TIME, np.errstate(all="warn", under="ignore"):
        while True:
            libraries = _threaded_libraries(len(sys.modules))
            with single_threaded(libraries):
                start = time.perf_counter()
                result = work()
                seconds = time.perf_counter() - start
                now = _threaded_libraries(len(sys.modules))
                # A library that the work itself loaded escaped the limit, so the work is done again.
                if len(now) == len(libraries) or all(library.num_threads == 1 for library in now):
                    return result, seconds


@lru_cache(maxsize=1)
def _threaded_libraries(modules_loaded: int) -> list[Any]:
    """The search takes milliseconds, so it is repeated only after an import."""
    return list(ThreadpoolController().lib_controllers)
