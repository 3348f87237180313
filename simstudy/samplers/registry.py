"""Samplers by name."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from simstudy.core.naming import build_named
from simstudy.samplers.assembled import AssembledSMOTE
from simstudy.samplers.base import Sampler
from simstudy.samplers.ccr import CCR
from simstudy.samplers.cleaning import SMOTEIPF, SMOTETomek
from simstudy.samplers.dbsmote import DBSMOTE
from simstudy.samplers.diversity import CDO, DADO, DIWO
from simstudy.samplers.dmwr import DMwRSMOTE
from simstudy.samplers.kmeans_based import MCSMOTE, KMeansSMOTE
from simstudy.samplers.lvq import LVQSMOTE
from simstudy.samplers.mahakil import MAHAKIL
from simstudy.samplers.modular import PREFIX, modular_builder
from simstudy.samplers.polyfit import PolyfitSMOTE
from simstudy.samplers.positional import ClusterUndersample, MostDistant, NearMiss
from simstudy.samplers.random import Oversample, Undersample
from simstudy.samplers.screening import GMMSMOTE, Lee
from simstudy.samplers.smote import SMOTE
from simstudy.samplers.weighted import SMOBD, ProWSyn

_SAMPLERS: dict[str, Callable[..., Sampler]] = {
    "under": Undersample,
    "over": Oversample,
    **{f"smote{percent}": partial(DMwRSMOTE, perc_over=percent) for percent in (100, 200, 500)},
    "smote": SMOTE,
    "smote-tomek": SMOTETomek,
    "smote-ipf": SMOTEIPF,
    "lee": Lee,
    "ccr": CCR,
    "assembled": AssembledSMOTE,
    "prowsyn": ProWSyn,
    "smobd": SMOBD,
    "lvq": LVQSMOTE,
    "gmm": GMMSMOTE,
    "polyfit": PolyfitSMOTE,
    "dado": DADO,
    "diwo": DIWO,
    "dbcdo": CDO,
    "nbcdo": partial(CDO, clustering="nbdos"),
    "dbsmote": DBSMOTE,
    "mahakil": MAHAKIL,
    "kmeans-smote": KMeansSMOTE,
    "mc-smote": MCSMOTE,
    "nearmiss": NearMiss,
    "most-distant": MostDistant,
    "cluster-under": ClusterUndersample,
}


def names() -> list[str]:
    """The names that `get` knows, besides `modular_names()` and "smote" with any percentage (DMwR's SMOTE)."""
    return list(_SAMPLERS)


def get(name: str, **params: Any) -> Sampler:
    """The sampler of this name, with these parameters."""
    key, known = name.strip().lower(), _SAMPLERS
    if percent := re.fullmatch(r"smote(\d+)", key):
        known = {key: partial(DMwRSMOTE, perc_over=int(percent[1]))}
    elif key.startswith(PREFIX):
        known = {key: modular_builder(key)}
    return build_named("sampler", name, known, params)
