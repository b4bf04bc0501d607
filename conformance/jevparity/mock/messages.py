"""Requests and replies as plain values."""

import json
import sys
import zlib
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from jevparity.wire.canonical import NotJson, parse_strictly

MAX_BODY_BYTES = 64 * 1024 * 1024
STALL_SECONDS = 120
DRIP_SECONDS = 0.1

Fault: TypeAlias = Literal["stall", "stall-body", "drip", "reset", "cut"]
_COMPACT = json.JSONEncoder(separators=(",", ":"))


@dataclass(frozen=True, slots=True)
class Reply:
    """With a `fault`, the server stalls before or after the headers, trickles, or hangs up."""

    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    fault: Fault | None = None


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
    """When the client hung up on a reply that stalled."""
    _parsed: Any = None

    def json(self) -> Any:
        """The parsed body, or None with `problem` set."""
        if self._parsed is None and self.problem is None:
            try:
                self._parsed = parse_strictly(self.body)
            except NotJson as error:
                self.problem = f"the body is not UTF-8 JSON: {error}"
        return self._parsed

    def member(self, name: str) -> Any:
        """A member of the body, or None."""
        body = self.json()
        return body.get(name) if isinstance(body, dict) else None


def json_reply(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Reply:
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
        request.body, request.problem = b"", f"the body is over {MAX_BODY_BYTES >> 20} MiB"
    return request


def _decompressed(encoding: str, body: bytes) -> bytes:
    codec: Any
    if encoding == "br":
        import brotli

        return bytes(brotli.Decompressor().process(body, output_buffer_limit=MAX_BODY_BYTES + 1))
    if encoding == "zstd":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        codec = zstd.ZstdDecompressor()
    elif encoding in ("gzip", "deflate"):
        codec = zlib.decompressobj(zlib.MAX_WBITS | 32)
    else:
        raise ValueError("the mock knows gzip, deflate, br and zstd")
    plain: bytes = codec.decompress(body, MAX_BODY_BYTES + 1)
    if not codec.eof and len(plain) <= MAX_BODY_BYTES:
        raise ValueError("it is cut short")
    return plain
