"""Ways to build folds, as scikit-learn splitters."""

from simstudy.splitters.registry import get, names
from simstudy.splitters.stratified import SCV

__all__ = ["SCV", "get", "names"]
