"""Turns the bytes of one connection into requests. llhttp, through httptools, does the parsing.

What is not valid HTTP becomes a request too, with its `problem` set. Otherwise a port that sent
garbage would read as one that sent nothing. An upload that the client abandons is no request.
"""

import re
import time
from collections.abc import Callable
from typing import NamedTuple

import httptools

from jevparity.mock.messages import MAX_BODY_BYTES, Request, received

MAX_HEAD_BYTES = 1024 * 1024
NOT_HTTP = "the request is not valid HTTP"

_OPENING_BYTES = 512
_REQUEST_LINE = re.compile(rb"([A-Za-z]+) (/\S*)")
# RFC 9110 gives each of these one value, and a server may refuse a second.
_NEVER_REPEATED = {"content-location", "content-range", "content-type", "etag", "host"}
_NEVER_REPEATED |= {"max-forwards", "server", "transfer-encoding", "user-agent"}


class Arrival(NamedTuple):
    """A request, and what its connection allows of the reply."""

    request: Request
    keep_alive: bool
    takes_chunks: bool


class Invitation:
    """The client waits to be told that it may send its body."""


class Receiver:
    """The `on_` methods are the parser's callbacks. If one raises, the request is invalid."""

    def __init__(self, deliver: Callable[[Arrival | Invitation], None]) -> None:
        self._deliver = deliver
        self._parser = httptools.HttpRequestParser(self)
        self._opening = b""
        """The first bytes of the request in hand, for when the parser can make nothing of them."""
        self._last_request = "", ""
        """Its method and path. Garbage that names no path of its own is charged to that one."""
        self._framing_bytes = 0
        """Since the last whole request or piece of a body. This bounds a head, and trailers."""
        self._body: bytearray | None = None
        """None once its request is delivered."""
        self._is_open = True
        self.on_message_begin()

    def feed(self, data: bytes) -> None:
        """Deliver each request that these bytes complete. Nothing is read after an invalid one."""
        if not self._is_open:
            return
        self._opening += data[: _OPENING_BYTES - len(self._opening)]
        self._framing_bytes += len(data)
        if not self._parse(data) or self._framing_bytes > MAX_HEAD_BYTES:
            self._deliver(self._unreadable())
            self.close()

    def close(self) -> None:
        """Free an unfinished body now, since the parser and this object keep each other alive."""
        if self._is_open:
            self._is_open, self._body = False, None
            del self._parser

    def _parse(self, data: bytes) -> bool:
        while True:
            try:
                self._parser.feed_data(data)
            except httptools.HttpParserError:
                return False
            except httptools.HttpParserUpgrade as offer:
                # Java offers HTTP/2 in this way. The parser has then skipped the body, so it
                # reads the request again without the offer.
                if self._headers.pop("upgrade", None) is None:
                    return False
                data = self._head() + data[offer.args[0] :]
                self._parser = httptools.HttpRequestParser(self)
            else:
                return True

    def _head(self) -> bytes:
        version = self._parser.get_http_version().encode()
        lines = [b"%b %b HTTP/%b" % (self._parser.get_method(), self._target, version)]
        lines += (_bytes(f"{name}: {value}") for name, value in self._headers.items())
        return b"\r\n".join([*lines, b"", b""])

    def _unreadable(self) -> Arrival:
        line = _REQUEST_LINE.match(self._opening.lstrip())
        method, path = (_text(line[1]), _text(line[2])) if line else self._last_request
        request = Request(method, path, {}, b"", time.monotonic(), NOT_HTTP)
        return Arrival(request, keep_alive=False, takes_chunks=False)

    def on_message_begin(self) -> None:
        self._target = b""
        self._headers: dict[str, str] = {}
        self._head_is_whole = False
        self._body = bytearray()

    def on_url(self, piece: bytes) -> None:
        self._target += piece

    def on_header(self, raw_name: bytes, raw_value: bytes) -> None:
        if self._head_is_whole:
            return  # A trailer, which no server takes for a header.
        name, value = raw_name.decode().lower(), _text(raw_value).rstrip(" \t")
        if name in self._headers:
            if name in _NEVER_REPEATED:
                raise ValueError(f"{name} is repeated")
            value = f"{self._headers[name]}, {value}"
        self._headers[name] = value

    def on_headers_complete(self) -> None:
        if "host" not in self._headers and self._parser.get_http_version() == "1.1":
            raise ValueError("there is no Host header")
        self._head_is_whole = True
        wants_invitation = self._headers.get("expect", "").lower() == "100-continue"
        if wants_invitation and not self._parser.should_upgrade():
            self._deliver(Invitation())

    def on_body(self, piece: bytes) -> None:
        self._framing_bytes = 0
        if self._body is not None:
            self._body += piece
            if len(self._body) > MAX_BODY_BYTES:
                # It is refused at once. The rest is read and dropped, or closing would reset.
                self._arrive(keep_alive=True)

    def on_message_complete(self) -> None:
        if not self._parser.should_upgrade():
            self._arrive(self._parser.should_keep_alive())
            self._opening, self._framing_bytes = b"", 0

    def _arrive(self, keep_alive: bool) -> None:
        if self._body is None:
            return
        parser, body, self._body = self._parser, bytes(self._body), None
        method, path = self._last_request = parser.get_method().decode(), _text(self._target)
        request = received(method, path, self._headers, body, time.monotonic())
        takes_chunks = parser.get_http_version() == "1.1"
        self._deliver(Arrival(request, keep_alive, takes_chunks))


def _text(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape")


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
