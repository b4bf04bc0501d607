"""The mock on a socket, with real stalls, trickles and resets."""

import asyncio
import logging
import re
import socket
import struct
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiohttp import web

from jevparity.mock.core import Handler
from jevparity.mock.messages import (
    DRIP_SECONDS,
    MAX_BODY_BYTES,
    STALL_SECONDS,
    Reply,
    Request,
    received,
)

_REQUEST_LINE = re.compile(rb"([A-Za-z]+) (/\S*)")
# What a client gets wrong is recorded with its request, not printed.
_SILENT = logging.Logger("jevparity.mock", logging.CRITICAL)


@asynccontextmanager
async def serving(handler: Handler, host: str = "127.0.0.1", port: int = 0) -> AsyncIterator[str]:
    """Serve until the block ends. Yields the origin, such as http://127.0.0.1:4000."""
    loop = asyncio.get_running_loop()

    async def on_request(incoming: web.BaseRequest) -> web.StreamResponse:
        request = await _read(incoming)
        reply = handler(request)
        headers = {"Content-Type": "application/json", **reply.headers}
        if reply.fault is None:
            return web.Response(status=reply.status, body=reply.body, headers=headers)
        response = web.StreamResponse(status=reply.status, headers=headers)
        try:
            await _misbehave(incoming, response, reply)
        finally:
            request.abandoned = time.monotonic()
        return response

    server = web.Server(on_request, handler_cancellation=True)
    listener = await loop.create_server(
        lambda: _Connection(server, loop, handler), host, port, backlog=1024
    )
    try:
        name = f"[{host}]" if ":" in host else host
        yield f"http://{name}:{listener.sockets[0].getsockname()[1]}"
    finally:
        listener.close()
        for connection in server.connections:
            connection.force_close()
        await server.shutdown(0.01)


class _Connection(web.RequestHandler):
    """Records a request that is not even HTTP, so that it never reads as "nothing sent"."""

    def __init__(self, server: web.Server, loop: asyncio.AbstractEventLoop, handler: Handler):
        quiet: dict[str, Any] = {"access_log": None, "logger": _SILENT}
        super().__init__(server, loop=loop, auto_decompress=False, **quiet)
        self._mock_handler = handler
        self._line: re.Match[bytes] | None = None

    def data_received(self, data: bytes) -> None:
        self._line = _REQUEST_LINE.match(data[:512]) or self._line
        super().data_received(data)

    def handle_error(
        self, request: web.BaseRequest, status: int = 500, *more: Any, **options: Any
    ) -> web.StreamResponse:
        if status == 400 and self._line:
            method, path = (part.decode("latin-1") for part in self._line.groups())
            problem = "the request is not valid HTTP"
            self._mock_handler(Request(method, path, {}, b"", time.monotonic(), problem))
        return super().handle_error(request, status, *more, **options)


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
