"""Equality of JSON values, with the place where it fails."""

import json
from typing import Any

from jevparity.wire.canonical import json_path

MISSING = object()


def difference(expected: Any, seen: Any, *, keep_integers: bool = False) -> str | None:
    """The first place where `seen` is not `expected`. 1 equals 1.0, unless `keep_integers`."""
    found = _find(expected, seen, keep_integers)
    if found is None:
        return None
    path, wanted, got = found
    return f"at {json_path(path[::-1])}: expected {_shown(wanted)}, got {_shown(got)}"


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _find(expected: Any, seen: Any, keep_integers: bool) -> tuple[list[Any], Any, Any] | None:
    if isinstance(expected, list) and isinstance(seen, list):
        expected, seen = dict(enumerate(expected)), dict(enumerate(seen))
    if isinstance(expected, dict) and isinstance(seen, dict):
        for key in expected | seen:
            if found := _find(expected.get(key, MISSING), seen.get(key, MISSING), keep_integers):
                found[0].append(key)
                return found
        return None
    if type(expected) is type(seen) or (isinstance(expected, str) and isinstance(seen, str)):
        same = expected == seen
    elif is_number(expected) and is_number(seen):
        # A double may be written without a point, and then rounded, as JavaScript writes 1e20.
        as_double = type(expected) is float and abs(seen) < 10**308
        same = expected == float(seen) if as_double else expected == seen and not keep_integers
    else:
        same = False
    return None if same else ([], expected, seen)


def _shown(value: Any) -> str:
    return "nothing" if value is MISSING else json.dumps(value, ensure_ascii=False)[:200]
