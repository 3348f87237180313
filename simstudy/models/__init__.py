"""Classifiers: rpart's tree and nearest neighbours."""

from simstudy.models.cart import CART
from simstudy.models.knn import KNN
from simstudy.models.registry import get, names

__all__ = ["CART", "KNN", "get", "names"]
