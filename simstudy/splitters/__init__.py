"""Ways to build folds, as scikit-learn splitters."""

from simstudy.splitters.balanced import DBSCV, DOBSCV
from simstudy.splitters.base import Splitter
from simstudy.splitters.holdout import Holdout
from simstudy.splitters.registry import get, names
from simstudy.splitters.stratified import SCV

__all__ = ["DBSCV", "DOBSCV", "SCV", "Holdout", "Splitter", "get", "names"]
