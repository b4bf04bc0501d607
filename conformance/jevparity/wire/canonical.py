"""The canonical bytes of a request: those expected, and those cut from a captured body."""

import hashlib
import json
import re
from collections import Counter

import msgspec

from jevparity.wire.json_data import Json

# The hook is for a subclass of str, which msgspec does not take as one.
_SORTED = msgspec.json.Encoder(order="sorted", enc_hook=str.__str__)
_ESCAPED_COLON = re.compile(rb"\\u003[aA]")
_MEMBERS = msgspec.json.Decoder(dict[str, msgspec.Raw])
TOKEN = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"|[{}\[\],:]|[ \t\r\n]+|[^"{}\[\],: \t\r\n]+', re.S)


class NotJson(ValueError):
    """A body that is not one unambiguous JSON object in UTF-8."""


def canonical(value: object) -> bytes:
    """Compact UTF-8, with keys in code point order. Numbers have no canonical spelling."""
    return _SORTED.encode(value)


def expected_bytes(model: str, questions: Json) -> bytes:
    """What every port must emit for this model and these questions."""
    return canonical({"model": model, "questions": questions})


def joined(spans: dict[str, bytes]) -> bytes:
    """The captured counterpart of `expected_bytes`. The spans are never re-encoded."""
    return b'{"model":%b,"questions":%b}' % (spans.get("model", b""), spans.get("questions", b""))


def digest(payload: bytes) -> str:
    return hashlib.sha256(payload).hexdigest()


def cut_spans(body: bytes) -> dict[str, bytes]:
    """The raw bytes of each top-level member's value."""
    try:
        spans = {key: bytes(raw) for key, raw in _MEMBERS.decode(body).items()}
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise NotJson(str(error)) from None
    # Anything beyond the bare members is white space, an escaped key, or a repeated key.
    if len(body) != 1 + sum(len(key.encode()) + len(span) + 4 for key, span in spans.items()):
        parse_strictly(body)
    return spans


def parse_strictly(body: bytes) -> Json:
    """Parse, refusing what parsers would read differently: repeated keys, NaN, other encodings."""
    parsed: Json
    try:
        parsed = msgspec.json.decode(body)
        is_settled = not may_repeat_a_key(body, parsed)
    except (ValueError, msgspec.MsgspecError, RecursionError):
        is_settled = False  # The slow parser takes a lone surrogate, and names any other fault.
    try:
        if not is_settled:
            parsed = _STRICT.decode(body.decode())
    except (ValueError, RecursionError) as error:
        raise NotJson(str(error)) from None
    return parsed


def may_repeat_a_key(text: bytes, value: object) -> bool:
    """Whether the text may have a member that the value, which was decoded from it, has lost."""
    # Each member has a colon, so a lost one shows in the count.
    counts_differ = msgspec.json.encode(value).count(b":") != text.count(b":")
    return counts_differ or _ESCAPED_COLON.search(text) is not None


def path_at(payload: bytes, offset: int) -> str:
    """The JSON path of the key or value that covers a byte of valid JSON."""
    path: list[str | int] = []
    wants_key = False
    for token in TOKEN.finditer(payload):
        text = token[0]
        if wants_key and text.startswith(b'"'):
            path[-1], wants_key = json.loads(text), False
        if token.end() > offset:
            break
        if text in (b"{", b"["):
            wants_key = text == b"{"
            path.append("" if wants_key else 0)
        elif text in (b"}", b"]"):
            path.pop()
            wants_key = False
        elif text == b",":
            if isinstance(path[-1], int):
                path[-1] += 1
            else:
                wants_key = True
    return json_path(path[:-1] if wants_key else path)


def json_path(steps: list[str | int]) -> str:
    return "$" + "".join(
        f".{step}" if isinstance(step, str) and step.isidentifier() else f"[{json.dumps(step)}]"
        for step in steps
    )


def _unrepeated(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {repeated!r} is written twice")
    return members


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


_STRICT = json.JSONDecoder(object_pairs_hook=_unrepeated, parse_constant=_no_constant)
