"""Bands that could never do their job are refused."""

import math

import pytest

from jevjudge import ConfigurationError, Noul, Score, bands, judge
from tests.judge.stand_ins import saying

ASK = {"harmful": Noul("Harmful?"), "risk": Score("Risk?", ["none", "low", "high"])}


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        (bands(1.5, 2), "'harmful' ends at 1, so it can never reach ask_at"),
        (bands(0.5, 2), "'harmful' ends at 1, so it can never reach deny_at"),
        (bands(0.3, 0.7, per_question={"risk": (1, 2.5)}), "'risk' ends at 2"),
        (bands(0.3, 0.7, per_question={"risky": (1, 2)}), "per_question names 'risky'"),
    ],
)
def test_a_boundary_that_is_never_reached_is_refused_even_when_failing_open(rule, said):
    never = judge(ask=ASK, rule=rule, fail_closed=False)
    for use in (
        never.as_guardrail,
        never.as_verify,
        lambda classifier: never.rule(classifier, "s"),
    ):
        with pytest.raises(ConfigurationError, match=said):
            use(saying(0))


@pytest.mark.parametrize(
    ("rule", "kept"),
    [(bands(1.5, 2, per_question={"harmful": (0.3, 1)}), "deny"), (bands(0.5, math.inf), "ask")],
)
def test_a_boundary_may_be_at_the_top_or_left_out_on_purpose(rule, kept):
    assert judge(ask=ASK, rule=rule).rule(saying(1), "s").kept == (kept,)


def test_jitter_around_either_boundary_does_not_flip_back():
    rated = judge(ask={"risk": ASK["risk"]}, rule=bands(0.8, 1.6, hysteresis=0.1))
    classifier, verdict, found = saying(1.62, 1.58, 1.5, 1.49, 0.7, 0.69), None, []
    for _ in range(6):
        verdict = rated.rule(classifier, "s", previous=verdict)
        found += verdict.kept
    assert found == ["deny", "deny", "deny", "ask", "ask", "allow"]


def test_only_true_opts_in_to_uncalibrated_decisions():
    with pytest.raises(ConfigurationError, match="allow_uncalibrated"):
        bands(1, 2, allow_uncalibrated="false")
