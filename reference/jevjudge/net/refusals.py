"""What a server's refusal means, in the shapes of TypeSafe, its gateways and chat models."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz

from jevjudge.errors import (
    AuthenticationError,
    InvalidReplyError,
    RejectedError,
    StatusError,
    TooLargeError,
)
from jevjudge.net.attempt import Reply
from jevjudge.net.credentials import MASK, Credentials

_READ_BYTES = 64 * 1024
# A gateway passes on the service's words, and not always its `error_type`.
_TOO_LARGE = re.compile(
    r"max_tokens_exceeded|context.(length|window|size)|too (large|long|many tokens)|\d tokens",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content.(filter|policy)|flagged|moderation", re.IGNORECASE)
_NO_PLAIN_WORD = re.compile(r"\S*[\d*=+/%\\]\S*|\S{20,}")
_NUMBER = re.compile(r"\d+(\.\d+)?", re.ASCII)


@dataclass(frozen=True, slots=True)
class Refusals:
    """Words the errors of one attempt. `withheld` says why its key was not sent, if it was not."""

    host: str
    credentials: Credentials
    api_key_env: str
    withheld: str | None

    def of_status(self, reply: Reply) -> StatusError:
        """The error for a status outside 2xx."""
        text = reply.body[:_READ_BYTES].decode(errors="replace")
        kind = _kind(reply.status, text)
        cause = text
        if reply.status in (401, 403):
            # These bodies often quote the key, in spellings that no mask can know.
            cause = _plain_words(text) if reply.status == 403 else ""
        message = self._message(f"HTTP {reply.status} from {self.host}", cause, kind)
        return kind(message, reply.status, retry_after(reply.headers))

    def in_body(self, status: int, parsed: object) -> RejectedError | InvalidReplyError | None:
        """The error for a failure that a gateway reports with a status of 2xx, if this is one."""
        report = _failure_in(parsed)
        if report is None:
            return None
        text = json.dumps(report, ensure_ascii=False)[:_READ_BYTES]
        kind = _kind(_status_in(report), text)
        message = self._message(f"{self.host} reported a failure", text, kind)
        if issubclass(kind, RejectedError):
            return kind(message, status)
        return InvalidReplyError(message)

    def _message(self, opening: str, cause: str, kind: type[StatusError]) -> str:
        parts = [opening]
        if cause:
            parts.append(self.credentials.quoted(cause))
        if self.withheld:
            parts.append(self.withheld)
        elif kind is AuthenticationError:
            # A name that is not in capitals may be the key itself, given by mistake.
            variable = self.api_key_env if self.api_key_env.isupper() else "api_key_env"
            parts.append(f"check the key in {variable}")
        return ": ".join(parts)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds to wait. Like the official SDKs, it prefers `retry-after-ms`."""
    if _NUMBER.fullmatch(milliseconds := headers.get("retry-after-ms", "").strip()):
        return float(milliseconds) / 1000
    header = headers.get("retry-after", "").strip()
    return float(header) if _NUMBER.fullmatch(header) else _seconds_until(header)


def _seconds_until(date: str) -> float | None:
    try:
        parsed = parsedate_tz(date)
        return None if parsed is None else max(0.0, mktime_tz(parsed) - time.time())
    except (ValueError, OverflowError):
        return None


def _kind(status: int, text: str) -> type[StatusError]:
    if status == 413 or (status in (400, 422) and _TOO_LARGE.search(text)):
        return TooLargeError
    if status == 422 or (status in (400, 403) and _FILTERED.search(text)):
        return RejectedError
    return AuthenticationError if status in (401, 403) else StatusError


def _failure_in(parsed: object) -> object:
    """OpenRouter's `error`, or Cloudflare's `errors`, which may be in a `result`."""
    while isinstance(parsed, dict):
        if parsed.get("success") is False:
            return parsed.get("errors") or parsed.get("error") or "no cause was given"
        if parsed.get("answers") or parsed.get("choices"):
            return None
        if parsed.get("error"):
            return parsed["error"]
        parsed = parsed.get("result")
    return None


def _member(report: object, name: str) -> object:
    """A member of the report, or of the first of a list of reports."""
    first = report[0] if isinstance(report, list) else report
    return first.get(name) if isinstance(first, dict) else None


def _status_in(report: object) -> int:
    """The status that a report stands for. Where it names none, its words decide."""
    code = _member(report, "code")
    return code if isinstance(code, int) and 400 <= code <= 599 else 400


def _plain_words(text: str) -> str:
    """A gateway's reason for a 403, less whatever could be a key in a spelling of its own."""
    try:
        report = _failure_in(json.loads(text))
    except (ValueError, RecursionError):
        return ""
    message = _member(report, "message") or report
    return _NO_PLAIN_WORD.sub(MASK, message[:1000]) if isinstance(message, str) else ""
