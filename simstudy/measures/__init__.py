"""Measures of a two-class classifier."""

from simstudy.measures.registry import names
from simstudy.measures.single import score

__all__ = ["names", "score"]
