"""HAR files, as browsers, proxies and Polly.js write them."""

import msgspec

from jevparity.errors import KitError
from jevparity.mock.recordings.exchanges import Recording, Side, from_base64


class _Header(msgspec.Struct):
    name: str
    value: str | list[str] | float | None = None


class _Content(msgspec.Struct, rename="camel"):
    text: str | None = None
    encoding: str | None = None
    mime_type: str | None = None


class _Request(msgspec.Struct, rename="camel"):
    url: str
    headers: list[_Header] = []
    post_data: _Content | None = None


class _Response(msgspec.Struct):
    status: int | None = None
    headers: list[_Header] = []
    content: _Content | None = None


class _Entry(msgspec.Struct):
    request: _Request
    response: _Response | None = None


class _Log(msgspec.Struct):
    entries: list[msgspec.Raw]


class _Har(msgspec.Struct):
    log: _Log


def read_har(text: bytes) -> Recording:
    try:
        entries = msgspec.json.decode(text, type=_Har).log.entries
    except msgspec.ValidationError as error:
        raise KitError(f"not a HAR file: {error}") from None
    recording = Recording()
    for number, raw in enumerate(entries, 1):
        try:
            entry = msgspec.json.decode(raw, type=_Entry)
            request, response = entry.request, entry.response or _Response()
            sent = _side(request.headers, request.post_data)
            replied = _side(response.headers, response.content)
        except msgspec.MsgspecError as error:
            raise KitError(f"entry {number} is not as in a HAR file: {error}") from None
        recording.add(request.url, sent, response.status or 0, replied)
    return recording


def _side(headers: list[_Header], content: _Content | None) -> Side:
    named = [(header.name, str(header.value)) for header in headers]
    if content is None or not content.text:
        return Side(named, None)
    named.insert(
        0, ("content-type", content.mime_type or "")
    )  # A real header comes after, and wins.
    if content.encoding != "base64":
        return Side(named, content.text.encode())
    # Polly.js writes a compressed body as a JSON list of its chunks.
    is_list = content.text.startswith('["')
    chunks = msgspec.json.decode(content.text, type=list[str]) if is_list else [content.text]
    return Side(named, b"".join(map(from_base64, chunks)))
