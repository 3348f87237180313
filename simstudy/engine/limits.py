"""Limits of size, far above real studies, so that a typo is refused at once."""

import os

from simstudy.core.errors import InputError
from simstudy.engine.plan import Plan

MOST_CONDITIONS = 1_000_000
MOST_REPLICATIONS = 1_000_000_000  # over all conditions
MOST_WORKERS = 1024


def refuse_too_large(plan: Plan) -> None:
    """Judge by the replications so far whether the results can fit in this machine's memory."""
    if not hasattr(os, "sysconf"):  # Windows
        return
    cells = (column for batch in plan.batches for table in batch.block.values() for column in table.values())
    size = sum(getattr(column, "codes", column).nbytes for column in cells)
    needed = 2 * size / plan.finished * plan.certain_reps()  # the blocks, and the tables made from them
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if needed > memory:
        raise InputError(
            f"The results of {plan.certain_reps():,} replications would need at least {needed / 1e9:,.0f} GB "
            f"of memory, and this machine has {memory / 1e9:,.0f} GB. Ask for fewer, or keep fewer outputs."
        )
