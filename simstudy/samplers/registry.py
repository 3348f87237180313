"""Samplers by name."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from simstudy.core.naming import build_named
from simstudy.samplers.base import Sampler
from simstudy.samplers.dmwr import DMwRSMOTE
from simstudy.samplers.random import Oversample, Undersample

_SAMPLERS: dict[str, Callable[..., Sampler]] = {
    "under": Undersample,
    "over": Oversample,
    **{f"smote{percent}": partial(DMwRSMOTE, perc_over=percent) for percent in (100, 200, 500)},
}


def names() -> list[str]:
    """The names that `get` knows. Besides them, "smote" followed by any percentage is DMwR's SMOTE."""
    return list(_SAMPLERS)


def get(name: str, **params: Any) -> Sampler:
    """The sampler of this name, with these parameters."""
    if percent := re.fullmatch(r"smote(\d+)", name.strip().lower()):
        return build_named(
            "sampler", name, {percent[0]: partial(DMwRSMOTE, perc_over=int(percent[1]))}, params
        )
    return build_named("sampler", name, _SAMPLERS, params)
