"""Data, folds and samples draw from streams that have nothing in common."""

import numpy as np

from simstudy.core.streams import Streams


def test_purposes_and_replications_share_no_numbers_and_are_uncorrelated():
    streams, size = Streams(1, {"n": 100}), 2000
    purposes = ("data", "folds", "sample/correct/over", "sample/incorrect/over")
    draws = np.array([streams.generator(rep, purpose).random(size) for rep in (1, 2) for purpose in purposes])
    assert len(np.unique(draws)) == draws.size
    assert np.abs(np.corrcoef(draws) - np.eye(len(draws))).max() < 4 / size**0.5
