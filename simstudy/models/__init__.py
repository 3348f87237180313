"""Classifiers: rpart's tree, nearest neighbours, and the other models of the published protocols by name."""

from simstudy.models.cart import CART
from simstudy.models.knn import KNN
from simstudy.models.registry import get, grid, names
from simstudy.models.unpruned import GiniTree

__all__ = ["CART", "KNN", "GiniTree", "get", "grid", "names"]
