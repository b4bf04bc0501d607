"""One connection, sync or async, as an httpx transport that carries one request at a time.

httpx's own transports hold a pool each, which would only repeat the work of ours. Nor do they let
a caller choose the network backend.
"""

import functools
import ssl
from collections.abc import AsyncIterator, Iterator
from typing import Generic, TypeVar

import httpcore
import httpx

from jevjudge.net.deadlines import DeadlineBackend
from jevjudge.net.urls import proxy_for

_Core = TypeVar("_Core", httpcore.ConnectionInterface, httpcore.AsyncConnectionInterface)


class _Body(httpx.SyncByteStream, httpx.AsyncByteStream):
    def __init__(self, response: httpcore.Response) -> None:
        self._response = response

    def __iter__(self) -> Iterator[bytes]:
        return self._response.iter_stream()

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._response.aiter_stream()

    def close(self) -> None:
        self._response.close()

    async def aclose(self) -> None:
        await self._response.aclose()


class _Connection(Generic[_Core]):
    _connection: _Core

    def is_reusable(self) -> bool:
        """Not if the server has hung up, or has said that it will."""
        return self._connection.is_available() and not self._connection.has_expired()


class BlockingConnection(_Connection[httpcore.ConnectionInterface], httpx.BaseTransport):
    def __init__(self, url: httpx.URL) -> None:
        # The pool only chooses between a direct, a proxied and a SOCKS connection, and is dropped.
        maker = httpcore.ConnectionPool(
            _tls(url.scheme), _proxy(url), network_backend=DeadlineBackend()
        )
        self._connection = maker.create_connection(_core_url(url).origin)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        return _as_httpx(self._connection.handle_request(_as_core(request)))

    def close(self) -> None:
        self._connection.close()


class AsyncConnection(_Connection[httpcore.AsyncConnectionInterface], httpx.AsyncBaseTransport):
    _socket: object = None

    def __init__(self, url: httpx.URL) -> None:
        maker = httpcore.AsyncConnectionPool(_tls(url.scheme), _proxy(url))
        self._connection = maker.create_connection(_core_url(url).origin)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        response = await self._connection.handle_async_request(_as_core(request))
        if self._socket is None:
            self._socket = response.extensions["network_stream"].get_extra_info("socket")
        return _as_httpx(response)

    async def aclose(self) -> None:
        await self._connection.aclose()

    def __del__(self) -> None:
        # A closed loop cannot run `aclose`, and asyncio's wrapper of the socket has no `close`.
        if socket := getattr(self._socket, "_sock", None):
            socket.close()


def _as_core(request: httpx.Request) -> httpcore.Request:
    return httpcore.Request(
        request.method,
        _core_url(request.url),
        headers=request.headers.raw,
        content=request.stream,
        extensions=request.extensions,
    )


def _as_httpx(response: httpcore.Response) -> httpx.Response:
    return httpx.Response(response.status, headers=response.headers, stream=_Body(response))


def _core_url(url: httpx.URL) -> httpcore.URL:
    return httpcore.URL(
        scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
    )


def _proxy(url: httpx.URL) -> httpcore.Proxy | None:
    proxy = proxy_for(url)
    return httpcore.Proxy(str(proxy.url), auth=proxy.raw_auth) if proxy else None


@functools.cache
def _tls(scheme: str) -> ssl.SSLContext:
    # Loading the trust store is the slow part, and plain HTTP needs none.
    if scheme == "https":
        return httpx.create_ssl_context()
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
