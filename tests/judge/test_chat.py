"""A completion says how its turn ended."""

import pytest

from jevjudge import ChatClient
from tests.judge.services import KEY, Service, completion


def completed(reply):
    return ChatClient("http://localhost", "m", transport=Service(reply)).complete([])


@pytest.mark.parametrize(
    ("reason", "ending"),
    [
        ("stop", "finished"),
        ("tool_calls", "finished"),
        (None, "finished"),
        ("length", "cut"),
        ("error", "cut"),
        ("content_filter", "filtered"),
    ],
)
def test_the_finish_reason_gives_the_ending(reason, ending):
    said = completed(completion("So far", reason, refusal=""))
    assert (said.ending, said.finish_reason, said.refusal) == (ending, reason, None)


def test_a_refusal_keeps_its_text_less_any_secret(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    said = completed(completion(None, refusal=f"Not with {KEY}."))
    assert (said.ending, said.refusal) == ("refused", "Not with [redacted].")
