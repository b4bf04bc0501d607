"""Calls queue here for a connection, before their deadline starts.

httpcore has a queue too, but it counts the wait against the call, and goes through all who are
waiting each time that a request starts or ends.
"""

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from jevjudge.effects import blocking

MAX_CONNECTIONS = 100

_Semaphore = TypeVar("_Semaphore", threading.Semaphore, asyncio.Semaphore)


class _Queues(Generic[_Semaphore]):
    """A semaphore for each destination, which lasts while a call holds it or waits for it."""

    def __init__(self, make: Callable[[int], _Semaphore]) -> None:
        self._make: Callable[[int], _Semaphore] = make
        self._forget()
        if hasattr(os, "register_at_fork"):
            # In a forked child, no thread is left to give its turn back.
            os.register_at_fork(after_in_child=self._forget)

    def _forget(self) -> None:
        self._lock = threading.Lock()
        self._held: WeakValueDictionary[Hashable, _Semaphore] = WeakValueDictionary()

    def get(self, destination: Hashable, connections: int) -> _Semaphore:
        with self._lock:
            semaphore = self._held.get(destination)
            if semaphore is None:
                semaphore = self._held[destination] = self._make(connections)
            return semaphore


_of_threads = _Queues(threading.Semaphore)
_of_tasks = _Queues(asyncio.Semaphore)


@asynccontextmanager
async def turn(destination: Hashable, connections: int) -> AsyncIterator[None]:
    """Wait until fewer than `connections` calls are on their way to the destination."""
    if blocking.get():
        with _of_threads.get(destination, connections):
            yield
        return
    semaphore = _of_tasks.get((id(asyncio.get_running_loop()), destination), connections)
    async with semaphore:
        # The rest of a burst runs up to this queue now, and not on the first calls' time.
        await asyncio.sleep(0)
        yield
