"""Writes one reply to a socket: at once, as a stream, or with a fault."""

import asyncio
import re
import socket
import struct
import time
from email.utils import formatdate
from functools import lru_cache
from http import HTTPStatus

from jevparity.mock.messages import DRIP_SECONDS, HELD_POLL_SECONDS, STALL_SECONDS, Reply
from jevparity.mock.receiving import Arrival

_REASONS = {status.value: status.phrase for status in HTTPStatus}
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_WITHOUT_A_BODY = {*range(100, 200), 204, 304}


def takes_time(reply: Reply) -> bool:
    """If not, `send_at_once` will do, and saves a task."""
    return reply.held is not None or reply.fault is not None or reply.streamed


def send_at_once(transport: asyncio.Transport, arrival: Arrival, reply: Reply) -> None:
    if reply.status in _WITHOUT_A_BODY:
        transport.write(_head(reply, {}, arrival.keep_alive))
    else:
        head = _head(reply, {"Content-Length": str(len(reply.body))}, arrival.keep_alive)
        transport.write(head if arrival.request.method == "HEAD" else head + reply.body)
    if not arrival.keep_alive:
        transport.close()


async def send(transport: asyncio.Transport, arrival: Arrival, reply: Reply) -> None:
    """Cancel this when the client hangs up."""
    while reply.held and reply.held():
        await asyncio.sleep(HELD_POLL_SECONDS)
    if reply.fault is not None:
        try:
            await _misbehave(transport, reply, arrival.keep_alive)
        finally:
            arrival.request.abandoned = time.monotonic()
    elif reply.streamed and arrival.takes_chunks and arrival.request.method != "HEAD":
        await _stream(transport, arrival, reply)
    else:
        send_at_once(transport, arrival, reply)


async def _stream(transport: asyncio.Transport, arrival: Arrival, reply: Reply) -> None:
    transport.write(_head(reply, {"Transfer-Encoding": "chunked"}, arrival.keep_alive))
    for piece in [*reply.stream_writes(), b""]:
        await asyncio.sleep(0)  # Or the event loop may gather the pieces into one write.
        if transport.is_closing():
            return
        transport.write(b"%x\r\n%b\r\n" % (len(piece), piece))
    if not arrival.keep_alive:
        transport.close()


async def _misbehave(transport: asyncio.Transport, reply: Reply, keep_alive: bool) -> None:
    if reply.fault == "reset":
        linger = struct.pack("ii", 1, 0)  # Closing with no linger sends RST.
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
        transport.abort()
        return
    if reply.fault != "stall":
        transport.write(_head(reply, {"Content-Length": str(len(reply.body))}, keep_alive))
    if reply.fault == "drip":
        for byte in reply.body:
            if transport.is_closing():
                break
            transport.write(bytes([byte]))
            await asyncio.sleep(DRIP_SECONDS)
        if not keep_alive:
            transport.close()
        return
    if reply.fault != "stall":
        transport.write(reply.body[: len(reply.body) // 2])
    await asyncio.sleep(0 if reply.fault == "cut" else STALL_SECONDS)
    transport.close()


def _head(reply: Reply, framing: dict[str, str], keep_alive: bool) -> bytes:
    """The reply's own headers take the place of the server's."""
    headers = {"Content-Type": "application/json", "Date": _date(int(time.time())), **framing}
    headers["Connection"] = "keep-alive" if keep_alive else "close"
    if reply.headers:
        if _CONTROL_CHARACTER.search("".join([*reply.headers, *reply.headers.values()])):
            raise ValueError("a reply's header holds a control character")
        own = {name.lower() for name in reply.headers}
        headers = {name: value for name, value in headers.items() if name.lower() not in own}
        headers |= reply.headers
    lines = [f"{name}: {value}\r\n" for name, value in headers.items()]
    status = f"HTTP/1.1 {reply.status} {_REASONS.get(reply.status, '')}\r\n"
    return f"{status}{''.join(lines)}\r\n".encode(errors="surrogateescape")


@lru_cache(maxsize=1)
def _date(second: int) -> str:
    return formatdate(second, usegmt=True)
