"""Where a request has several faults, each is shown at its own byte."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jevparity.wire.canonical import canonical, digest
from jevparity.wire.diagnosis import causes, difference_for

EXPECTED = canonical({"a": "<😀", "b": "\x1f", "c": ["y", "x"], "d": {"e": None, "f": "", "g": ""}})
SEEN = rb'{"a":"\u003c\ud83d\ude00", "b":"\u001F","c":["x","y"],"d":{"g":"","f":""}}'


@pytest.mark.parametrize(
    ("aspect", "path", "wanted", "seen"),
    [
        ("unescaped", "$.a", "<", "\\u003c"),
        ("bytes", "$", '"b"', ' "b"'),
        ("controls", "$.b", "f", "F"),
        ("arrays", "$.c[0]", 'y","x"]', 'x","y"]'),
        ("key-order", "$.d.g", 'f"', 'g"'),
        ("absent-empty", "$.d.g", 'e":null', 'g"'),
    ],
)
def test_each_cause_has_its_own_byte(aspect, path, wanted, seen):
    diff = difference_for(f"canonical.{aspect}", EXPECTED, SEEN)
    assert (diff.path, diff.expected_digest) == (path, digest(EXPECTED))
    assert diff.expected.startswith(wanted)
    assert diff.seen.startswith(seen)
    assert SEEN[diff.offset :].startswith(seen.encode())


texts = st.text("a<é😀～\x1f", max_size=2)
documents = st.recursive(
    st.none() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)


@given(documents, documents)
def test_any_cause_points_into_the_captured_bytes(wanted, sent):
    expected, seen = canonical({"q": wanted}), json.dumps({"q": sent}).encode()
    for requirement in causes(expected, seen):
        diff = difference_for(requirement, expected, seen)
        assert seen[diff.offset :].startswith(diff.seen.encode())
        assert diff.expected[:1] != diff.seen[:1]
