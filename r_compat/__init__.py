"""R's numbers without R, and real R inside a study.

`RRandom`, `smote`, `read_rds` and `write_rds` need no R. The other names run R through rpy2.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from r_compat.bridge.convert import RObject
    from r_compat.bridge.estimators import RModel, Rpart, RSampler, RSmote
    from r_compat.bridge.function import RFunction, RTrial
    from r_compat.bridge.session import RError, RMissingError
    from r_compat.dmwr import smote
    from r_compat.generator import RRandom
    from simstudy.data import read_rds, write_rds

__all__ = [
    "RError",
    "RFunction",
    "RMissingError",
    "RModel",
    "RObject",
    "RRandom",
    "RSampler",
    "RSmote",
    "RTrial",
    "Rpart",
    "read_rds",
    "smote",
    "write_rds",
]

# Names load on first use, so that drawing numbers does not wait for pandas and scikit-learn.
_HOMES = {
    "r_compat.bridge.convert": ("RObject",),
    "r_compat.bridge.estimators": ("RModel", "Rpart", "RSampler", "RSmote"),
    "r_compat.bridge.function": ("RFunction", "RTrial"),
    "r_compat.bridge.session": ("RError", "RMissingError"),
    "r_compat.dmwr": ("smote",),
    "r_compat.generator": ("RRandom",),
    "simstudy.data": ("read_rds", "write_rds"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'r_compat' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
