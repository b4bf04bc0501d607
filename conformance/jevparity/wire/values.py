"""Equality of JSON values, with the place where it fails."""

import json
import sys
from dataclasses import dataclass

from jevparity.wire.canonical import canonical, json_path
from jevparity.wire.json_data import number

MISSING = object()


@dataclass(frozen=True, slots=True)
class _Difference:
    path: list[str | int]
    expected: object
    seen: object


def difference(expected: object, seen: object, *, keep_integers: bool = False) -> str | None:
    """The first place where `seen` is not `expected`. 1 equals 1.0, unless `keep_integers`."""
    found = None if _are_identical(expected, seen) else _find(expected, seen, keep_integers)
    if found is None:
        return None
    return (
        f"at {json_path(found.path)}: expected {_shown(found.expected)}, got {_shown(found.seen)}"
    )


def _are_identical(expected: object, seen: object) -> bool:
    """The usual case, settled without a walk. `==` alone would take true for 1, and 1 for 1.0."""
    try:
        return expected == seen and canonical(expected) == canonical(seen)
    except (TypeError, ValueError):  # Such as a lone surrogate.
        return False


def _find(expected: object, seen: object, keep_integers: bool) -> _Difference | None:
    if isinstance(expected, list) and isinstance(seen, list):
        expected, seen = dict(enumerate(expected)), dict(enumerate(seen))
    if isinstance(expected, dict) and isinstance(seen, dict):
        for key in expected | seen:
            if found := _find(expected.get(key, MISSING), seen.get(key, MISSING), keep_integers):
                return _Difference([key, *found.path], found.expected, found.seen)
        return None
    return None if _same_leaf(expected, seen, keep_integers) else _Difference([], expected, seen)


def _same_leaf(expected: object, seen: object, keep_integers: bool) -> bool:
    if type(expected) is type(seen) or (isinstance(expected, str) and isinstance(seen, str)):
        return expected == seen
    if number(expected) is None or (seen_number := number(seen)) is None:
        return False
    if isinstance(expected, float):
        # A double may be written without a point, and then rounded, as JavaScript writes 1e20.
        return abs(seen_number) <= sys.float_info.max and expected == float(seen_number)
    return expected == seen and not keep_integers


def _shown(value: object) -> str:
    return "nothing" if value is MISSING else json.dumps(value, ensure_ascii=False)[:200]
