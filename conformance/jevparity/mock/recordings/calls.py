"""Finds the System One calls in a recording, and says why each other exchange is not one."""

import codecs
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import msgspec

from jevparity.errors import KitError
from jevparity.files import MAX_FILE_BYTES
from jevparity.mock.images import BadImage, image_digests, parsed_body
from jevparity.mock.messages import received
from jevparity.mock.recordings.exchanges import Body, Exchange, Recording
from jevparity.mock.service import shape_fault
from jevparity.wire.json_data import Json, JsonObject, member, members
from jevparity.wire.limits import MAX_DEPTH, nests_too_deeply
from jevparity.wire.parsing import raw_members

OTHER_TRAFFIC = "other traffic, and not a System One request"
_MAX_WRAPPERS = 2


@dataclass(frozen=True, slots=True)
class Call:
    """`response` is JSON text, so that its numbers keep their spelling."""

    request: JsonObject
    response: bytes | None


class NotACall(Exception):
    """The message says why. It quotes nothing from the recording, since reports show it."""


def calls_in(
    recording: Recording, on_skip: Callable[[int, str], None]
) -> Iterator[tuple[int, Call]]:
    """Each call, with its number in the file. The recording is used up, to free its memory."""
    number = unpacked = 0
    while recording.exchanges:
        number += 1
        exchange = recording.exchanges.popleft()
        sent = _unpacked(exchange.request)
        unpacked += len(sent or b"")
        try:
            request = _request(exchange, sent)
            replied = _unpacked(exchange.response)
            unpacked += len(replied or b"")
            yield number, Call(request, _response(exchange, replied))
        except NotACall as reason:
            on_skip(number, str(reason))
        if unpacked > MAX_FILE_BYTES:
            raise KitError(f"its bodies unpack to over the limit of {MAX_FILE_BYTES >> 20} MiB")


def unwrapped_request(body: Json) -> JsonObject:
    """The service's own fields, without a gateway's wrapper or extras, which may hold a key."""
    fields = {**members(body), **members(member(body, "input"))}
    return {key: fields[key] for key in ("model", "state", "questions", "assets") if key in fields}


def unwrapped_response(text: bytes) -> bytes:
    """A reply without Cloudflare's wrappers."""
    for _ in range(_MAX_WRAPPERS):
        outer = raw_members(text)
        if "answers" not in outer and "result" in outer:
            text = bytes(outer["result"])
    return text


def _request(exchange: Exchange, sent: bytes | None) -> JsonObject:
    try:
        body = parsed_body(exchange.request.content_type, sent or b"")
    except (BadImage, UnicodeDecodeError, msgspec.MsgspecError, RecursionError):
        raise NotACall(_unreadable(exchange) if exchange.is_to_jev else OTHER_TRAFFIC) from None
    request = unwrapped_request(body)
    if shape_fault(request):
        is_meant = exchange.is_to_jev or {"state", "questions"} <= request.keys()
        raise NotACall("not a valid System One request" if is_meant else OTHER_TRAFFIC)
    if nests_too_deeply(request):
        raise NotACall(f"the request nests deeper than {MAX_DEPTH} levels")
    try:
        image_digests(request)
    except BadImage:
        raise NotACall("the request has an image that cannot be read") from None
    return request


def _unreadable(exchange: Exchange) -> str:
    if exchange.request.encoding:
        return "the recorder lost or damaged the compressed request; record with compression off"
    if exchange.request.content is None:
        return "the request's body was not recorded"
    return "the request's body is neither JSON nor whole multipart"


def _response(exchange: Exchange, replied: bytes | None) -> bytes | None:
    if exchange.status >= 300:
        raise NotACall(f"the call failed with status {exchange.status}")
    if exchange.response.content is None:
        return None
    text = unwrapped_response(replied or b"")
    if "answers" not in raw_members(text):
        raise NotACall("the response holds no answers, or cannot be read")
    return text


def _unpacked(body: Body) -> bytes | None:
    if body.content is None:
        return None
    content = body.content.removeprefix(codecs.BOM_UTF8)
    # Some recorders undo the compression and keep its header.
    if not body.encoding or content.lstrip().startswith((b"{", b"--")):
        return content
    undone = received("POST", "/", {"content-encoding": body.encoding}, content, 0)
    return None if undone.problem else undone.body
