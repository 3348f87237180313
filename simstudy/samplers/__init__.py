"""Samplers that rebalance two classes, each with `fit_resample(X, y)`."""

from simstudy.samplers.assembled import AssembledSMOTE
from simstudy.samplers.base import OneByOneSampler, Sampler
from simstudy.samplers.ccr import CCR
from simstudy.samplers.cleaning import SMOTEIPF, SMOTETomek
from simstudy.samplers.dmwr import DMwRSMOTE
from simstudy.samplers.grids import parameter_grid
from simstudy.samplers.lvq import LVQSMOTE
from simstudy.samplers.modular import ModularSMOTE, modular_names
from simstudy.samplers.polyfit import PolyfitSMOTE
from simstudy.samplers.positional import ClusterUndersample, MostDistant, NearMiss
from simstudy.samplers.random import Oversample, Undersample
from simstudy.samplers.registry import get, names
from simstudy.samplers.screening import GMMSMOTE, Lee
from simstudy.samplers.smote import SMOTE
from simstudy.samplers.weighted import SMOBD, ProWSyn

__all__ = [
    "CCR",
    "GMMSMOTE",
    "LVQSMOTE",
    "SMOBD",
    "SMOTE",
    "SMOTEIPF",
    "AssembledSMOTE",
    "ClusterUndersample",
    "DMwRSMOTE",
    "Lee",
    "ModularSMOTE",
    "MostDistant",
    "NearMiss",
    "OneByOneSampler",
    "Oversample",
    "PolyfitSMOTE",
    "ProWSyn",
    "SMOTETomek",
    "Sampler",
    "Undersample",
    "get",
    "modular_names",
    "names",
    "parameter_grid",
]
