"""Models by name."""

from collections.abc import Callable
from typing import Any

from simstudy.core.naming import build_named
from simstudy.models.cart import CART
from simstudy.models.knn import KNN

_MODELS: dict[str, Callable[..., Any]] = {
    "cart": CART,
    "knn": KNN,
    "1nn": lambda **params: KNN(n_neighbors=1, **params),
}


def names() -> list[str]:
    """The names that `get` knows."""
    return list(_MODELS)


def get(name: str, **params: Any) -> Any:
    """The classifier of this name, with these parameters."""
    return build_named("model", name, _MODELS, params)
