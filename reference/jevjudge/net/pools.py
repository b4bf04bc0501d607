"""Idle connections, shared by all classifiers, so that a call seldom pays for a handshake.

Each is a bare transport that one call borrows at a time. So no cookie passes between classifiers,
no redirect is followed, and a call costs the same however many connections are open.
"""

import asyncio
import os
import threading
import time
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import ClassVar, Generic, TypeAlias, TypeVar
from weakref import WeakValueDictionary

import httpx

from jevjudge.net.connections import AsyncConnection, BlockingConnection

KEEPALIVE_SECONDS = 5
_A_DAY = 86_400

Origin: TypeAlias = tuple[str, bytes]
_Connection = TypeVar("_Connection")


def origin(url: httpx.URL) -> Origin:
    """What URLs must share in order to share a connection."""
    return url.scheme, url.netloc


class _Idle(Generic[_Connection]):
    """Connections that no call is using, for each origin, with when each came back."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._lock = threading.Lock()
        self._stacks: dict[Origin, deque[tuple[float, _Connection]]] = {}

    def put(self, url: httpx.URL, connection: _Connection) -> None:
        with self._lock:
            self._stacks.setdefault(origin(url), deque()).append((time.monotonic(), connection))

    def take_newest(self, url: httpx.URL) -> _Connection | None:
        with self._lock:
            stack = self._stacks.get(origin(url))
            return stack.pop()[1] if stack else None

    def take_one_older_than(self, seconds: float) -> _Connection | None:
        """One at a time, so that a call which is cancelled while it closes one loses no other."""
        latest = time.monotonic() - seconds
        with self._lock:
            self._stacks = {place: stack for place, stack in self._stacks.items() if stack}
            for stack in self._stacks.values():
                if stack[0][0] <= latest:
                    return stack.popleft()[1]
        return None


_of_threads: _Idle[BlockingConnection] = _Idle()
if hasattr(os, "register_at_fork"):
    # A forked child must not read replies from its parent's sockets.
    os.register_at_fork(after_in_child=_of_threads.forget)


@contextmanager
def blocking_connection(url: httpx.URL) -> Iterator[httpx.BaseTransport]:
    """Borrow a connection for one sync request."""
    while stale := _of_threads.take_one_older_than(KEEPALIVE_SECONDS):
        stale.close()
    while (connection := _of_threads.take_newest(url)) and not connection.is_reusable():
        connection.close()
    connection = connection or BlockingConnection(url)
    try:
        yield connection
    except BaseException:
        connection.close()
        raise
    _of_threads.put(url, connection)


@asynccontextmanager
async def async_connection(url: httpx.URL) -> AsyncIterator[httpx.AsyncBaseTransport]:
    """Borrow a connection of the running event loop for one request."""
    idle = (await _LoopPool.current()).idle
    while stale := idle.take_one_older_than(KEEPALIVE_SECONDS):
        await stale.aclose()
    while (connection := idle.take_newest(url)) and not connection.is_reusable():
        await connection.aclose()
    connection = connection or AsyncConnection(url)
    try:
        yield connection
    except BaseException:
        await connection.aclose()
        raise
    idle.put(url, connection)


class _LoopPool:
    """The idle connections of one event loop, which end with it however it ends.

    `asyncio.run` closes a loop's suspended generators, and ours then closes the connections.
    A loop that is closed by hand, or just dropped, runs nothing more. But its timer is the only
    owner of this pool, so the connections are freed with the timer, and close their sockets.
    """

    _by_loop: ClassVar[WeakValueDictionary[int, "_LoopPool"]] = WeakValueDictionary()

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.idle: _Idle[AsyncConnection] = _Idle()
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


async def _closing_at_shutdown(idle: _Idle[AsyncConnection]) -> AsyncGenerator[None, None]:
    try:
        yield
    finally:
        while connection := idle.take_one_older_than(0):
            await connection.aclose()
