"""Work through a plan: in this process at first, and on workers once they repay their start."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from queue import Empty, SimpleQueue
from typing import Any

from simstudy.core.errors import InputError
from simstudy.engine.execute import Interrupted, execute
from simstudy.engine.limits import refuse_too_large
from simstudy.engine.manifest import describe_condition
from simstudy.engine.packing import pack
from simstudy.engine.plan import Plan, Task
from simstudy.engine.pools import DaskPool, LocalPool, Pool
from simstudy.engine.study import Study
from simstudy.engine.tables import Batch

WORKER_START_SECONDS = 2.0
BLOCK_SECONDS = 0.3
MOST_ATTEMPTS = 3  # at one block whose worker dies


class WorkerDied(InputError, RuntimeError):
    """The same work keeps killing its worker. That is the user's to mend, so the command line shows no traceback."""


class Dispatcher:
    """Runs every block of a plan. `report` gets each finished batch, and None now and then while waiting."""

    def __init__(self, study: Study, plan: Plan, seed: int, report: Callable[[Batch | None], None]) -> None:
        self._study, self._plan, self._seed, self._report = study, plan, seed, report

    def run(self, workers: int, client: Any) -> None:
        if self._plan.finished == self._plan.total:
            return
        # Packed before any work, so that a study that cannot travel is refused whatever its size.
        packed = pack(self._study) if client is not None or workers > 1 else b""
        start = time.monotonic()
        self._run_here(timed=False)  # kernels compile once, here, rather than in every worker
        refuse_too_large(self._plan)
        if client is not None:
            with closing(DaskPool(packed, self._seed, client)) as cluster:
                self._run_on(cluster)
        elif workers == 1:
            while self._run_here():
                pass
        elif self._run_until_workers_pay(workers, first_seconds=time.monotonic() - start):
            workers = min(workers, self._plan.total - self._plan.finished)
            with closing(LocalPool(packed, self._seed, workers)) as pool:
                # Quick blocks fill the wait; a slow one would keep the workers waiting instead.
                quick = 0 < self._plan.slowest_rep() < WORKER_START_SECONDS / 2
                while quick and not pool.is_ready() and self._run_here():
                    pass
                self._run_on(pool)

    def _run_until_workers_pay(self, workers: int, first_seconds: float) -> bool:
        """Returns False if the plan was finished first."""
        plan = self._plan
        # After so long a first block, timing a second could cost more than a needless start.
        pays = first_seconds > 2 * WORKER_START_SECONDS
        judge_at = time.monotonic() + WORKER_START_SECONDS / 8  # small blocks overstate the work left
        while not pays and self._run_here():
            if time.monotonic() >= judge_at:
                pays = plan.seconds_left() * (1 - 1 / workers) > WORKER_START_SECONDS
                judge_at = time.monotonic() + WORKER_START_SECONDS / 8
        return pays and plan.finished < plan.total

    def _run_here(self, timed: bool = True) -> bool:
        """Run the next block in this process; False if there is none."""
        task = self._plan.next_task(BLOCK_SECONDS)
        if task is None:
            return False
        try:
            batch, seconds = execute(self._study, task, self._seed)
        except Interrupted as interruption:
            self._report(interruption.batch)
            raise KeyboardInterrupt from None
        self._record(batch, seconds if timed else None)
        return True

    def _record(self, batch: Batch, seconds: float | None) -> None:
        self._plan.record(batch, seconds)
        self._report(batch)

    def _run_on(self, pool: Pool) -> None:
        unfinished: set[Task] = set()
        attempts: Counter[Task] = Counter()
        while True:
            try:
                return self._feed(pool, unfinished)
            except pool.lost as error:
                attempts.update(unfinished)
                suspects = [task for task in unfinished if attempts[task] >= MOST_ATTEMPTS]
                if suspects:
                    raise WorkerDied(self._death_notice(suspects)) from error
                pool.restart()

    def _feed(self, pool: Pool, unfinished: set[Task]) -> None:
        """Keep two blocks waiting on each worker, starting with those that a dead worker left unfinished."""
        running: dict[Task, Any] = {}
        done: SimpleQueue[Task] = SimpleQueue()

        def submit(task: Task) -> None:
            unfinished.add(task)
            running[task] = pool.submit(task)
            running[task].add_done_callback(lambda _: done.put(task))

        for left in list(unfinished):
            submit(left)
        while True:
            while len(running) < 2 * pool.size() and (task := self._plan.next_task(pool.block_seconds)):
                submit(task)
            if not running:
                return
            try:
                task = done.get(timeout=0.5)
            except Empty:
                self._report(None)
                continue
            self._record(*running.pop(task).result())
            unfinished.remove(task)

    def _death_notice(self, suspects: list[Task]) -> str:
        places = "; ".join(
            f"replications {reps.start} to {reps[-1]} of {describe_condition(self._study.conditions[index])}"
            for index, reps in sorted(suspects, key=lambda task: (task.condition, task.reps.start))[:6]
        )
        return (
            f"A worker died {MOST_ATTEMPTS} times over the same work: {places}. The usual cause is too little "
            "memory: use fewer workers with workers= (--workers), or smaller data. The other is a crash in "
            "compiled code, such as a model's. A store keeps what was finished, and repeating the call resumes."
        )
