"""One request and its whole reply, within one deadline."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import aclosing, closing, nullcontext
from dataclasses import dataclass
from typing import cast

import httpcore
import httpx

from jevjudge.effects import blocking
from jevjudge.errors import ConfigurationError, DeadlineError, InvalidReplyError, TransportError
from jevjudge.net import compression, deadlines, pools
from jevjudge.net.credentials import Credentials
from jevjudge.net.injected import Transport, connections_of, library_of
from jevjudge.net.turns import MAX_CONNECTIONS, turn

_TIMEOUTS = (TimeoutError, httpcore.TimeoutException)
_CORE_FAULTS = (httpcore.NetworkError, httpcore.ProtocolError, httpcore.ProxyError)
_FAULTS = (OSError, *_CORE_FAULTS)


@dataclass(frozen=True, slots=True)
class Reply:
    """A whole HTTP reply. The body is decompressed."""

    status: int
    headers: Mapping[str, str]
    body: bytes


class SharedTransport(httpx.AsyncBaseTransport):
    """The connections and proxy rules of async calls, for a host's own transport to wrap."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if request.url.scheme not in ("http", "https"):
            raise httpx.UnsupportedProtocol("the URL must be http or https")
        try:
            async with (
                pools.async_connection(request.url) as connection,
                aclosing(await connection.handle_async_request(request)) as response,
            ):
                stream = httpx.ByteStream(await _read_async(response))
        except (httpcore.TimeoutException, *_CORE_FAULTS) as fault:
            # The host expects httpx's errors, which have the names of httpcore's.
            raise getattr(httpx, type(fault).__name__)(str(fault)) from fault
        return httpx.Response(response.status_code, headers=response.headers, stream=stream)


async def attempt(
    url: httpx.URL,
    body: bytes,
    credentials: Credentials,
    timeout: float,
    transport: Transport | None,
) -> Reply | TransportError:
    """POST once. A fault is returned, not raised, so no error that saw the headers is chained."""
    if transport is None:
        library, queue = httpx, turn(pools.origin(url), MAX_CONNECTIONS)
    else:
        library, queue = library_of(transport), turn(id(transport), connections_of(transport))
    try:
        async with queue:
            request = build_request(url, body, credentials.headers, timeout, transport)
            if blocking.get():
                return _exchange_blocking(request, timeout, transport)
            return await _exchange_async(request, timeout, transport)
    except (*_TIMEOUTS, library.TimeoutException):
        return DeadlineError(f"no whole reply from {url.host} within {timeout:g} s")
    except (*_FAULTS, library.RequestError) as fault:
        cause = credentials.quoted(str(fault))
        return TransportError(f"no whole reply from {url.host}: {type(fault).__name__}: {cause}")


def build_request(
    url: httpx.URL,
    body: bytes,
    headers: Mapping[str, str],
    timeout: float,
    transport: Transport | None,
) -> httpx.Request:
    """The POST, as the transport's library has it. A client adds its own headers and query."""
    library = httpx if transport is None else library_of(transport)
    limits = {"timeout": dict.fromkeys(("connect", "read", "write", "pool"), timeout)}
    headers = {"accept-encoding": compression.ACCEPTED, **headers}
    if isinstance(transport, (library.Client, library.AsyncClient)):
        client = cast("httpx.Client", transport)
        # A client's own parameters would take the place of the URL's query.
        params = str(url.params) if client.params else None
        return client.build_request(
            "POST", str(url), content=body, params=params, headers=headers, extensions=limits
        )
    request: httpx.Request = library.Request(
        "POST",
        url if library is httpx else str(url),
        content=body,
        headers={"user-agent": "jevjudge", **headers},
        extensions=limits,
    )
    return request


def _exchange_blocking(request: httpx.Request, timeout: float, given: Transport | None) -> Reply:
    with pools.blocking_connection(request.url) if given is None else nullcontext(given) as carrier:
        deadlines.deadline.set(time.monotonic() + timeout)
        with closing(_send_blocking(request, carrier)) as response:
            if response.is_stream_consumed:
                return _already_read(response)
            body = bytearray()
            for chunk in response.iter_raw():
                body += chunk
                compression.check_size(len(body))
                deadlines.remaining()
    return _reply(response, bytes(body))


async def _exchange_async(request: httpx.Request, timeout: float, given: Transport | None) -> Reply:
    async with (
        pools.async_connection(request.url) if given is None else nullcontext(given) as carrier,
        asyncio.timeout(timeout),
        aclosing(await _send_async(request, carrier)) as response,
    ):
        if response.is_stream_consumed:
            return _already_read(response)
        raw = await _read_async(response)
    return _reply(response, raw)


async def _read_async(response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        compression.check_size(len(body))
    return bytes(body)


def _send_blocking(request: httpx.Request, carrier: Transport) -> httpx.Response:
    library = library_of(carrier)
    if isinstance(carrier, library.Client):
        return cast("httpx.Client", carrier).send(request, stream=True, follow_redirects=False)
    if isinstance(carrier, library.BaseTransport):
        return cast("httpx.BaseTransport", carrier).handle_request(request)
    raise ConfigurationError("this transport is async: use the async twin of the call")


async def _send_async(request: httpx.Request, carrier: Transport) -> httpx.Response:
    library = library_of(carrier)
    if isinstance(carrier, library.AsyncClient):
        client = cast("httpx.AsyncClient", carrier)
        return await client.send(request, stream=True, follow_redirects=False)
    if isinstance(carrier, library.AsyncBaseTransport):
        return await cast("httpx.AsyncBaseTransport", carrier).handle_async_request(request)
    raise ConfigurationError("this transport is sync: use the sync twin of the call")


def _reply(response: httpx.Response, raw: bytes) -> Reply:
    try:
        body = compression.decompressed(raw, response.headers.get("content-encoding", ""))
    except InvalidReplyError:
        if response.is_success:
            raise
        body = b""  # A failure is still told by its status, which decides on a retry.
    return Reply(response.status_code, response.headers, body)


def _already_read(response: httpx.Response) -> Reply:
    """The host's transport or hook has read the reply, and so has decompressed it."""
    compression.check_size(len(response.content))
    return Reply(response.status_code, response.headers, response.content)
