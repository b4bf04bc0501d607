"""Sync and async from one body of logic.

All logic is written as coroutines. `run_blocking` steps one without an event loop: while it does,
every wait blocks the thread, so the coroutine never suspends. The host's coroutines may really
suspend, so those get an event loop on the side.
"""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, Generic, TypeVar, cast

_In = TypeVar("_In")
_Out = TypeVar("_Out")


class _SideLoop:
    """Runs the host's coroutines during one blocking call.

    They share one loop, since a host's async client keeps connections that belong to it.
    """

    def __init__(self) -> None:
        self._runner: asyncio.Runner | None = None

    def wait(self, work: Awaitable[_Out]) -> _Out:
        if self._runner is None:
            self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        loop = self._runner.get_loop()
        # The host's coroutine may call the library, which may call another of the host's.
        with closing(_SideLoop()) as inner, setting(_side_loop, inner):
            return _outside_any_loop(lambda: loop.run_until_complete(work))

    def close(self) -> None:
        if self._runner is not None:
            _outside_any_loop(self._runner.close)


blocking: ContextVar[bool] = ContextVar("jevjudge.blocking", default=False)
_side_loop: ContextVar[_SideLoop] = ContextVar("jevjudge.side_loop")


@contextmanager
def setting(variable: ContextVar[_In], value: _In) -> Iterator[None]:
    """Give a context variable this value until the block ends."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def run_blocking(work: Coroutine[Any, Any, _Out]) -> _Out:
    """Run a coroutine to its end, and block this thread meanwhile."""
    with setting(blocking, True), closing(_SideLoop()) as loop, setting(_side_loop, loop):
        try:
            overridable(work).send(None)
        except StopIteration as finished:
            return cast("_Out", finished.value)
    raise AssertionError("a coroutine suspended in blocking mode")


async def overridable(work: Awaitable[_Out]) -> _Out:
    """Await a method of the library's, which a subclass of the host's may have replaced."""
    if blocking.get() and not _is_our_coroutine(work):
        return _side_loop.get().wait(work)
    return await work


async def sleep(seconds: float) -> None:
    """Wait, in the way that the caller's mode allows."""
    if blocking.get():
        time.sleep(seconds)
    else:
        await asyncio.sleep(seconds)


class Seam(Generic[_In, _Out]):
    """A hook made by the library. Call it from sync code, or await `acall` from async code."""

    def __init__(self, acall: Callable[[_In], Coroutine[Any, Any, _Out]]) -> None:
        self._work = acall

    def __call__(self, event: _In) -> _Out:
        return run_blocking(self.acall(event))

    async def acall(self, event: _In) -> _Out:
        """The async twin of calling it."""
        return await overridable(self._work(event))


async def invoke(function: Callable[..., Awaitable[_Out] | _Out], *arguments: Any) -> _Out:
    """Call the host's function, which may be sync or async, from either mode."""
    # A subclass with a `__call__` of its own is called like any function, or that would be skipped.
    if isinstance(function, Seam) and type(function).__call__ is Seam.__call__:
        return cast("_Out", await overridable(function.acall(*arguments)))
    if not blocking.get():
        result = function(*arguments)
        return await result if inspect.isawaitable(result) else result
    # The host's code may use an event loop, where waits must not block.
    with setting(blocking, False):
        result = function(*arguments)
        return _side_loop.get().wait(result) if inspect.isawaitable(result) else result


def _is_our_coroutine(work: object) -> bool:
    frame = work.cr_frame if inspect.iscoroutine(work) else None
    return frame is not None and frame.f_globals.get("__name__", "").startswith("jevjudge.")


def _outside_any_loop(function: Callable[[], _Out]) -> _Out:
    """A thread runs one loop at a time, so a thread that is inside one borrows another."""
    if not _loop_is_running():
        return function()
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(copy_context().run, function).result()


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
