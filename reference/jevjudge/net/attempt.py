"""One request and its whole reply, within one deadline."""

import asyncio
import logging
import time
from contextlib import aclosing, closing
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeAlias

import httpcore
import httpx

from jevjudge.effects import blocking
from jevjudge.errors import ConfigurationError, DeadlineError, InvalidReplyError, TransportError
from jevjudge.net import pools
from jevjudge.net.credentials import Credentials

MAX_REPLY_BYTES = 32 * 1024 * 1024

Transport: TypeAlias = (
    httpx.BaseTransport | httpx.AsyncBaseTransport | httpx.Client | httpx.AsyncClient
)

_TIMEOUTS = (TimeoutError, httpx.TimeoutException, httpcore.TimeoutException)
_FAULTS = (
    OSError,
    httpx.RequestError,
    httpcore.NetworkError,
    httpcore.ProtocolError,
    httpcore.ProxyError,
)
_in_flight: ContextVar[Credentials | None] = ContextVar("jevjudge.in_flight", default=None)


@dataclass(frozen=True, slots=True)
class Reply:
    """A whole HTTP reply."""

    status: int
    headers: httpx.Headers
    body: bytes


async def attempt(
    url: httpx.URL,
    body: bytes,
    credentials: Credentials,
    timeout: float,
    transport: Transport | None,
) -> Reply | TransportError:
    """POST once. A fault is returned, not raised, so no error that saw the headers is chained."""
    limits = dict.fromkeys(("connect", "read", "write", "pool"), timeout)
    request = httpx.Request(
        "POST", url, headers=credentials.headers, content=body, extensions={"timeout": limits}
    )
    token = _in_flight.set(credentials)
    try:
        if blocking.get():
            return _send_blocking(request, timeout, transport)
        async with asyncio.timeout(timeout):
            return await _send_async(request, transport)
    except _TIMEOUTS:
        return DeadlineError(f"no whole reply from {url.host} within {timeout:g} s")
    except _FAULTS as fault:
        cause = credentials.mask(str(fault)[:400])
        return TransportError(f"no whole reply from {url.host}: {type(fault).__name__}: {cause}")
    finally:
        _in_flight.reset(token)


def _send_blocking(request: httpx.Request, timeout: float, transport: Transport | None) -> Reply:
    ends = time.monotonic() + timeout
    pools.deadline.set(ends)
    transport = transport or pools.blocking_pool(request.url.scheme, request.url.host)
    if isinstance(transport, httpx.Client):
        response = transport.send(request, stream=True, follow_redirects=False)
    elif isinstance(transport, httpx.BaseTransport):
        response = transport.handle_request(request)
    else:
        raise ConfigurationError("this transport is async: use the async twin of the call")
    body = bytearray()
    with closing(response):
        for chunk in response.iter_bytes():
            _extend(body, chunk)
            if time.monotonic() > ends:
                raise TimeoutError
    return Reply(response.status_code, response.headers, bytes(body))


async def _send_async(request: httpx.Request, transport: Transport | None) -> Reply:
    transport = transport or await pools.async_pool(request.url.scheme, request.url.host)
    if isinstance(transport, httpx.AsyncClient):
        response = await transport.send(request, stream=True, follow_redirects=False)
    elif isinstance(transport, httpx.AsyncBaseTransport):
        response = await transport.handle_async_request(request)
    else:
        raise ConfigurationError("this transport is sync: use the sync twin of the call")
    body = bytearray()
    async with aclosing(response):
        async for chunk in response.aiter_bytes():
            _extend(body, chunk)
    return Reply(response.status_code, response.headers, bytes(body))


def _extend(body: bytearray, chunk: bytes) -> None:
    body += chunk
    if len(body) > MAX_REPLY_BYTES:
        raise InvalidReplyError(f"the reply is larger than {MAX_REPLY_BYTES} bytes")


def _mask_debug_log(record: logging.LogRecord) -> bool:
    # httpcore's debug log quotes reply headers, where a server may echo the key.
    if credentials := _in_flight.get():
        record.msg, record.args = credentials.mask(record.getMessage()), None
    return True


logging.getLogger("httpcore.http11").addFilter(_mask_debug_log)
