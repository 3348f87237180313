"""Solow-Polasky diversity, the search that maximises it, and the oversamplers built on that search."""

from simstudy.samplers.diversity.cdo import CDO, DADO, DIWO
from simstudy.samplers.diversity.measure import diversity_losses, solow_polasky, thin_by_diversity
from simstudy.samplers.diversity.noah import NOAH

__all__ = ["CDO", "DADO", "DIWO", "NOAH", "diversity_losses", "solow_polasky", "thin_by_diversity"]
