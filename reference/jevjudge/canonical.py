"""JSON as it goes on the wire: compact UTF-8, escaping only quotes, backslashes and controls."""

import json
from typing import Any

from jevjudge.errors import InvalidRequestError

# Python sorts strings by code point, which is also the order of their UTF-8 bytes.
_SORTED = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
)
_IN_ORDER = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def canonical_json(value: Any) -> bytes:
    """Encode with the keys sorted at every depth. Arrays keep their order."""
    return _encode(_SORTED, value)


def verbatim_json(value: Any) -> bytes:
    """Encode with the keys in the host's order."""
    return _encode(_IN_ORDER, value)


def request_json(body: dict[str, Any]) -> bytes:
    """Encode a request body: `questions` canonically, the rest as the host gave it."""
    members = [
        verbatim_json(key)
        + b":"
        + (canonical_json(value) if key == "questions" else verbatim_json(value))
        for key, value in body.items()
    ]
    return b"{" + b",".join(members) + b"}"


def _encode(encoder: json.JSONEncoder, value: Any) -> bytes:
    try:
        return encoder.encode(value).encode()
    except UnicodeEncodeError:
        raise InvalidRequestError("a string holds a lone surrogate, which is not text") from None
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidRequestError(f"not representable as JSON: {error}") from None
