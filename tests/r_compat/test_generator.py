import copy
import pickle
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from r_compat import RFunction, RRandom
from simstudy import InputError, StudyWarning

KINDS = ["Rejection", "Rounding"]


def test_every_recorded_sequence_matches(recorded):
    cases = recorded("rng")
    assert len(cases) == 80
    for case in cases:
        rng = RRandom(case["seed"], case["sample_kind"])
        for call in case["calls"]:
            arguments = {name: value for name, value in call.items() if name not in ("fn", "n", "result")}
            assert getattr(rng, call["fn"])(call["n"], **arguments).tolist() == call["result"], case["id"]


def test_seed_one_gives_the_numbers_that_r_users_know():
    assert RRandom(1).runif(1)[0] == 0.26550866314209998
    assert RRandom(1).rnorm(1)[0] == -0.62645381074233242
    assert RRandom(1).sample(10).tolist() == [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]
    assert RRandom(1, "Rounding").sample(10).tolist() == [3, 4, 5, 7, 2, 8, 9, 6, 10, 1]


def test_the_words_are_those_of_numpys_twister():
    rng = RRandom(7)
    twister = np.random.MT19937()
    twister.state = {"bit_generator": "MT19937", "state": {"key": rng.state[2:].view(np.uint32), "pos": 624}}
    assert np.array_equal(rng.runif(5000) * 2**32, twister.random_raw(5000))


def with_words(*words):
    """A generator whose next outputs are `words`, by undoing the tempering."""
    state = RRandom(1).state
    state[1] = 1
    for i, tempered in enumerate(words):
        for shift, mask in [(-18, 2**32 - 1), (15, 0xEFC60000), (7, 0x9D2C5680), (-11, 2**32 - 1)]:
            word = tempered
            for _ in range(5):
                word = tempered ^ ((word << shift if shift > 0 else word >> -shift) & mask)
            tempered = word
        state.view(np.uint32)[3 + i] = tempered
    return RRandom.from_state(state)


EXTREME_WORDS = [(0, 0), (0, 1), (3, 99), (31, 2**31), (2**32 - 1, 2**32 - 2**10), (2**20, 5)]


@pytest.mark.parametrize(("first", "second"), EXTREME_WORDS[1:])
def test_the_far_tails_equal_pythons_normal_quantile(first, second):
    p = ((first >> 5) + second / 2**32) / 2**27
    assert with_words(first, second).rnorm(1)[0] == NormalDist().inv_cdf(p)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.integers(-(2**31) + 1, 2**31 - 1), st.integers(0, 1500), st.integers(0, 1500), st.sampled_from(KINDS)
)
def test_two_calls_draw_what_one_would(seed, first, second, kind):
    for draw in (RRandom.runif, RRandom.rnorm, lambda rng, n: rng.sample(70_000, n, True)):
        rng = RRandom(seed, kind)
        assert [*draw(rng, first), *draw(rng, second)] == [*draw(RRandom(seed, kind), first + second)]


def test_a_copy_continues_the_stream():
    rng = RRandom(3, "Rounding")
    rng.rnorm(5)
    copies = [RRandom.from_state(rng.state), pickle.loads(pickle.dumps(rng)), copy.deepcopy(rng)]
    expected = rng.sample(50).tolist()
    assert all(twin.sample(50).tolist() == expected for twin in copies)


def test_a_vector_of_one_number_is_read_as_r_reads_it_with_a_warning():
    with pytest.warns(StudyWarning, match="1 to 10"):
        assert RRandom(1).sample([10]).tolist() == RRandom(1).sample(10).tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RRandom(2**31), "seed must be at most"),
        (lambda: RRandom(1, "rounding"), "sample_kind"),
        (lambda: RRandom.from_state([10407, 1, 2, 3, 4, 5, 6]), "default generator"),
        (lambda: RRandom(1).runif(-1), "n must be"),
        (lambda: RRandom(1).rnorm(1e12), "n must be at most"),
        (lambda: RRandom(1).runif(2, 1, 0), "max must be at least min"),
        (lambda: RRandom(1).rnorm(2, 0, -1), "sd must be"),
        (lambda: RRandom(1).rnorm(2, np.nan), "finite"),
        (lambda: RRandom(1).sample(3, 4), "replace=True"),
        (lambda: RRandom(1).sample([], 1, True), "empty"),
        (lambda: RRandom(1).sample(np.eye(2)), "vector"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("rnorm", (7, [0, 10], [1, 0, 2.5])),
        ("runif", (7, [0, 1], [1, 1, 3])),
        ("sample", (["a", "b", "c", "d"], 3)),
        ("sample", ([5, 7, 9], 8, True)),
        ("sample", (10**7 + 1, 20_000)),
        ("sample", (2**31 - 1, 50, True)),
    ],
)
def test_calls_beyond_the_recordings_match_live_r(r, kind, name, arguments):
    rng = RRandom(11, kind)
    in_r = RFunction("""function(kind, name, arguments) {
      suppressWarnings(set.seed(11, sample.kind = kind))
      on.exit(RNGkind(sample.kind = "Rejection"))
      list(do.call(name, arguments), as.double(.Random.seed))
    }""")
    drawn, state = in_r(
        kind, name, [np.array(a) if isinstance(a, list) else np.array([a]) for a in arguments]
    )
    assert getattr(rng, name)(*arguments).tolist() == drawn.tolist()
    assert np.array_equal(rng.state, state)


@pytest.mark.parametrize("words", EXTREME_WORDS)
def test_extreme_words_match_live_r(r, words):
    in_r = RFunction("function(state, name) { .Random.seed <<- state; do.call(name, list(2)) }")
    for name in ("runif", "rnorm"):
        assert getattr(with_words(*words), name)(2).tolist() == in_r(with_words(*words).state, name).tolist()
