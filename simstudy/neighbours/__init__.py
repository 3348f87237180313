"""The one nearest-neighbour search: exact, with ties going to the row listed first."""

from simstudy.neighbours.metric import FACTOR, INVERTED_FACTOR, NUMERIC
from simstudy.neighbours.search import Neighbours, nearest, nearest_in_parts

__all__ = ["FACTOR", "INVERTED_FACTOR", "NUMERIC", "Neighbours", "nearest", "nearest_in_parts"]
