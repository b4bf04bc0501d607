"""The module's worked example, and logprobs that show too little."""

import math

import pytest

import jevjudge
from jevjudge.backends.logprobs import answer_distribution

SPELLINGS = ['"billing"', '"parcel-air"', '"parcel-sea"']


def distribution(*odds):
    """At each token of the answer, the first alternative was taken."""
    tokens = []
    for alternatives in [{'{"q1":{"answer":"': 1}, *odds, {'"}}': 1}]:
        listed = [{"token": text, "logprob": math.log(p)} for text, p in alternatives.items()]
        tokens.append(listed[0] | {"top_logprobs": listed})
    said = jevjudge.Completion({}, "m", jevjudge.Usage(), tokens)
    return answer_distribution(said, "q1", SPELLINGS, 1)


def test_the_worked_example():
    shares = distribution(
        {"parcel": 0.64, "bill": 0.16, "maybe": 0.2}, {"-air": 0.6, "-sea": 0.2, "-road": 0.2}
    )
    assert shares == pytest.approx([0.2, 0.6, 0.2])


def test_a_forced_answer_whose_rivals_are_unlisted_gives_none():
    assert distribution({"parcel": 0.01, "maybe": 0.9}, {"-air": 1}) is None
