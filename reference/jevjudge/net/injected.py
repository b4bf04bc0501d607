"""The host's own client or transport, of httpx or of httpx2, its fork with the same interface."""

import sys
from types import ModuleType
from typing import Protocol, TypeAlias

from jevjudge.errors import ConfigurationError
from jevjudge.net.turns import MAX_CONNECTIONS

_KINDS = ("Client", "AsyncClient", "BaseTransport", "AsyncBaseTransport")
_STOCK_HEADERS = ("accept", "accept-encoding", "connection", "content-type", "user-agent")


class _Sync(Protocol):
    def close(self) -> None: ...


class _Async(Protocol):
    async def aclose(self) -> None: ...


Transport: TypeAlias = _Sync | _Async
"""A client or a transport, sync or async, of httpx or httpx2."""


def library_of(transport: Transport) -> ModuleType:
    """The module whose requests this transport takes, and whose errors it raises."""
    # A host that has an httpx2 transport has imported httpx2, so we need not depend on it.
    for library in filter(None, map(sys.modules.get, ("httpx", "httpx2"))):
        if any(isinstance(transport, getattr(library, kind)) for kind in _KINDS):
            return library
    raise ConfigurationError(
        f"transport is a client or transport of httpx or httpx2, not {type(transport).__name__}"
    )


def connections_of(transport: Transport) -> int:
    """How many requests it carries at once. Neither library has a public way to ask."""
    pool = getattr(getattr(transport, "_transport", transport), "_pool", None)
    return int(getattr(pool, "_max_connections", MAX_CONNECTIONS))


def header_values(transport: Transport | None) -> list[str]:
    """What a client adds to each request's headers, which may be secrets."""
    headers = getattr(transport, "headers", None) or {}
    return [value for name, value in headers.items() if name not in _STOCK_HEADERS]
