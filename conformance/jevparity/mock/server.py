"""The mock on a socket, with real streams, stalls, trickles and resets."""

import asyncio
import socket
import struct
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from jevparity.mock.connection import RecordingConnection
from jevparity.mock.messages import (
    DRIP_SECONDS,
    MAX_BODY_BYTES,
    STALL_SECONDS,
    Handler,
    Reply,
    Request,
    received,
)

_HELD_POLL_SECONDS = 0.003


@asynccontextmanager
async def serving(handler: Handler, host: str = "127.0.0.1", port: int = 0) -> AsyncIterator[str]:
    """Serve until the block ends. Yields the origin, such as http://127.0.0.1:4000."""
    loop = asyncio.get_running_loop()

    async def on_request(incoming: web.BaseRequest) -> web.StreamResponse:
        request = await _read(incoming)
        reply = handler(request)
        while reply.held and reply.held():
            await asyncio.sleep(_HELD_POLL_SECONDS)
        headers = {"Content-Type": "application/json", **reply.headers}
        if reply.fault is None and not reply.streamed:
            return web.Response(status=reply.status, body=reply.body, headers=headers)
        response = web.StreamResponse(status=reply.status, headers=headers)
        if reply.fault is None:
            await _stream(incoming, response, reply)
            return response
        try:
            await _misbehave(incoming, response, reply)
        finally:
            request.abandoned = time.monotonic()
        return response

    server = web.Server(on_request, handler_cancellation=True)
    listener = await loop.create_server(
        lambda: RecordingConnection(server, handler), host, port, backlog=1024
    )
    try:
        name = f"[{host}]" if ":" in host else host
        yield f"http://{name}:{listener.sockets[0].getsockname()[1]}"
    finally:
        listener.close()
        for connection in server.connections:
            connection.force_close()
        await server.shutdown(0.01)


async def _read(incoming: web.BaseRequest) -> Request:
    headers: dict[str, str] = {}
    for name, value in incoming.headers.items():
        name = name.lower()
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    if headers.get("expect", "").lower() == "100-continue" and incoming.transport:
        incoming.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    body = bytearray()
    while len(body) <= MAX_BODY_BYTES and not incoming.content.at_eof():
        body += await incoming.content.readany()
    return received(incoming.method, incoming.raw_path, headers, bytes(body), time.monotonic())


async def _stream(incoming: web.BaseRequest, response: web.StreamResponse, reply: Reply) -> None:
    with suppress(ConnectionError):
        await response.prepare(incoming)
        for piece in reply.stream_writes():
            await response.write(piece)
            await asyncio.sleep(0)  # Or the event loop may gather the pieces into one write.


async def _misbehave(incoming: web.BaseRequest, response: web.StreamResponse, reply: Reply) -> None:
    transport = incoming.transport
    if transport is None:
        return
    if reply.fault == "reset":
        linger = struct.pack("ii", 1, 0)  # Closing with no linger sends RST.
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
        transport.abort()
        return
    if reply.fault == "stall":
        await asyncio.sleep(STALL_SECONDS)
        transport.close()
        return
    response.content_length = len(reply.body)
    with suppress(ConnectionError):
        await response.prepare(incoming)
        if reply.fault == "drip":
            for byte in reply.body:
                await response.write(bytes([byte]))
                await asyncio.sleep(DRIP_SECONDS)
            return
        await response.write(reply.body[: len(reply.body) // 2])
        await asyncio.sleep(STALL_SECONDS if reply.fault == "stall-body" else 0)
    transport.close()
