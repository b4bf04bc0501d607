"""VCR cassettes in YAML or JSON, as vcrpy, Ruby's VCR, Betamax, go-vcr and vcr-test write them."""

from collections.abc import Iterable

import msgspec

from jevparity.errors import KitError
from jevparity.mock.recordings.exchanges import Headers, Recording, Side, from_base64
from jevparity.wire.json_data import JsonObject, member, members

LIST_KEYS = ("interactions", "http_interactions")
_GZIP_IN_BASE64 = "H4sI"  # vcr-test writes a gzipped body so, and does not mark it.


def read_cassette(interactions: Iterable[object]) -> Recording:
    recording = Recording()
    for number, interaction in enumerate(interactions, 1):
        request = members(member(interaction, "request"))
        response = members(member(interaction, "response"))
        url = request.get("uri") or request.get("url")
        if not isinstance(url, str):
            raise KitError(f"interaction {number} has no request with a `uri` or a `url`")
        try:
            sent, replied = _side(request), _side(response)
        except (ValueError, TypeError, msgspec.MsgspecError) as error:
            raise KitError(f"interaction {number} has a faulty body: {error}") from None
        recording.add(url, sent, _status(response), replied)
    return recording


def _status(response: JsonObject) -> int:
    places = [response.get(key) for key in ("status", "status_code", "code")]
    places.append(member(response, "status", "code"))
    return next((status for status in places if isinstance(status, int)), 0)


def _side(message: JsonObject) -> Side:
    headers: Headers = [
        (str(name), str(value))
        for name, values in members(message.get("headers")).items()
        for value in (values if isinstance(values, list) else [values])
    ]
    return Side(headers, _content(message))


def _content(message: JsonObject) -> bytes | None:
    if "parsed_body" in message:  # As pydantic-ai keeps its cassettes.
        return msgspec.json.encode(message["parsed_body"])
    body: object = message.get("body", message.get("content"))
    if isinstance(encoded := member(body, "base64_string"), str) and encoded:
        return from_base64(encoded)
    if isinstance(body, dict):
        body = body.get("string")
    if isinstance(body, str):
        body = from_base64(body) if body.startswith(_GZIP_IN_BASE64) else body.encode()
    return body if isinstance(body, bytes) and body else None
