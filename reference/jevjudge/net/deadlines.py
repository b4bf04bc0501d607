"""A sync network backend that ends the whole request at one deadline.

httpx times each read by itself, so a reply that drips would never time out.
"""

import socket
import ssl
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import httpcore

deadline: ContextVar[float] = ContextVar("jevjudge.deadline")
"""When the blocking request in hand must end, on the monotonic clock."""
_WRITE_BYTES = 16 * 1024
_LONGEST_WAIT = 20 * 86_400
"""In seconds. A socket refuses a timeout that overflows its milliseconds."""


def remaining() -> float:
    """The seconds left until the deadline. With none left, it raises."""
    left = deadline.get() - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return min(left, _LONGEST_WAIT)


class _DeadlineStream(httpcore.NetworkStream):
    """What is written waits for the next read, so that a head and its body go out together."""

    def __init__(self, stream: httpcore.NetworkStream) -> None:
        self._stream = stream
        self._unsent = b""

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._unsent += buffer

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        unsent, self._unsent = self._unsent, b""
        # A server that refuses a body may hang up in the middle of it, and its reply still counts.
        with suppress(httpcore.WriteError):
            # httpcore gives each partial send the whole timeout, so a slow reader would outlast it.
            for at in range(0, len(unsent), _WRITE_BYTES):
                self._stream.write(unsent[at : at + _WRITE_BYTES], remaining())
        return self._stream.read(max_bytes, remaining())

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore.NetworkStream:
        return _DeadlineStream(self._stream.start_tls(ssl_context, server_hostname, remaining()))

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class DeadlineBackend(httpcore.SyncBackend):
    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        *first, last = _addresses(host, port)
        for address in first:
            # Half of the time is kept for the others, in case this one is silent.
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return _DeadlineStream(super().connect_tcp(address, port, remaining() / 2))
        return _DeadlineStream(super().connect_tcp(last, port, remaining()))


def _addresses(host: str, port: int) -> list[str]:
    """A DNS lookup takes no timeout, so it runs on a thread that can be left behind."""
    found: Future[list[str]] = Future()

    def look_up() -> None:
        try:
            entries = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            found.set_result([str(entry[4][0]) for entry in entries])
        except (OSError, UnicodeError) as error:
            found.set_exception(httpcore.ConnectError(error))

    threading.Thread(target=look_up, daemon=True).start()
    return found.result(remaining())
