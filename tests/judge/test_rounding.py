"""Exactly what rounding to two decimals explains is accepted."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jevjudge import rounding


@given(st.lists(st.integers(0, 1000), min_size=2, max_size=300).filter(any))
def test_whatever_true_values_round_to_is_explained(weights):
    true = [weight / sum(weights) for weight in weights]
    shown = [round(share, 2) for share in true]
    assert rounding.explains_sum(shown)
    assert rounding.could_lead(round(max(true), 2), shown)
    assert rounding.explains_score(round(sum(at * p for at, p in enumerate(true)), 2), shown)


@pytest.mark.parametrize(
    ("shares", "explained"),
    [
        ([0.33] * 3, True),
        ([0.13, 0.88], True),
        ([0] * 200, True),
        ([0] * 199, False),
        ([0.5, 0.48], False),
        # A zero cannot have been rounded up, however many there are.
        ([1, 0.5, *[0] * 98], False),
        ([1, 0.02, *[0] * 98], False),
        ([1, 0.01, *[0] * 98], True),
    ],
)
def test_a_sum(shares, explained):
    assert rounding.explains_sum(shares) == explained


@pytest.mark.parametrize(
    ("shares", "lowest", "highest"),
    [
        ([*[0] * 9, 1], 8.95, 9),
        ([0.1] * 10, 4.37, 4.63),
        ([0.33] * 3, 0.99, 1.01),
        ([0.13, 0.88], 0.87, 0.88),
    ],
)
def test_the_scores_that_a_distribution_allows(shares, lowest, highest):
    allowed = [n / 100 for n in range(1000) if rounding.explains_score(n / 100, shares)]
    assert (allowed[0], allowed[-1]) == (lowest, highest)


@pytest.mark.parametrize(
    ("chosen", "shares", "could"),
    [(0.4, [0.41, 0.4, 0.19], True), (0.39, [0.41, 0.39, 0.2], False), (0.49, [0.5, 0.49], False)],
)
def test_a_choice_just_behind(chosen, shares, could):
    assert rounding.could_lead(chosen, shares) == could
