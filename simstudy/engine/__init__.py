"""A Monte Carlo engine for any study: designs, running, the store and results."""

from simstudy.engine.capture import catch_warnings, describe_error, take_messages
from simstudy.engine.design import grid
from simstudy.engine.fingerprints import fingerprint
from simstudy.engine.results import Results
from simstudy.engine.runner import run
from simstudy.engine.simulation import replay, simulate
from simstudy.engine.store import load
from simstudy.engine.study import Block, Columns, Condition, Study

__all__ = [
    "Block",
    "Columns",
    "Condition",
    "Results",
    "Study",
    "catch_warnings",
    "describe_error",
    "fingerprint",
    "grid",
    "load",
    "replay",
    "run",
    "simulate",
    "take_messages",
]
