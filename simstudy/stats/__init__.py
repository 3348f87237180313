"""Summaries of a results table: performance measures and comparisons of methods. DataFrames in and out."""

from simstudy.stats.averages import means
from simstudy.stats.columns import scenario_columns
from simstudy.stats.measures import STATS, performance
from simstudy.stats.metamodel import meta_model
from simstudy.stats.pairs import contrasts, rank_tests, win_counts
from simstudy.stats.ranking import Ranking, friedman, spearman

__all__ = [
    "STATS",
    "Ranking",
    "contrasts",
    "friedman",
    "means",
    "meta_model",
    "performance",
    "rank_tests",
    "scenario_columns",
    "spearman",
    "win_counts",
]
