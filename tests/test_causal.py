"""Equations 6 to 9 and Appendix E, against values worked out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx

from causal_cola import InputError
from causal_cola.causal.effect import normalized_outcomes, treatment_effect
from causal_cola.causal.matching import match_nearest, match_within
from causal_cola.causal.propensity import distances, propensity_vectors
from causal_cola.causal.temporal import TemporalScores

# Two covariates (rows) against the event E and two interventions (columns).
#   f(X, .) = [[.8 .8 .2]     f(., X) = [[.2 .0 .2]
#              [.4 .2 .2]]               [.1 .2 .6]]
SCORES = TemporalScores(
    before=np.array([[0.9, 0.7, 0.1], [0.5, 0.2, 0.3]]),
    reversed_after=np.array([[0.7, 0.9, 0.3], [0.3, 0.2, 0.1]]),
    after=np.array([[0.1, 0.0, 0.3], [0.2, 0.1, 0.6]]),
    reversed_before=np.array([[0.3, 0.0, 0.1], [0.0, 0.3, 0.6]]),
)


def test_f_averages_the_two_readings():
    assert SCORES.forward == approx(np.array([[0.8, 0.8, 0.2], [0.4, 0.2, 0.2]]))
    assert SCORES.reverse == approx(np.array([[0.2, 0.0, 0.2], [0.1, 0.2, 0.6]]))


@pytest.mark.parametrize(
    ("normalizations", "expected"),
    [
        ("", [[1, 1, 1 / 4], [1, 1 / 2, 1 / 2]]),
        ("D", [[0.8, 0.8, 0.2], [0.4, 0.2, 0.2]]),
        ("DSQ", [[0.8, 0.8, 0.2], [0.4, 0.2, 0.2]]),
        # S gives [[.8 1 .5] [.8 .5 .25]].
        ("S", [[1, 5 / 4, 5 / 8], [1, 5 / 8, 5 / 16]]),
        # Q gives [[2/3 .8 .5] [1/3 .2 .5]].
        ("Q", [[1, 6 / 5, 3 / 4], [1, 3 / 5, 3 / 2]]),
        # S, then Q, gives [[1/2 2/3 2/3] [1/2 1/3 1/3]].
        ("SQ", [[1, 4 / 3, 4 / 3], [1, 2 / 3, 2 / 3]]),
    ],
)
def test_propensity_vectors(normalizations, expected):
    assert propensity_vectors(SCORES, normalizations) == approx(np.array(expected))


def test_equation_7():
    gaps = distances(propensity_vectors(SCORES))
    assert gaps == approx([0.5 / 2, (9 / 16 + 4 / 16) ** 0.5 / 2])
    outcomes = np.array([0.3, 0.1])
    effects = [treatment_effect(0.9, outcomes[match_within(gaps, epsilon)]) for epsilon in (0.2, 0.3, np.inf)]
    assert effects == approx([0.9, 0.9 - 0.3, 0.9 - 0.2])


def test_the_threshold_is_inclusive():
    assert match_within(np.array([0.0, 0.25, 0.2501]), 0.25).tolist() == [True, True, False]


def test_nearest_keeps_ties_together():
    assert match_nearest(np.array([0.3, 0.1, 0.2, 0.2]), 2).tolist() == [False, True, True, True]
    assert match_nearest(np.array([]), 2).tolist() == []


@pytest.mark.parametrize(
    ("normalizations", "expected"), [("", [0.6, 0.1]), ("C", [0.4, 0.25]), ("E", [0.75, 0.2]), ("CE", [0.4, 0.25])]
)
def test_outcome_normalizations(normalizations, expected):
    assert normalized_outcomes(np.array([0.6, 0.1]), np.array([0.2, 0.4]), normalizations) == approx(expected)


@pytest.mark.parametrize("letter", "CE")
def test_c_and_e_need_a_reverse(letter):
    with pytest.raises(InputError, match="reverse"):
        normalized_outcomes(np.array([0.6]), None, letter)


tables = arrays(float, (4, 3, 5), elements=st.one_of(st.just(0.0), st.floats(0, 1)))
letters = st.sets(st.sampled_from("DSQ"))


@given(tables, letters)
def test_distances_are_finite_and_zero_for_a_copy_of_the_event(table, normalizations):
    table[:, :, 1] = table[:, :, 0]
    gaps = distances(propensity_vectors(TemporalScores(*table), normalizations))
    assert np.isfinite(gaps).all() and (gaps >= 0).all() and gaps[0] == 0


@given(tables, letters, st.permutations(range(3)))
def test_the_order_of_covariates_does_not_matter(table, normalizations, order):
    def gaps(values):
        return distances(propensity_vectors(TemporalScores(*values), normalizations))

    assert gaps(table[:, order]) == approx(gaps(table), abs=1e-6)


@given(arrays(float, 8, elements=st.floats(0, 9)), st.integers(1, 10))
def test_the_matched_are_the_nearest(gaps, count):
    matched = match_nearest(gaps, count)
    assert matched.sum() >= min(count, 8)
    assert gaps[matched].max() < gaps[~matched].min(initial=np.inf)
