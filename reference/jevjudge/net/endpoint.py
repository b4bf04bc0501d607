"""A URL with its credentials and the one retry policy."""

import functools
import math
import random
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal, TypeAlias

import httpx

from jevjudge.decoding import parse_json
from jevjudge.effects import invoke, sleep
from jevjudge.errors import (
    AuthenticationError,
    ConfigurationError,
    RejectedError,
    StatusError,
    TooLargeError,
    TransportError,
)
from jevjudge.net.attempt import Reply, Transport, attempt
from jevjudge.net.credentials import MASK, Credentials, read_credentials

MAX_RETRY_WAIT = 30.0
"""The longest sleep between attempts, in seconds. Told to wait longer, a call gives up."""

FIRST_BACKOFF = 0.25
_QUOTED_CHARACTERS = 300
_SECONDS = re.compile(r"\d+(\.\d+)?", re.ASCII)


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
class Endpoint:
    """Where and how to POST JSON."""

    url: str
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
        if not self.api_key_env.isidentifier():
            raise ConfigurationError("api_key_env is the name of a variable, not the key itself")
        _parsed(self.url)

    async def post(self, body: bytes) -> Any:
        """Send the same body until it is answered or the retries are spent; parse the reply."""
        number = 0
        while True:
            credentials = read_credentials(self.api_key_env, self.headers)
            reply = await attempt(
                _parsed(self.url), body, credentials, self.timeout, self.transport
            )
            if isinstance(reply, Reply) and 200 <= reply.status < 300:
                return _without_echo(parse_json(reply.body), credentials)
            error = self._status_error(reply, credentials) if isinstance(reply, Reply) else reply
            wait = _wait(error, number)
            if not await self._retries(error, number) or wait > MAX_RETRY_WAIT:
                raise error
            await sleep(wait)
            number += 1

    async def _retries(self, error: StatusError | TransportError, number: int) -> bool:
        status = error.status if isinstance(error, StatusError) else None
        retry = status is None or status in (408, 429) or 500 <= status <= 599
        if self.on_error is not None:
            tier: str = await invoke(self.on_error, ErrorInfo(error, status, number, retry))
            retry = tier == "retry"
        return retry and number < self.retries

    def _status_error(self, reply: Reply, credentials: Credentials) -> StatusError:
        message = f"HTTP {reply.status} from {_parsed(self.url).host}"
        if reply.status in (401, 403):
            # These bodies often quote the key, in spellings that no mask can know.
            variable = self.api_key_env if self.api_key_env.isupper() else "api_key_env"
            return AuthenticationError(f"{message}: check the key in {variable}", reply.status)
        text = reply.body[: 2 * _QUOTED_CHARACTERS].decode(errors="replace")
        quoted = credentials.mask(text)[:_QUOTED_CHARACTERS]
        delay = _retry_after(reply.headers.get("retry-after", "").strip())
        kind = {413: TooLargeError, 422: RejectedError}.get(reply.status, StatusError)
        if b"max_tokens_exceeded" in reply.body:
            kind = TooLargeError
        return kind(f"{message}: {quoted!r}", reply.status, delay)


@functools.lru_cache(maxsize=256)
def _parsed(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.raw_host or parsed.userinfo:
        raise ConfigurationError("base_url must be an http or https URL, with no password in it")
    return parsed


def _without_echo(reply: Any, credentials: Credentials) -> Any:
    # The model's name is the one free text of a reply that reaches metrics and reprs.
    if isinstance(reply, dict) and credentials.echoed_in(str(reply.get("model"))):
        reply["model"] = MASK
    return reply


def _retry_after(header: str) -> float | None:
    if _SECONDS.fullmatch(header):
        return float(header)
    try:
        date = parsedate_tz(header)
        return None if date is None else max(0.0, mktime_tz(date) - time.time())
    except (ValueError, OverflowError):
        return None


def _wait(error: StatusError | TransportError, number: int) -> float:
    if isinstance(error, StatusError) and error.retry_after is not None:
        return error.retry_after
    longest = min(MAX_RETRY_WAIT, math.ldexp(FIRST_BACKOFF, min(number, 16)))
    return longest * random.uniform(0.75, 1)
