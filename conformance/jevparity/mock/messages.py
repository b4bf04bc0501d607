"""Requests and replies as plain values."""

import json
import re
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias

from jevparity.wire.canonical import NotJson, cut_spans, parse_strictly
from jevparity.wire.json_data import Json, members

MAX_BODY_BYTES = 64 * 1024 * 1024
TOO_LARGE = f"the body is over {MAX_BODY_BYTES >> 20} MiB"
STALL_SECONDS = 120
DRIP_SECONDS = 0.1
HELD_POLL_SECONDS = 0.003
EVENT_STREAM = "text/event-stream"

Fault: TypeAlias = Literal["stall", "stall-body", "drip", "reset", "cut"]
_COMPACT = json.JSONEncoder(separators=(",", ":"))
_EVENT_END = re.compile(rb"(?<=\n\n)")
_INSIDE_A_CHARACTER = re.compile(rb"(?<=[\xc2-\xf4])")  # After the first of its bytes in UTF-8.


@dataclass(frozen=True, slots=True)
class Reply:
    """With a `fault`, the server stalls before or after the headers, trickles, or hangs up."""

    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    fault: Fault | None = None
    held: Callable[[], bool] | None = None
    """The server keeps the reply back while this is true. It must turn false by itself in time."""

    @property
    def streamed(self) -> bool:
        return self.headers.get("Content-Type", "").startswith(EVENT_STREAM)

    def stream_writes(self) -> list[bytes]:
        """The body an event at a time, cut again inside its first multi-byte character, if any.

        A network may cut anywhere, and that cut is the one that clients get wrong.
        """
        return [
            piece
            for event in _EVENT_END.split(self.body)
            for piece in _INSIDE_A_CHARACTER.split(event, maxsplit=1)
            if piece
        ]


@dataclass(slots=True)
class Request:
    """A captured request. `body` is decompressed; `problem` says why it could not be read."""

    method: str
    path: str
    headers: dict[str, str]
    body: bytes
    arrived: float = 0
    problem: str | None = None
    reply: Reply | None = None
    abandoned: float | None = None
    """When a reply with a fault ended: the client hung up, or the fault ran its course."""
    route: str = field(init=False, repr=False)
    """The path without its query."""
    _parsed: Json = None
    _spans: dict[str, bytes] | None = None

    def __post_init__(self) -> None:
        self.route = self.path.partition("?")[0]

    def spans(self) -> dict[str, bytes]:
        """The raw bytes of each of the body's members. Raises NotJson."""
        if self._spans is None:
            self._spans = cut_spans(self.body)
        return self._spans

    def json(self) -> Json:
        """The parsed body, or None with `problem` set."""
        if self._parsed is None and self.problem is None:
            try:
                self._parsed = parse_strictly(self.body)
            except NotJson as error:
                self.problem = f"the body is not UTF-8 JSON: {error}"
        return self._parsed

    def forget_parsed(self) -> None:
        """Free the parsed body, which is several times the size of its bytes."""
        self._parsed = None

    def member(self, name: str) -> Json:
        """A member of the body, or None."""
        return members(self.json()).get(name)


Handler: TypeAlias = Callable[[Request], Reply]


def json_reply(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Reply:
    return Reply(status, _COMPACT.encode(value).encode(), headers or {})


def received(method: str, path: str, headers: dict[str, str], body: bytes, at: float) -> Request:
    """Build a Request from a socket's bytes. Header names must be in lower case."""
    request = Request(method, path, headers, body, at)
    encoding = headers.get("content-encoding", "identity").lower()
    try:
        if encoding != "identity":
            request.body = _decompressed(encoding, body)
    except Exception as error:  # Each codec has an error class of its own.
        request.problem = f"the body is not valid {encoding}: {error}"
    if len(request.body) > MAX_BODY_BYTES:
        request.body, request.problem = b"", TOO_LARGE
    return request


def _decompressed(encoding: str, body: bytes) -> bytes:
    if encoding == "br":
        import brotli

        return bytes(brotli.Decompressor().process(body, output_buffer_limit=MAX_BODY_BYTES + 1))
    if encoding == "zstd":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        return _read_to_end(zstd.ZstdDecompressor(), body)
    if encoding in ("gzip", "deflate"):
        return _read_to_end(zlib.decompressobj(zlib.MAX_WBITS | 32), body)
    raise ValueError("the mock knows gzip, deflate, br and zstd")


class _Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...

    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


def _read_to_end(codec: _Decompressor, body: bytes) -> bytes:
    plain = codec.decompress(body, MAX_BODY_BYTES + 1)
    if not codec.eof and len(plain) <= MAX_BODY_BYTES:
        raise ValueError("it is cut short")
    return plain
