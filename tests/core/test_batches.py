"""Row lists, random streams and the cache of kernels."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simstudy.core.jit import _source_hash
from simstudy.core.parts import Parts
from simstudy.core.streams import Streams

lists = st.lists(st.lists(st.integers(0, 9), max_size=6), min_size=1, max_size=5)


def parts_of(rows):
    return Parts.of([np.array(part, int) for part in rows])


def as_lists(parts):
    return [part.tolist() for part in parts]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(lists)
def test_parts_act_like_lists_of_lists(rows):
    parts, odd = parts_of(rows), (np.arange(10) % 2).astype(np.uint8)
    assert as_lists(parts.followed_by(parts_of(rows[::-1]))) == [
        a + b for a, b in zip(rows, rows[::-1], strict=True)
    ]
    assert as_lists(parts.take(np.array([len(rows) - 1, 0, 0]))) == [rows[-1], rows[0], rows[0]]
    assert as_lists(parts.labelled(odd, 1)) == [[row for row in part if row % 2] for part in rows]
    assert parts.count(odd).tolist() == [sum(row % 2 for row in part) for part in rows]
    shuffled = parts.choose(parts.sizes, np.random.default_rng(0).random(len(parts.rows)), replace=False)
    assert list(map(sorted, as_lists(shuffled))) == list(map(sorted, rows))
    assert as_lists(parts) == rows


@pytest.mark.parametrize(
    ("seed", "identity", "rep", "purpose"),
    [
        (2, {"n": 10}, 1, "a"),
        (1, {"n": 11}, 1, "a"),
        (1, {"m": 10}, 1, "a"),
        (1, {"n": 10}, 2, "a"),
        (1, {"n": 10}, 1, "b"),
    ],
)
def test_each_part_of_a_streams_name_matters(seed, identity, rep, purpose):
    base = Streams(1, {"n": 10}).generator(1, "a").random(1000)
    assert not np.isin(Streams(seed, identity).generator(rep, purpose).random(1000), base).any()


def test_equal_values_name_the_same_stream_whatever_came_before():
    streams = Streams(1, {"n": np.float64(10), "other": np.nan})
    streams.generator(5, "b").integers(10, size=3, dtype=np.uint32)
    assert streams.generator(1, "a").random() == Streams(1, {"n": 10}).generator(1, "a").random()


def test_an_edit_to_a_callee_changes_its_callers_cache(monkeypatch):
    from simstudy.core import jit

    before, source = _source_hash.__wrapped__("simstudy.models.tree.grow"), jit._source
    monkeypatch.setattr(jit, "_source", lambda module: source(module) + "#" * module.endswith("lanes"))
    assert _source_hash.__wrapped__("simstudy.models.tree.grow") != before
