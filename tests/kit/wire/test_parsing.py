import pytest

from jevparity.wire import parsing
from jevparity.wire.canonical import NotJson


@pytest.mark.parametrize(
    "text",
    [
        rb'{"a": {"b": 1, "b": 1}}',
        rb'{"a": 1, "\u0061": 2}',
        rb'{"a": 1, "a": "\u003A"}',
        rb'["\ud800"]',
        b"[1e999]",
        b"[NaN]",
        b"[" * 100_000,
    ],
    ids=range(7),
)
def test_what_parsers_read_differently_is_refused(text):
    with pytest.raises(NotJson):
        parsing.parse(text)


def test_sound_text_is_parsed_only_once(monkeypatch):
    monkeypatch.delattr(parsing, "parse_strictly")
    assert parsing.parse(b'{"a:b" : ["c:d", {"a:b": 1}]}') == {"a:b": ["c:d", {"a:b": 1}]}
