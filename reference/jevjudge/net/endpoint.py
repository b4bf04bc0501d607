"""A URL with its credentials and the one retry policy."""

import logging
import math
import random
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import httpx

from jevjudge.decoding import parse_json
from jevjudge.effects import invoke, sleep
from jevjudge.errors import ClassifierError, ConfigurationError, StatusError, TransportError
from jevjudge.net.attempt import Reply, attempt
from jevjudge.net.credentials import Credentials, read_credentials, why_withheld
from jevjudge.net.injected import Transport, header_values, library_of
from jevjudge.net.refusals import Refusals

MAX_RETRY_WAIT = 30.0
"""The longest sleep between attempts, in seconds. Told to wait longer, a call gives up."""

FIRST_BACKOFF = 0.25
_LONGEST_ID = 200
_log = logging.getLogger("jevjudge")


@dataclass(frozen=True, slots=True)
class ErrorInfo:
    """A failed attempt, counted from 0. `retryable` is what the default policy would say."""

    error: StatusError | TransportError
    status: int | None
    attempt: int
    retryable: bool


Tier: TypeAlias = Literal["retry", "fail"]
OnError: TypeAlias = Callable[[ErrorInfo], Awaitable[Tier] | Tier]


@dataclass(frozen=True, slots=True)
class Received:
    """A parsed reply. Any text of it that is passed on must first be masked by `credentials`."""

    parsed: Any = field(repr=False)
    request_id: str | None
    credentials: Credentials


@contextmanager
def naming_the_request(request_id: str | None) -> Iterator[None]:
    """Put the service's request id on an error that its reply leads to."""
    try:
        yield
    except ClassifierError as error:
        error.request_id = request_id
        raise


@dataclass(frozen=True, slots=True)
class Endpoint:
    """Where and how to POST JSON."""

    url: httpx.URL = field(repr=False)
    api_key_env: str
    headers: Mapping[str, str] = field(repr=False)
    timeout: float
    retries: int
    on_error: OnError | None = None
    transport: Transport | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.timeout, int | float) or not 0 < self.timeout < math.inf:
            raise ConfigurationError("timeout must be a positive number of seconds")
        if not isinstance(self.retries, int) or self.retries < 0:
            raise ConfigurationError("retries must be a whole number, 0 or more")
        if not isinstance(self.api_key_env, str) or not self.api_key_env.isidentifier():
            raise ConfigurationError("api_key_env is the name of a variable, not the key itself")
        if self.transport is not None:
            library_of(self.transport)

    async def post(self, body: bytes) -> Received:
        """Send the same body until it is answered or the retries are spent; parse the reply."""
        number = 0
        while True:
            credentials = self._credentials()
            reply = await attempt(self.url, body, credentials, self.timeout, self.transport)
            if isinstance(reply, Reply) and 200 <= reply.status < 300:
                return self._received(reply, credentials)
            error = self._status_error(reply, credentials) if isinstance(reply, Reply) else reply
            wait = _wait(error, number)
            if not await self._retries(error, number) or wait > MAX_RETRY_WAIT:
                raise error
            await sleep(wait)
            number += 1

    def _credentials(self) -> Credentials:
        variable = None if why_withheld(self.api_key_env, self.url) else self.api_key_env
        query = self.url.params.values() if self.url.query else ()
        return read_credentials(variable, self.headers, [*query, *header_values(self.transport)])

    def _refusals(self, credentials: Credentials) -> Refusals:
        withheld = why_withheld(self.api_key_env, self.url)
        return Refusals(self.url.host, credentials, self.api_key_env, withheld)

    def _received(self, reply: Reply, credentials: Credentials) -> Received:
        request_id = _request_id(reply, credentials)
        with naming_the_request(request_id):
            parsed = parse_json(reply.body)
            if failure := self._refusals(credentials).in_body(reply.status, parsed):
                raise failure
        return Received(parsed, request_id, credentials)

    def _status_error(self, reply: Reply, credentials: Credentials) -> StatusError:
        error = self._refusals(credentials).of_status(reply)
        error.request_id = _request_id(reply, credentials)
        return error

    async def _retries(self, error: StatusError | TransportError, number: int) -> bool:
        status = error.status if isinstance(error, StatusError) else None
        tier = await self._tier(ErrorInfo(error, status, number, _retryable(error)))
        return tier == "retry" and number < self.retries

    async def _tier(self, info: ErrorInfo) -> Tier:
        if self.on_error is not None:
            try:
                return await invoke(self.on_error, info)
            except ClassifierError:
                raise  # The host means to end the call, in words of its own.
            except Exception:
                _log.exception("on_error raised, so the default policy decides on a retry")
        return "retry" if info.retryable else "fail"


def _retryable(error: StatusError | TransportError) -> bool:
    if isinstance(error, TransportError):
        return True
    return error.status in (408, 429) or 500 <= error.status <= 599


def _request_id(reply: Reply, credentials: Credentials) -> str | None:
    given = reply.headers.get("x-typesafe-request-id") or reply.headers.get("x-request-id")
    if not given or len(given) > _LONGEST_ID or not given.isprintable():
        return None
    return credentials.without_echo(given)


def _wait(error: StatusError | TransportError, number: int) -> float:
    if isinstance(error, StatusError) and error.retry_after is not None:
        return error.retry_after
    return _backoff(number)


def _backoff(number: int) -> float:
    longest = min(MAX_RETRY_WAIT, math.ldexp(FIRST_BACKOFF, min(number, 16)))
    return longest * random.uniform(0.75, 1)
