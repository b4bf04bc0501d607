"""JSON as it goes on the wire: compact UTF-8, escaping only quotes, backslashes and controls."""

import json
import re
from typing import Any

from jevjudge.errors import InvalidRequestError

# Python sorts strings by code point, which is also the order of their UTF-8 bytes.
_SORTED = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
)
_IN_ORDER = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, allow_nan=False)
_MAX_WRAPPERS = 4
# A key that starts like a number. The quote comes first, since `re` finds a fixed byte fastest.
_NUMBER_LIKE_KEY = re.compile(rb'"(?<=[{,]")-?\d[^"]*":')


def canonical_json(value: Any) -> bytes:
    """Encode with the keys sorted at every depth. Arrays keep their order."""
    encoded = _encode(_SORTED, value)
    # Keys that are Python numbers have just been sorted as numbers, and must be sorted as text.
    return _encode(_SORTED, json.loads(encoded)) if _NUMBER_LIKE_KEY.search(encoded) else encoded


def verbatim_json(value: Any) -> bytes:
    """Encode with the keys in the host's order."""
    return _encode(_IN_ORDER, value)


def request_json(body: dict[str, Any]) -> bytes:
    """Encode a request body: `questions` canonically, wrapped or not, and the rest as given."""
    members = [verbatim_json(key) + b":" + _member_json(key, value) for key, value in body.items()]
    return b"{" + b",".join(members) + b"}"


def _member_json(key: str, value: Any) -> bytes:
    if key == "questions":
        return canonical_json(value)
    return request_json(value) if key != "state" and _is_wrapper(value) else verbatim_json(value)


def _is_wrapper(value: Any, depth: int = _MAX_WRAPPERS) -> bool:
    """Whether a request is inside, as it is in Cloudflare's `input`."""
    if not isinstance(value, dict) or depth == 0:
        return False
    if "questions" in value and "state" in value:
        return True
    return any(_is_wrapper(member, depth - 1) for member in value.values())


def _encode(encoder: json.JSONEncoder, value: Any) -> bytes:
    try:
        return encoder.encode(value).encode()
    except UnicodeEncodeError:
        raise InvalidRequestError("a string holds a lone surrogate, which is not text") from None
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidRequestError(f"not representable as JSON: {error}") from None
