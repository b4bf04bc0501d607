"""Sync and async from one body of logic.

All logic is written as coroutines. `run_blocking` steps one without an event loop: while it does,
every wait blocks the thread, so the coroutine never suspends.
"""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, Generic, TypeVar, cast

_In = TypeVar("_In")
_Out = TypeVar("_Out")

blocking: ContextVar[bool] = ContextVar("jevjudge.blocking", default=False)


def run_blocking(work: Coroutine[Any, Any, _Out]) -> _Out:
    """Run the library's own coroutine to its end on this thread."""
    token = blocking.set(True)
    try:
        work.send(None)
    except StopIteration as finished:
        return cast("_Out", finished.value)
    finally:
        blocking.reset(token)
    raise AssertionError("a coroutine suspended in blocking mode")


async def sleep(seconds: float) -> None:
    """Wait, in the way that the caller's mode allows."""
    if blocking.get():
        time.sleep(seconds)
    else:
        await asyncio.sleep(seconds)


class Seam(Generic[_In, _Out]):
    """A hook made by the library. Call it from sync code, or await `acall` from async code."""

    def __init__(self, acall: Callable[[_In], Coroutine[Any, Any, _Out]]) -> None:
        self.acall = acall

    def __call__(self, event: _In) -> _Out:
        return run_blocking(self.acall(event))


async def invoke(function: Callable[..., Awaitable[_Out] | _Out], *arguments: Any) -> _Out:
    """Call the host's function, which may be sync or async, from either mode."""
    if isinstance(function, Seam):
        return cast("_Out", await function.acall(*arguments))
    if not blocking.get():
        result = function(*arguments)
        return await result if inspect.isawaitable(result) else result
    # The host's code may start an event loop of its own, where waits must not block.
    token = blocking.set(False)
    try:
        result = function(*arguments)
    finally:
        blocking.reset(token)
    if not inspect.isawaitable(result):
        return result
    # A thread, since this one may be inside a running loop already.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, _awaited(result)).result()


async def _awaited(result: Awaitable[_Out]) -> _Out:
    return await result
