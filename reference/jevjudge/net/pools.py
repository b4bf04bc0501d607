"""Connection pools, shared by all classifiers: a new one costs as much as fifty requests.

They are bare transports, so no cookie passes between classifiers and no redirect is followed.
"""

import asyncio
import functools
import os
import ssl
import time
from collections.abc import AsyncGenerator, Iterator
from contextvars import ContextVar
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpcore
import httpx

deadline: ContextVar[float] = ContextVar("jevjudge.deadline")
"""When the blocking request in hand must end, on the monotonic clock."""

_CONNECTIONS = 100
_KEEPALIVE_SECONDS = 5
_async_pools: dict[
    tuple[asyncio.AbstractEventLoop, str, str], tuple[httpx.AsyncBaseTransport, object]
] = {}


@functools.lru_cache(maxsize=64)
def blocking_pool(scheme: str, host: str) -> httpx.BaseTransport:
    """The transport for sync calls to a host."""
    return _DeadlineTransport(scheme, _proxy(scheme, host))


async def async_pool(scheme: str, host: str) -> httpx.AsyncBaseTransport:
    """The transport for calls to a host from the running event loop."""
    key = asyncio.get_running_loop(), scheme, host
    if key not in _async_pools:
        limits = httpx.Limits(max_connections=_CONNECTIONS, keepalive_expiry=_KEEPALIVE_SECONDS)
        pool = httpx.AsyncHTTPTransport(
            verify=_tls(scheme), proxy=_proxy(scheme, host), limits=limits
        )

        async def lifetime() -> AsyncGenerator[None, None]:
            # A loop closes its suspended generators as it shuts down, and so closes the pool.
            try:
                yield
            finally:
                del _async_pools[key]
                await pool.aclose()

        keeper = lifetime()
        _async_pools[key] = pool, keeper
        await anext(keeper)
    return _async_pools[key][0]


def _proxy(scheme: str, host: str) -> httpx.Proxy | None:
    proxies = getproxies()
    url = proxies.get(scheme) or proxies.get("all")
    if not url or host in ("127.0.0.1", "localhost", "::1") or proxy_bypass(host):
        return None
    return httpx.Proxy(url if "://" in url else f"http://{url}")


@functools.cache
def _tls(scheme: str) -> ssl.SSLContext:
    # Loading the trust store is the slow part, and plain HTTP needs none.
    if scheme == "https":
        return httpx.create_ssl_context()
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _remaining() -> float:
    left = deadline.get() - time.monotonic()
    if left <= 0:
        raise httpcore.ReadTimeout
    return left


class _DeadlineStream(httpcore.NetworkStream):
    """httpx times each read by itself, so a reply that drips would never time out."""

    def __init__(self, stream: httpcore.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _remaining())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _remaining())

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore.NetworkStream:
        return _DeadlineStream(self._stream.start_tls(ssl_context, server_hostname, _remaining()))

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class _DeadlineBackend(httpcore.SyncBackend):
    def connect_tcp(self, *arguments: Any, **options: Any) -> httpcore.NetworkStream:
        return _DeadlineStream(super().connect_tcp(*arguments, **options))


class _Body(httpx.SyncByteStream):
    def __init__(self, response: httpcore.Response) -> None:
        self._response = response

    def __iter__(self) -> Iterator[bytes]:
        return self._response.iter_stream()

    def close(self) -> None:
        self._response.close()


class _DeadlineTransport(httpx.BaseTransport):
    """httpx's own transport does not let a caller choose the network backend."""

    def __init__(self, scheme: str, proxy: httpx.Proxy | None) -> None:
        self._pool = httpcore.ConnectionPool(
            ssl_context=_tls(scheme),
            proxy=httpcore.Proxy(str(proxy.url), auth=proxy.raw_auth) if proxy else None,
            max_connections=_CONNECTIONS,
            keepalive_expiry=_KEEPALIVE_SECONDS,
            network_backend=_DeadlineBackend(),
        )

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        target = httpcore.URL(
            scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
        )
        response = self._pool.handle_request(
            httpcore.Request(
                request.method,
                target,
                headers=request.headers.raw,
                content=request.content,
                extensions=request.extensions,
            )
        )
        return httpx.Response(response.status, headers=response.headers, stream=_Body(response))


if hasattr(os, "register_at_fork"):
    # A forked child must not read replies from its parent's sockets.
    os.register_at_fork(after_in_child=blocking_pool.cache_clear)
