"""Samplers that rebalance two classes, each with `fit_resample(X, y)`."""

from simstudy.samplers.assembled import AssembledSMOTE
from simstudy.samplers.base import OneByOneSampler, Sampler
from simstudy.samplers.ccr import CCR
from simstudy.samplers.cleaning import SMOTEIPF, SMOTETomek
from simstudy.samplers.dbsmote import DBSMOTE
from simstudy.samplers.diversity import (
    CDO,
    DADO,
    DIWO,
    NOAH,
    diversity_losses,
    solow_polasky,
    thin_by_diversity,
)
from simstudy.samplers.dmwr import DMwRSMOTE
from simstudy.samplers.grids import parameter_grid
from simstudy.samplers.kmeans_based import MCSMOTE, KMeansSMOTE
from simstudy.samplers.lvq import LVQSMOTE
from simstudy.samplers.mahakil import MAHAKIL
from simstudy.samplers.modular import ModularSMOTE, modular_names
from simstudy.samplers.polyfit import PolyfitSMOTE
from simstudy.samplers.positional import ClusterUndersample, MostDistant, NearMiss
from simstudy.samplers.random import Oversample, Undersample
from simstudy.samplers.rarefy import ThinMinority
from simstudy.samplers.recipes import Sample
from simstudy.samplers.registry import get, names
from simstudy.samplers.screening import GMMSMOTE, Lee
from simstudy.samplers.smote import SMOTE
from simstudy.samplers.weighted import SMOBD, ProWSyn

__all__ = [
    "CCR",
    "CDO",
    "DADO",
    "DBSMOTE",
    "DIWO",
    "GMMSMOTE",
    "LVQSMOTE",
    "MAHAKIL",
    "MCSMOTE",
    "NOAH",
    "SMOBD",
    "SMOTE",
    "SMOTEIPF",
    "AssembledSMOTE",
    "ClusterUndersample",
    "DMwRSMOTE",
    "KMeansSMOTE",
    "Lee",
    "ModularSMOTE",
    "MostDistant",
    "NearMiss",
    "OneByOneSampler",
    "Oversample",
    "PolyfitSMOTE",
    "ProWSyn",
    "SMOTETomek",
    "Sample",
    "Sampler",
    "ThinMinority",
    "Undersample",
    "diversity_losses",
    "get",
    "modular_names",
    "names",
    "parameter_grid",
    "solow_polasky",
    "thin_by_diversity",
]
