"""The one place that reaches into aiohttp's internals.

aiohttp answers a request that is not valid HTTP by itself, and has no hook to say so. The mock
must still record it, or a port that sent garbage would read as one that sent nothing.
"""

import asyncio
import logging
import re
import time

from aiohttp import web

from jevparity.mock.messages import Handler, Request

_REQUEST_LINE = re.compile(rb"([A-Za-z]+) (/\S*)")
# What a client gets wrong is recorded with its request, not printed.
_SILENT = logging.Logger("jevparity.mock", logging.CRITICAL)


class RecordingConnection(web.RequestHandler):
    """One client's connection. It tells `handler` of each request that aiohttp cannot parse."""

    def __init__(self, server: web.Server, handler: Handler) -> None:
        loop = asyncio.get_running_loop()
        super().__init__(
            server, loop=loop, auto_decompress=False, access_log=_SILENT, logger=_SILENT
        )
        self._mock_handler = handler
        self._request_line: re.Match[bytes] | None = None

    def data_received(self, data: bytes) -> None:
        self._request_line = _REQUEST_LINE.match(data[:512]) or self._request_line
        super().data_received(data)

    def handle_error(
        self,
        request: web.BaseRequest,
        status: int = 500,
        exc: BaseException | None = None,
        message: str | None = None,
    ) -> web.StreamResponse:
        if status == 400 and self._request_line:
            method, path = (part.decode("latin-1") for part in self._request_line.groups())
            problem = "the request is not valid HTTP"
            self._mock_handler(Request(method, path, {}, b"", time.monotonic(), problem))
        return super().handle_error(request, status, exc, message)
