"""Why captured bytes differ from the canonical ones, and which requirement each cause breaks."""

import json
import os
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple, TypeAlias
from unicodedata import normalize

import msgspec
from msgspec.structs import replace

from jevparity.wire.canonical import TOKEN, canonical, digest, path_at
from jevparity.wire.json_data import Json

# A surrogate pair is one escape.
_ESCAPE = re.compile(rb"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u[0-9a-fA-F]{4}|\\.")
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


_Steps: TypeAlias = tuple[int, ...]
"""The way down to a key or a value. In an object, member n has its key at 2n and then its value."""


class _Fault(NamedTuple):
    """`wanted` should have stood in the captured bytes at `offset`, or at the end of `steps`."""

    aspect: str
    cause: str
    wanted: bytes
    steps: _Steps = ()
    offset: int = 0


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
    found = {name: fault.cause for name, fault in _first_faults(expected, seen).items()}
    return found or {"canonical.bytes": "the bytes differ"}


def difference_for(requirement: str, expected: bytes, seen: bytes) -> ByteDiff:
    """Where the cause that `causes` gives for this requirement shows, whatever differs before."""
    faults = _first_faults(expected, seen)
    if len(faults) < 2 or requirement not in faults:
        return first_difference(expected, seen)
    fault = faults[requirement]
    offset = fault.offset
    for step in fault.steps:
        starts = _starts_within(seen, offset)
        if step >= len(starts):
            # A repeated key has put the count out.
            return first_difference(expected, seen)
        offset = starts[step]
    own = first_difference(seen[:offset] + fault.wanted, seen)
    return replace(own, path=path_at(seen, own.offset), expected_digest=digest(expected))


def _first_faults(expected: bytes, seen: bytes) -> dict[str, _Fault]:
    found: dict[str, _Fault] = {}
    for fault in chain(_spelling(seen), _structure(json.loads(expected), json.loads(seen), ())):
        found.setdefault(f"canonical.{fault.aspect}", fault)
    return found


def _spelling(seen: bytes) -> Iterator[_Fault]:
    if space := next((token for token in TOKEN.finditer(seen) if token[0].isspace()), None):
        following = seen[space.end() : space.end() + _CONTEXT]
        yield _Fault("bytes", "white space between tokens", following, offset=space.start())
    firsts: dict[bytes, int] = {}
    for found in _ESCAPE.finditer(seen):
        firsts.setdefault(found[0], found.start())
    for escape, offset in firsts.items():
        character = json.loads(b'"%b"' % escape)
        raw = character.encode(errors="replace")
        if character in "<>&'":
            yield _Fault("unescaped", "HTML escaping", raw, offset=offset)
        elif character >= " " and character not in '"\\':
            kind = "plain ASCII" if character.isascii() else "text above ASCII"
            yield _Fault("unescaped", f"{kind} is escaped", raw, offset=offset)
        elif (short := canonical(character)[1:-1]) != escape:
            cause = "an escape is not in its short, lower-case form"
            yield _Fault("controls", cause, short, offset=offset)


def _structure(expected: Json, seen: Json, steps: _Steps) -> Iterator[_Fault]:
    if isinstance(expected, dict) and isinstance(seen, dict):
        yield from _order(list(seen), steps)
        yield from _members(expected, seen, steps)
    elif isinstance(expected, list) and isinstance(seen, list):
        if expected != seen and sorted(map(repr, expected)) == sorted(map(repr, seen)):
            cause = "a sorted array" if seen == sorted(seen, key=str) else "a reordered array"
            yield _Fault("arrays", cause, canonical(expected), steps)
        elif len(expected) != len(seen):
            yield _Fault("arrays", "an array lost or gained items", canonical(expected), steps)
        else:
            for index, (wanted, got) in enumerate(zip(expected, seen, strict=True)):
                yield from _structure(wanted, got, (*steps, index))
    elif expected != seen or type(expected) is not type(seen):
        if expected in (None, ""):
            aspect, cause = "absent-empty", "a null or empty value was replaced"
        elif isinstance(expected, str) and _same_when_normalised(expected, seen):
            aspect, cause = "unescaped", "Unicode normalisation"
        else:
            aspect, cause = "bytes", "a value was changed"
        yield _Fault(aspect, cause, canonical(expected), steps)


def _order(keys: list[str], steps: _Steps) -> Iterator[_Fault]:
    """Each fault is at a key that came too soon, and wants the one that it overtook."""
    for index, (first, second) in enumerate(pairwise(keys)):
        if first > second and _utf16(first) < _utf16(second):
            cause = "key order: by UTF-16 unit, not code point"
            yield _Fault("astral-order", cause, _quoted(second), (*steps, 2 * index))
        elif first > second:
            yield _Fault("key-order", "key order", _quoted(second), (*steps, 2 * index))
    astral = [key for key in keys if not key.isascii()]
    if astral != sorted(astral) and sorted(astral) != sorted(astral, key=_utf16):
        first, second = next(pair for pair in pairwise(astral) if pair[0] > pair[1])
        place = (*steps, 2 * keys.index(first))
        yield _Fault("astral-order", "key order above ASCII", _quoted(second), place)


def _members(expected: dict[str, Json], seen: dict[str, Json], steps: _Steps) -> Iterator[_Fault]:
    indexes = {key: index for index, key in enumerate(seen)}
    following = 0
    for key, value in expected.items():
        if key in seen:
            yield from _structure(value, seen[key], (*steps, 2 * indexes[key] + 1))
            following = indexes[key] + 1
            continue
        if value in (None, "", {"false": "", "true": ""}):
            aspect, cause = "absent-empty", "a null or empty value was left out"
        elif any(_same_when_normalised(key, other) for other in seen):
            aspect, cause = "unescaped", "Unicode normalisation"
        else:
            aspect, cause = "key-order", "a key was lost"
        yield _Fault(aspect, cause, canonical({key: value})[1:-1], (*steps, 2 * following))
    if "criteria" in seen.keys() - expected.keys():
        place = (*steps, 2 * indexes["criteria"])
        yield _Fault("absent-empty", "absent criteria were written", b"(no criteria)", place)


def _starts_within(payload: bytes, start: int) -> list[int]:
    """Where each key and value of the array or object at `start` begins, and then its end."""
    starts, depth = [], 0
    for token in TOKEN.finditer(payload, start):
        text = token[0]
        if depth == 1 and text not in (b",", b":") and not text.isspace():
            starts.append(token.start())
        if text in (b"{", b"["):
            depth += 1
        elif text in (b"}", b"]") and (depth := depth - 1) == 0:
            break
    return starts


def _quoted(key: str) -> bytes:
    """A key that the port sent may hold a lone surrogate."""
    return json.dumps(key, ensure_ascii=False).encode(errors="replace")


def _utf16(key: str) -> bytes:
    return key.encode("utf-16-be", "surrogatepass")


def _same_when_normalised(text: str, other: object) -> bool:
    return isinstance(other, str) and normalize("NFKC", text) == normalize("NFKC", other)
