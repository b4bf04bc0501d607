"""The kit's own parsers, against the standard library."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from jevparity.protocol import encode
from jevparity.protocol.values import Symbol
from jevparity.running.selection import matcher
from jevparity.wire.canonical import (
    NotJson,
    canonical,
    cut_spans,
    json_path,
    parse_strictly,
    path_at,
)
from jevparity.wire.diagnosis import causes, first_difference

keys = st.text(max_size=5) | st.sampled_from(["questions", "model", '"questions":', "\\", "{"])
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | keys,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
objects = st.dictionaries(keys, values, max_size=4)
styles = st.fixed_dictionaries(
    {"ensure_ascii": st.booleans(), "separators": st.sampled_from([(",", ":"), (" ,\n", "\t: ")])}
)


without_fractions = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=5),
    max_leaves=8,
)
EVERY_CHARACTER = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x110000)]))


@given(without_fractions)
@example(EVERY_CHARACTER)
@example({"\U0001f600": 1, "\uff5e": 2, "a\0": 3, "a": 4, Symbol("B"): Symbol("b")})
def test_the_canonical_form_is_the_standard_librarys_sorted_and_compact(value):
    expected = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    assert canonical(value) == expected.encode()


@given(values, styles)
@example(["\ud800", 2**64, -0.0, 1e-320, {"a:": ":"}], {})
def test_a_body_is_parsed_as_the_standard_library_parses_it(value, style):
    assert repr(parse_strictly(json.dumps(value, **style).encode())) == repr(value)


@pytest.mark.parametrize(
    "body",
    [
        b'{"a":{"b":1,"b":1}}',
        rb'{"a":1,"\u0061":"\u003a"}',
        b'{"a":NaN}',
        b'{"a":"\xff"}',
        b'{"a":"\xed\xa0\x80"}',
        b'{"a":"\n"}',
        b'{"a":01}',
        b'{"a":1,}',
        b"\xef\xbb\xbf{}",
        b"{} {}",
        "{}".encode("utf-16"),
    ],
)
def test_what_parsers_would_read_differently_is_refused(body):
    with pytest.raises(NotJson):
        parse_strictly(body)


@given(objects, styles)
@example({"state": {"questions": {"a": 1}}, "questions": '"questions":{}'}, {})
@example({"questions": json.loads("[" * 300 + "]" * 300)}, {})
def test_each_span_is_the_members_own_bytes(body, style):
    spans = cut_spans(json.dumps(body, **style).encode())
    assert spans == {key: json.dumps(value, **style).encode() for key, value in body.items()}


def test_an_escaped_key_is_still_that_key():
    assert cut_spans(rb'{"qu\u0065stions": 1.50}') == {"questions": b"1.50"}


@given(objects.filter(bool), values, styles)
def test_a_repeated_key_is_refused(body, other, style):
    again = f"{json.dumps(next(iter(body)))}:{json.dumps(other)},"
    with pytest.raises(NotJson, match="twice"):
        cut_spans(("{" + again + json.dumps(body, **style)[1:]).encode())


@given(objects, st.data())
def test_a_body_cut_short_is_refused(body, data):
    text = canonical(body)
    with pytest.raises(NotJson):
        cut_spans(text[: data.draw(st.integers(0, len(text) - 1))])


@given(objects, st.data(), st.sampled_from(list(b'{}[]",:\\ 0e-')))
def test_a_damaged_body_is_read_as_the_standard_library_reads_it_or_refused(body, data, byte):
    text = bytearray(canonical(body))
    text[data.draw(st.integers(0, len(text) - 1))] = byte
    try:
        spans = cut_spans(bytes(text))
    except NotJson:
        return
    read = {key: json.loads(span.decode(errors="replace")) for key, span in spans.items()}
    assert read == json.loads(text.decode(errors="replace"))


def test_nesting_without_end_is_refused():
    with pytest.raises(NotJson):
        cut_spans(b'{"a":' + b"[" * 1_000_000)


@given(st.lists(st.tuples(keys | st.integers(0, 2), values), max_size=5))
def test_a_bytes_path_is_the_path_of_its_value(steps):
    document = "NEEDLE"
    for step, sibling in reversed(steps):
        is_index = isinstance(step, int)
        document = [*[sibling] * step, document] if is_index else {"": sibling, step: document}
    text = canonical(document)
    assert path_at(text, text.index(b"NEEDLE")) == json_path([step for step, _ in steps])


@pytest.mark.parametrize(
    ("expected", "seen", "found"),
    [
        ({"a": "<"}, r'{"a":"\u003c"}', {"canonical.unescaped": "HTML escaping"}),
        ({"a": "", "b": ""}, '{"b":"","a":""}', {"canonical.key-order": "key order"}),
        (["b", "a"], '["a","b"]', {"canonical.arrays": "a sorted array"}),
        (["a"], '[ "a"]', {"canonical.bytes": "white space between tokens"}),
        (["\\u003c a"], r'["\\u003c b"]', {"canonical.bytes": "a value was changed"}),
        ({"a": None}, "{}", {"canonical.absent-empty": "a null or empty value was left out"}),
    ],
)
def test_each_difference_gets_its_own_cause(expected, seen, found):
    assert causes(canonical(expected), seen.encode()) == found


def test_a_difference_inside_a_character_shows_the_whole_character():
    diff = first_difference(canonical({"k": "é"}), canonical({"k": "è"}))
    assert (diff.offset, diff.path, diff.before, diff.expected[0], diff.seen[0]) == (
        7,
        "$.k",
        '{"k":"',
        "é",
        "è",
    )


@given(st.sets(st.text(), min_size=2))
def test_maps_never_travel_in_sorted_order(names):
    sent = [key for key, _ in encode(dict.fromkeys(sorted(names)), scramble=True)["map"]]
    assert sorted(sent) == sorted(names) != sent


expressions = st.recursive(
    st.sampled_from("xyz"),
    lambda inner: (
        st.builds("not {}".format, inner)
        | st.builds("({})".format, inner)
        | st.builds("{} {} {}".format, inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=8,
)


@given(expressions, st.sets(st.sampled_from("xyz")))
def test_k_expressions_mean_what_they_mean_in_python(expression, present):
    expected = eval(expression, {name: name in present for name in "xyz"})
    assert matcher(expression)("/".join(present)) == expected
