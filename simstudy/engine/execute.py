"""Run one block under the same conditions in every process."""

import io
import pickle
import sys
import threading
import time
from functools import lru_cache
from typing import Any

import cloudpickle
import numpy as np
from threadpoolctl import ThreadpoolController

from simstudy.core.errors import InputError
from simstudy.engine.plan import Task
from simstudy.engine.study import Study
from simstudy.engine.tables import Batch

# Warning filters, thread limits and the global generators belong to a whole process.
_ONE_BLOCK_AT_A_TIME = threading.RLock()


class Interrupted(KeyboardInterrupt):
    """Ctrl-C inside a block. A study may raise it to save the replications that it had finished."""

    def __init__(self, batch: Batch) -> None:
        super().__init__()
        self.batch = batch


def execute(study: Study, task: Task, seed: int) -> tuple[Batch, float]:
    """Run a block on one thread, since threaded sums round differently. Returns it with its seconds."""
    with _ONE_BLOCK_AT_A_TIME, np.errstate(all="warn", under="ignore"):
        while True:
            libraries = _threaded_libraries(len(sys.modules))
            with libraries.limit(limits=1):
                start = time.perf_counter()
                block = study.run_block(task.condition, task.reps, seed)
                seconds = time.perf_counter() - start
                now = _threaded_libraries(len(sys.modules))
                # A library that the block itself loaded escaped the limit, so the block is run again.
                if len(now) == len(libraries) or all(info["num_threads"] == 1 for info in now.info()):
                    return Batch(task.condition, task.reps, block), seconds


@lru_cache(maxsize=1)
def _threaded_libraries(modules_loaded: int) -> Any:
    """The search takes milliseconds, so it is repeated only after an import."""
    return ThreadpoolController()


def numpy_global_generator() -> np.random.RandomState:
    """The generator behind `np.random.normal` and the like."""
    generator: np.random.RandomState = np.random.mtrand._rand
    return generator


class _StudyPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, obj: object) -> Any:
        # SciPy's distributions hold the global generator. A copy would repeat its numbers in every worker.
        if obj is numpy_global_generator():
            return numpy_global_generator, ()
        return super().reducer_override(obj)


def pack(study: Study) -> bytes:
    """The study as it travels to workers. These bytes are never stored with results."""
    buffer = io.BytesIO()
    try:
        _StudyPickler(buffer).dump(study)
    except (pickle.PicklingError, TypeError, ValueError, AttributeError, NotImplementedError) as error:
        raise InputError(
            f"The study cannot be sent to workers ({error}). Create open files, connections and locks "
            "inside the function that uses them, or use workers=1."
        ) from error
    return buffer.getvalue()
