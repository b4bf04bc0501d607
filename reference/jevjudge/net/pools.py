"""Idle connections, shared by all classifiers: a new one costs as much as fifty requests.

Each is a bare transport that one call borrows at a time. So no cookie passes between classifiers,
no redirect is followed, and a call costs the same however many connections are open.
"""

import asyncio
import functools
import os
import ssl
from collections import defaultdict, deque
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import ClassVar, TypeAlias
from weakref import WeakValueDictionary

import httpx

from jevjudge.net.deadlines import DeadlineTransport
from jevjudge.net.urls import proxy_for

_KEEPALIVE_SECONDS = 5
_A_DAY = 86_400

Origin: TypeAlias = tuple[str, bytes]


def origin(url: httpx.URL) -> Origin:
    """What URLs must share in order to share a connection."""
    return url.scheme, url.netloc


_idle: defaultdict[Origin, deque[DeadlineTransport]] = defaultdict(deque)
if hasattr(os, "register_at_fork"):
    # A forked child must not read replies from its parent's sockets.
    os.register_at_fork(after_in_child=_idle.clear)


@contextmanager
def blocking_connection(url: httpx.URL) -> Iterator[httpx.BaseTransport]:
    """Borrow a connection for one sync request."""
    idle = _idle[origin(url)]
    try:
        connection = idle.pop()
    except IndexError:
        connection = DeadlineTransport(_tls(url.scheme), proxy_for(url), _KEEPALIVE_SECONDS)
    try:
        yield connection
    except BaseException:
        connection.close()
        raise
    idle.append(connection)


@asynccontextmanager
async def async_connection(url: httpx.URL) -> AsyncIterator[httpx.AsyncBaseTransport]:
    """Borrow a connection of the running event loop for one request."""
    idle = (await _LoopPool.current()).idle[origin(url)]
    connection = idle.pop() if idle else _AsyncConnection(url)
    try:
        yield connection
    except BaseException:
        await connection.aclose()
        raise
    idle.append(connection)


class _AsyncConnection(httpx.AsyncHTTPTransport):
    _socket: object = None

    def __init__(self, url: httpx.URL) -> None:
        limits = httpx.Limits(keepalive_expiry=_KEEPALIVE_SECONDS)
        super().__init__(verify=_tls(url.scheme), proxy=proxy_for(url), limits=limits)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        response = await super().handle_async_request(request)
        self._socket = response.extensions["network_stream"].get_extra_info("socket")
        return response

    def __del__(self) -> None:
        # A closed loop cannot run `aclose`, and asyncio's wrapper of the socket has no `close`.
        if socket := getattr(self._socket, "_sock", None):
            socket.close()


class _LoopPool:
    """The idle connections of one event loop, which end with it however it ends.

    `asyncio.run` closes a loop's suspended generators, and ours then closes the connections.
    A loop that is closed by hand, or just dropped, runs nothing more. But its timer is the only
    owner of this pool, so the connections are freed with the timer, and close their sockets.
    """

    _by_loop: ClassVar[WeakValueDictionary[int, "_LoopPool"]] = WeakValueDictionary()

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.idle: defaultdict[Origin, deque[_AsyncConnection]] = defaultdict(deque)
        self._loop = loop
        self._closer = _closing_at_shutdown(self.idle)
        self._stay()

    @classmethod
    async def current(cls) -> "_LoopPool":
        loop = asyncio.get_running_loop()
        pool = cls._by_loop.get(id(loop))
        if pool is None:
            pool = cls._by_loop[id(loop)] = cls(loop)
            await anext(pool._closer)
        return pool

    def _stay(self) -> None:
        self._loop.call_later(_A_DAY, self._stay)


async def _closing_at_shutdown(
    idle: dict[Origin, deque[_AsyncConnection]],
) -> AsyncGenerator[None, None]:
    try:
        yield
    finally:
        for connections in list(idle.values()):
            while connections:
                await connections.pop().aclose()


@functools.cache
def _tls(scheme: str) -> ssl.SSLContext:
    # Loading the trust store is the slow part, and plain HTTP needs none.
    if scheme == "https":
        return httpx.create_ssl_context()
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
