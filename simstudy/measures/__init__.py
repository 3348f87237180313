"""Measures of a two-class classifier."""

from simstudy.measures.single import score

__all__ = ["score"]
