import json

import pytest

from jevparity.wire import limits

QUESTIONS = {"q": {"type": "noul", "instructions": "Is it late?"}}
PROSE = "The parcel was promised for Tuesday morning, and nobody has answered our letters. "


@pytest.mark.parametrize(
    ("state", "fits"),
    [
        (PROSE * (99_000 // len(PROSE)), True),
        (PROSE * (250_000 // len(PROSE)), False),
        (list(range(100_000, 110_000)), False),
        (list(range(100_000, 104_000)), True),
        ("語" * 30_000, True),
        ("語" * 33_000, False),
        ("x" * 300_000, False),
        (" " * 300_000, False),
    ],
    ids=range(8),
)
def test_tokens_are_counted_by_what_the_text_is(state, fits):
    assert (limits.budget_fault(state, QUESTIONS) is None) == fits


def test_all_the_questions_together_have_a_budget_of_their_own():
    question = {"type": "noul", "instructions": "1" * 25_000}
    assert limits.budget_fault("s", dict.fromkeys("ab", question)) is None
    assert "64000" in limits.budget_fault("s", dict.fromkeys("abc", question))


def test_only_what_no_fair_estimate_fits_is_surely_too_large():
    assert limits.surely_too_large("1" * 220_000, QUESTIONS) is None
    assert "32000" in limits.surely_too_large("1" * 225_000, QUESTIONS)


def test_what_a_cautious_port_might_split_may_be_too_large():
    assert not limits.maybe_too_large("word " * 10_000, QUESTIONS)
    assert limits.maybe_too_large("word " * 12_000, QUESTIONS)
    assert limits.maybe_too_large("1" * 25_000, QUESTIONS)
    assert limits.maybe_too_large("s", {f"{n:0>200}": QUESTIONS["q"] for n in range(500)})


def test_nesting_is_counted_in_levels():
    assert not limits.nests_too_deeply(json.loads("[" * 64 + "]" * 64))
    assert limits.nests_too_deeply(json.loads("[" * 65 + "]" * 65))
