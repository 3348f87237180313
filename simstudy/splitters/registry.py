"""Splitters by name."""

from collections.abc import Callable
from typing import Any

from simstudy.core.naming import build_named
from simstudy.splitters.balanced import DBSCV, DOBSCV
from simstudy.splitters.base import Splitter
from simstudy.splitters.holdout import Holdout
from simstudy.splitters.stratified import SCV

_SPLITTERS: dict[str, Callable[..., Splitter]] = {
    "scv": SCV,
    "dbscv": DBSCV,
    "dobscv": DOBSCV,
    "holdout": Holdout,
}


def names() -> list[str]:
    """The names that `get` knows."""
    return list(_SPLITTERS)


def get(name: str, **params: Any) -> Splitter:
    """The splitter of this name, with these parameters."""
    return build_named("splitter", name, _SPLITTERS, params)
