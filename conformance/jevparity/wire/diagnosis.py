"""Why captured bytes differ from the canonical ones, and which requirement each cause breaks."""

import json
import os
import re
from collections.abc import Iterator
from itertools import pairwise
from unicodedata import normalize

import msgspec

from jevparity.wire.canonical import TOKEN, canonical, digest, path_at
from jevparity.wire.json_data import Json

_ESCAPE = re.compile(rb"\\u[0-9a-fA-F]{4}|\\.")
_CONTEXT = 32


class ByteDiff(msgspec.Struct, frozen=True):
    """The first differing byte. `expected` and `seen` both continue from `before`."""

    offset: int
    path: str
    before: str
    expected: str
    seen: str
    expected_digest: str
    seen_digest: str


def first_difference(expected: bytes, seen: bytes) -> ByteDiff:
    offset = len(os.path.commonprefix([expected, seen]))  # noqa: RUF071
    # The text is split where the differing character starts.
    before = expected[max(0, offset - _CONTEXT) : offset].decode(errors="ignore")
    start = len(expected[:offset].decode(errors="ignore").encode())
    wanted, got = (side[start:].decode(errors="replace")[:_CONTEXT] for side in (expected, seen))
    path = path_at(expected, offset)
    return ByteDiff(offset, path, before, wanted, got, digest(expected), digest(seen))


def causes(expected: bytes, seen: bytes) -> dict[str, str]:
    """For each requirement broken, its first cause. Both sides are valid JSON, and differ."""
    found: dict[str, str] = {}
    for aspect, cause in (*_spelling(seen), *_structure(json.loads(expected), json.loads(seen))):
        found.setdefault(f"canonical.{aspect}", cause)
    return found or {"canonical.bytes": "the bytes differ"}


def _spelling(seen: bytes) -> Iterator[tuple[str, str]]:
    if any(token.isspace() for token in TOKEN.findall(seen)):
        yield "bytes", "white space between tokens"
    for escape in dict.fromkeys(_ESCAPE.findall(seen)):
        character = json.loads(b'"%b"' % escape)
        if character in "<>&'":
            yield "unescaped", "HTML escaping"
        elif character >= " " and character not in '"\\':
            kind = "plain ASCII" if character.isascii() else "text above ASCII"
            yield "unescaped", f"{kind} is escaped"
        elif canonical(character) != b'"%b"' % escape:
            yield "controls", "an escape is not in its short, lower-case form"


def _structure(expected: Json, seen: Json) -> Iterator[tuple[str, str]]:
    if isinstance(expected, dict) and isinstance(seen, dict):
        yield from _members(expected, seen)
    elif isinstance(expected, list) and isinstance(seen, list):
        if expected != seen and sorted(map(repr, expected)) == sorted(map(repr, seen)):
            is_sorted = seen == sorted(seen, key=str)
            yield "arrays", "a sorted array" if is_sorted else "a reordered array"
        elif len(expected) != len(seen):
            yield "arrays", "an array lost or gained items"
        else:
            for pair in zip(expected, seen, strict=True):
                yield from _structure(*pair)
    elif expected != seen or type(expected) is not type(seen):
        if expected in (None, ""):
            yield "absent-empty", "a null or empty value was replaced"
        elif isinstance(expected, str) and _same_when_normalised(expected, seen):
            yield "unescaped", "Unicode normalisation"
        else:
            yield "bytes", "a value was changed"


def _members(expected: dict[str, Json], seen: dict[str, Json]) -> Iterator[tuple[str, str]]:
    for first, second in pairwise(seen):
        if first > second and _utf16(first) < _utf16(second):
            yield "astral-order", "key order: by UTF-16 unit, not code point"
        elif first > second:
            yield "key-order", "key order"
    astral = [key for key in seen if not key.isascii()]
    if astral != sorted(astral) and sorted(astral) != sorted(astral, key=_utf16):
        yield "astral-order", "key order above ASCII"
    for key, value in expected.items():
        if key in seen:
            yield from _structure(value, seen[key])
        elif value in (None, "", {"false": "", "true": ""}):
            yield "absent-empty", "a null or empty value was left out"
        elif any(_same_when_normalised(key, other) for other in seen):
            yield "unescaped", "Unicode normalisation"
        else:
            yield "key-order", "a key was lost"
    if "criteria" in seen.keys() - expected.keys():
        yield "absent-empty", "absent criteria were written"


def _utf16(key: str) -> bytes:
    return key.encode("utf-16-be", "surrogatepass")


def _same_when_normalised(text: str, other: object) -> bool:
    return isinstance(other, str) and normalize("NFKC", text) == normalize("NFKC", other)
