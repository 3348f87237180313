"""Models by name."""

from collections.abc import Callable
from typing import Any

from simstudy.core.naming import build_named, look_up
from simstudy.models import borrowed
from simstudy.models.cart import CART
from simstudy.models.knn import KNN
from simstudy.models.unpruned import GiniTree

_MODELS: dict[str, Callable[..., Any]] = {
    "cart": CART,
    "knn": KNN,
    "1nn": lambda **params: KNN(n_neighbors=1, **params),
    "gini-tree": GiniTree,
    "entropy-tree": borrowed.entropy_tree,
    "random-forest": borrowed.random_forest,
    "logistic": borrowed.logistic,
    "naive-bayes": borrowed.naive_bayes,
    "linear-svm": borrowed.linear_svm,
    "radial-svm": borrowed.radial_svm,
    "mlp": borrowed.mlp,
}
_DEPTHS: dict[str, dict[str, Any]] = {"depth=3": {"max_depth": 3}, "depth=5": {"max_depth": 5}, "full": {}}
_GRIDS: dict[str, dict[str, dict[str, Any]]] = {
    "gini-tree": _DEPTHS,
    "entropy-tree": _DEPTHS,
    "knn": {
        f"k={k} {weights}": {"n_neighbors": k, "weights": weights, "standardize": True}
        for k in (5, 7)
        for weights in ("uniform", "distance")
    },
    "linear-svm": {f"C={cost}": {"C": cost} for cost in (1, 10)},
    "mlp": {f"{share:g}p units": {"units_per_column": share} for share in (1, 0.5, 0.1)},
}


def names() -> list[str]:
    """The names that `get` knows."""
    return list(_MODELS)


def get(name: str, **params: Any) -> Any:
    """The classifier of this name, with these parameters."""
    return build_named("model", name, _MODELS, params)


def grid(*families: str) -> dict[str, Any]:
    """The settings that Szeghalmy & Fazekas (2023) try, as `{name: model}`, ready for `cv_bias(model=...)`.

    The families are "gini-tree", "entropy-tree", "knn", "linear-svm" and "mlp"; by default all. A model's
    name is its family, a space and its setting, as in "knn k=5 uniform".
    """
    known = {family: family for family in _GRIDS}
    return {
        f"{family} {setting}": get(family, **params)
        for family in (look_up("model grid", name, known) for name in families or known)
        for setting, params in _GRIDS[family].items()
    }
