"""An event loop that Ctrl-C ends in good order."""

import asyncio
import signal
import threading
from collections.abc import Coroutine
from typing import TypeVar

_T = TypeVar("_T")


def until_interrupted(work: Coroutine[object, None, _T]) -> _T | None:
    """Run on a new event loop. A signal cancels the work, which then cleans up after itself."""

    async def main() -> _T | None:
        task, loop = asyncio.ensure_future(work), asyncio.get_running_loop()
        for number in handlers:
            loop.add_signal_handler(number, lambda: task.cancelling() or task.cancel())
        await asyncio.wait([task])
        try:
            return None if task.cancelled() else task.result()
        except ExceptionGroup as group:
            raise _first_in(group) from None

    is_main = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if is_main else ()
    handlers = {n: signal.getsignal(n) for n in signals if signal.getsignal(n) != signal.SIG_IGN}
    try:
        with asyncio.Runner(loop_factory=_new_loop) as runner:
            return runner.run(main())
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _first_in(error: Exception) -> Exception:
    return _first_in(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error


def _new_loop() -> asyncio.AbstractEventLoop:
    """uvloop's where it is installed, since it is faster."""
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop()
    return uvloop.new_event_loop()
