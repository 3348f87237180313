"""Samplers that rebalance two classes, each with `fit_resample(X, y)`."""

from simstudy.samplers.base import OneByOneSampler, Sampler
from simstudy.samplers.dmwr import DMwRSMOTE
from simstudy.samplers.random import Oversample, Undersample
from simstudy.samplers.registry import get, names

__all__ = ["DMwRSMOTE", "OneByOneSampler", "Oversample", "Sampler", "Undersample", "get", "names"]
