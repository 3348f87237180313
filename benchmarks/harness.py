"""What a benchmark case is, and how it is timed."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

_STATUS = Path("/proc/self/status")


class Seconds(float):
    """What a job returns if it has timed itself, as one in R must, to leave out R's start."""


@dataclass
class Case:
    """Jobs take no arguments. The fastest of `peers` sets the ratio. Ours does `units` times a peer's work."""

    feature: str
    interface: str
    input: str
    ours: Callable
    peers: dict[str, Callable] = field(default_factory=dict)
    units: int = 1


def cpu_now():
    """This process and its finished children."""
    return time.process_time() + sum(os.times()[2:4])


def cpu_seconds(job, budget):
    """The median of as many runs as fit the budget. A first run that fits it only warms up."""
    times, started = [], cpu_now()
    while not times or cpu_now() - started < budget:
        before = cpu_now()
        result = job()
        times.append(result if isinstance(result, Seconds) else cpu_now() - before)
    return float(np.median(times[1:] or times))


def with_peak_megabytes(job):
    """The job's result, and how far it raised the resident memory; NaN where Linux does not say."""
    if not _STATUS.exists():
        return job(), np.nan
    Path("/proc/self/clear_refs").write_text("5")
    before, result = _kilobytes("VmRSS"), job()
    return result, (_kilobytes("VmHWM") - before) / 1000


def _kilobytes(name):
    return int(re.search(rf"{name}:\s*(\d+)", _STATUS.read_text())[1])


@cache
def r_has(*packages):
    load = ";".join(f"library({package})" for package in packages)
    return (
        bool(shutil.which("Rscript"))
        and not subprocess.run(["Rscript", "-e", load], capture_output=True).returncode
    )


def r_job(script, *arguments):
    """A job that runs a script of this folder, which prints its own CPU seconds."""
    command = ["Rscript", str(Path(__file__).with_name(script)), *map(str, arguments)]
    return lambda: Seconds(subprocess.run(command, capture_output=True, check=True, text=True).stdout)


def about(rng, size):
    """A size within a quarter of this one, so that nothing is tuned to round numbers."""
    return max(1, round(size * rng.uniform(0.8, 1.25)))


def labelled_table(rng, n, p, *, minority=0.1, ties=False):
    """Normal columns, the first three of which are shifted in the minority. With ties, few distinct values."""
    y = rng.permutation(np.arange(n) < max(round(n * minority), 6)).astype(np.int64)
    X = rng.standard_normal((n, p))
    X[:, :3] += 0.7 * y[:, None]
    return (np.round(1.5 * X) if ties else X), y
