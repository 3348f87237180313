"""Simulation studies that show how much cross-validation lies when data is resampled before it is split."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simstudy.core.version import __version__

if TYPE_CHECKING:
    from simstudy.core.errors import InputError, StudyWarning
    from simstudy.crossval.api import cv_bias
    from simstudy.crossval.results import BiasResults
    from simstudy.engine import Results, grid, replay, simulate
    from simstudy.stores import load

__all__ = [
    "BiasResults",
    "InputError",
    "Results",
    "StudyWarning",
    "__version__",
    "cv_bias",
    "grid",
    "load",
    "replay",
    "simulate",
]

# Names load on first use, so that `simstudy --help` does not wait for pandas, Numba and scikit-learn.
_HOMES = {
    "BiasResults": "crossval.results",
    "InputError": "core.errors",
    "Results": "engine",
    "StudyWarning": "core.errors",
    "cv_bias": "crossval.api",
    "grid": "engine",
    "load": "stores",
    "replay": "engine",
    "simulate": "engine",
}
_ROOMS = ("audit", "data", "measures", "models", "report", "samplers", "splitters", "stats", "theory")


def __getattr__(name: str) -> Any:
    if name in _ROOMS:
        return import_module(f"simstudy.{name}")
    if name in _HOMES:
        return getattr(import_module(f"simstudy.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'simstudy' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_ROOMS])
