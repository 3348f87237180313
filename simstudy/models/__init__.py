"""Classifiers: rpart's tree and nearest neighbours."""

from simstudy.models.cart import CART
from simstudy.models.knn import KNN

__all__ = ["CART", "KNN"]
