"""One recorded HTTP exchange. Of its headers, only what is needed to read its bodies is kept."""

import base64
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias
from urllib.parse import parse_qsl

_CREDENTIAL_NAME = re.compile("auth|key|token|secret|cookie|session|signature|password", re.I)
_JEV_PATH = re.compile("/(systemone|alpha/decisions)/?$")
_PIECE = rb"[A-Za-z0-9_-]{8,}"
# An escape is matched by itself, so that the `n` of `\n` never joins the piece after it.
_ESCAPE_OR_PIECE = re.compile(rb"\\u....|\\.|" + _PIECE)

Headers: TypeAlias = list[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Body:
    """`content` is None where the recorder left it out."""

    content: bytes | None
    content_type: str = ""
    encoding: str = ""


@dataclass(frozen=True, slots=True)
class Exchange:
    """`status` is 0 where no response was recorded."""

    is_to_jev: bool
    """Whether its URL is one of Jev's. A proxy's need not be, so the body has the last word."""
    request: Body
    status: int
    response: Body


class Credentials:
    """The keys in a recording's headers and URLs, so that a body which repeats one can lose it."""

    def __init__(self) -> None:
        self._pieces: set[bytes] = set()

    def note(self, named_values: Iterable[tuple[str, str]]) -> None:
        for name, value in named_values:
            if not _CREDENTIAL_NAME.search(name):
                continue
            for piece in re.findall(_PIECE, value.encode(errors="replace")):
                # These headers hold counts too, and cookies hold words, which a state may well use.
                is_word = "cookie" in name.lower() and piece.isalpha() and len(piece) < 16
                if not (is_word or piece.isdigit()):
                    self._pieces.add(piece)

    def removed_from(self, text: bytes) -> bytes:
        """JSON text without them. Pieces are looked up, since there may be one for each call."""
        if self._pieces.isdisjoint(_ESCAPE_OR_PIECE.findall(text)):
            return text
        return _ESCAPE_OR_PIECE.sub(
            lambda found: b"[redacted]" if found[0] in self._pieces else found[0], text
        )


@dataclass(frozen=True, slots=True)
class Side:
    """A request or a response, as a recorder wrote it."""

    headers: Headers
    content: bytes | None

    def body(self) -> Body:
        named = {name.lower(): value for name, value in self.headers}
        return Body(self.content, named.get("content-type", ""), named.get("content-encoding", ""))


def from_base64(text: str) -> bytes:
    """What is damaged stays as it is: browsers cut long bodies short, most of them not Jev's."""
    try:
        return base64.b64decode(text)
    except ValueError:
        return text.encode()


@dataclass(slots=True)
class Recording:
    """All that one file holds."""

    exchanges: deque[Exchange] = field(default_factory=deque)
    credentials: Credentials = field(default_factory=Credentials)

    def add(self, url: str, request: Side, status: int, response: Side) -> None:
        address, _, query = url.partition("?")
        in_url = [*parse_qsl(query), ("password", address.rpartition("@")[0])]
        self.credentials.note([*request.headers, *response.headers, *in_url])
        is_to_jev = _JEV_PATH.search(address) is not None
        self.exchanges.append(Exchange(is_to_jev, request.body(), status, response.body()))
