"""A score's legend, and odd numbers. The suite has the table of invalid replies."""

import math

import pytest

import jevjudge
from jevjudge import Score, decode_decision
from tests.judge.services import USAGE

RUBRIC = Score("So?", [{"signs": ["calm"]}, "hi"])


def decoded(usage=USAGE, **members):
    answer = {"score": 1, "confidence": 1, "probabilities": {"1": 1, "0": 0}} | members
    return decode_decision({"model": "m", "usage": usage, "answers": {"s": answer}}, {"s": RUBRIC})


def test_the_legend_is_the_replys():
    legend = {"0": {"as": ["served"]}, "1": "high"}
    assert decoded(legend=legend).score("s").legend == legend


def test_without_one_it_is_a_copy_of_the_rubric():
    decoded().score("s").legend["0"]["signs"].clear()
    assert decoded().score("s").legend == {"0": {"signs": ["calm"]}, "1": "hi"}


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"legend": {"0": "lo"}}, "the legend does not cover"),
        ({"probabilities": {}}, "it has no probabilities"),
        ({"probabilities": {"0": math.nan, "1": 10**400}}, "not a number"),
        ({"score": 0.98}, "the score disagrees"),
    ],
)
def test_an_invalid_answer_names_its_fault(members, cause):
    with pytest.raises(jevjudge.InvalidReplyError, match=f"answer 's': .*{cause}"):
        decoded(**members)


@pytest.mark.parametrize("cost", [math.nan, math.inf, -1, "0.1", None])
def test_an_odd_cost_is_absent(cost):
    assert decoded(USAGE | {"cost": cost}).usage.cost is None
