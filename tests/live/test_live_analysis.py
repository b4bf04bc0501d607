"""Clearance, and the llm backend on logprobs of the kind that llama.cpp gives."""

import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jevjudge import ChatClient, Choice, bands, create_classifier
from jevparity.live.analysis import boundary
from jevparity.mock.structured import Sampling, StructuredModel

scores = st.integers(0, 300).map(lambda hundredths: hundredths / 100)


@given(scores, st.lists(scores, min_size=1))
def test_a_boundary_is_clear_if_bands_would_not_warn_and_no_verdict_flips(at, values):
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        bands(at, at, expected=values)
    found = boundary(at, values)
    assert found.flipped == (len({value >= at for value in values}) == 2)
    assert found.clear == (not warned and not found.flipped)


@pytest.mark.parametrize(
    ("odds", "share"),
    [
        # The grammar forced an answer that the model ranks low, and its rival is not listed.
        ({"shipping": 0.01, "yes": 0.6, "maybe": 0.02}, 0.8),
        # The rival is not listed, but cannot weigh much.
        ({"shipping": 0.9, "maybe": 0.001}, 1),
        ({"shipping": 0.03, "yes": 0.6, "billing": 0.01}, 0.75),
    ],
)
def test_an_unlisted_rival_is_not_taken_for_an_impossible_one(jev_server, odds, share):
    jev_server.mock.chat = StructuredModel(
        "chat-mock", "shipping", 0, {}, sampling=Sampling({"shipping": [odds]})
    )
    classifier = create_classifier(style="llm", client=ChatClient(jev_server.url, "any"))
    said = classifier.evaluate("x", {"team": Choice("Who?", {"billing": None, "shipping": None})})
    assert said.choice("team").probabilities["shipping"] == pytest.approx(share)
