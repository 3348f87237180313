"""Run a comparison's cases on both sides, and keep those that differ."""

import platform
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import numpy as np

import simstudy
from r_compat.bridge.function import RFunction
from r_compat.bridge.session import RError, RMissingError
from r_compat.check.comparisons import Comparison, in_r
from r_compat.check.sides import Values
from simstudy.core.errors import StudyWarning
from simstudy.data import write_rds

_MOST_SAVED = 5


@dataclass(frozen=True)
class Mismatch:
    case: int
    difference: str
    cause: str
    file: str


@dataclass
class Outcome:
    """`reason` says why cases were not checked. `mismatches` holds the first few, which were saved."""

    check: str
    matched: int = 0
    mismatched: int = 0
    not_checked: int = 0
    reason: str = ""
    mismatches: list[Mismatch] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        if self.mismatched:
            return "MISMATCH"
        return "not checked" if not self.matched else "partly checked" if self.not_checked else "match"


def compare(
    comparison: Comparison, count: int, seed: int, folder: Path, advance: Callable[[], None]
) -> Outcome:
    """Each case has a stream of its own, so the same seed gives it again among any number of others."""
    outcome = Outcome(comparison.title)
    try:
        for package in ("base", *comparison.packages):
            RFunction("function(package) is.environment(loadNamespace(package))")(package)
    except (RMissingError, RError) as error:
        return Outcome(comparison.title, not_checked=count, reason=str(error))
    stream = zlib.crc32(comparison.title.encode())
    for number in range(1, count + 1):
        with warnings.catch_warnings(action="ignore", category=StudyWarning):
            _run_case(
                comparison,
                np.random.default_rng([seed, stream, number]),
                number,
                outcome,
                folder / f"{comparison.part}-{seed}-{stream:08x}-{number}.rds",
            )
        advance()
    return outcome


def _run_case(
    comparison: Comparison, rng: np.random.Generator, number: int, outcome: Outcome, file: Path
) -> None:
    case = comparison.draw(rng)
    ours, theirs = _attempt(lambda: comparison.ours(**case)), _attempt(lambda: comparison.theirs(case))
    if "error" in ours and "error" in theirs:
        outcome.not_checked += 1
        outcome.reason = f"Both sides refused a case: {ours['error']}"
        return
    if not (difference := comparison.difference(ours, theirs)):
        outcome.matched += 1
        return
    outcome.mismatched += 1
    if len(outcome.mismatches) < _MOST_SAVED:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_rds(file, {"case": case, "simstudy": ours, "R": theirs})
        cause = "" if "error" in ours | theirs else comparison.known_cause(case, ours)
        outcome.mismatches.append(Mismatch(number, difference, cause, str(file)))


def _attempt(side: Callable[[], Values]) -> Values:
    try:
        return side()
    except Exception as error:
        return {"error": str(error) or repr(error)}


def versions() -> dict[str, str]:
    """What ran on each side."""
    found = {"simstudy": simstudy.__version__, "Python": platform.python_version(), "Numba": version("numba")}
    try:
        found |= in_r("versions", {"packages": ["rpart", "DMwR", "pROC"]}) | {"rpy2": version("rpy2")}
    except RMissingError:
        found["R"] = "not available"
    return found | {"processor": platform.machine()}
