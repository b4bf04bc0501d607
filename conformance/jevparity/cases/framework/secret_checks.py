"""Whether a secret shows in what an SDK says. Cases and a monitor share this check."""

import re
from functools import cache

from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.trace import SdkResult

# Enough of a secret to count as a leak, and more than the last four that logs often show.
_TELLING_LENGTH = 12
_MARGIN = 300
_SURELY_SHOWN = 1000
"""Characters of an error's message. Evidence is cut somewhat later."""
# Logs and metrics hold times, which would make each report differ from the last.
_DATE = re.compile(r"\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT")
_DURATION = re.compile(r"(?<=[=:\s(])\d+\.\d+(?![\d.])")
# What an HTTP library logs at debug level is its own doing, and not the SDK's.
_HTTP_LIBRARY_DEBUG = re.compile(r"DEBUG:(httpcore|httpx|hpack|urllib3|aiohttp|h11|h2)\w*[.:]")


@cache
def telling_part_of(secret: str) -> re.Pattern[str]:
    """Matches any part of the secret that is long enough to be a leak."""
    secret = secret.removeprefix("canary")
    starts = range(max(1, len(secret) - _TELLING_LENGTH + 1))
    return re.compile("|".join(re.escape(secret[at : at + _TELLING_LENGTH]) for at in starts))


def check_not_disclosed(result: SdkResult[object], secret: str) -> None:
    leak = telling_part_of(secret)
    error = result.error
    if error is not None and leak.search(repr(error)):
        # The evidence has the start of the message anyway, but none of the error's causes.
        is_in_evidence = leak.search(error.message[:_SURELY_SHOWN])
        text = "\n".join([error.type, error.message, error.detail])
        raise Breach("a secret is in an error", "" if is_in_evidence else excerpt(leak, text))
    for callback in result.callbacks:
        if leak.search(repr(callback)):
            text = "\n".join([f"model: {callback.model}", callback.name, callback.text])
            raise Breach("a secret is in a metric", excerpt(leak, text))
    for line in result.log.splitlines():
        if leak.search(line) and not _HTTP_LIBRARY_DEBUG.match(line):
            raise Breach("a secret is in the log", excerpt(leak, line))


def excerpt(leak: re.Pattern[str], text: str) -> str:
    """The part of a line where the secret first shows, short enough that no report cuts it off."""
    steady = _DURATION.sub("<time>", _DATE.sub("<date>", text))
    for line in steady.splitlines():
        if found := leak.search(line):
            start, end = max(0, found.start() - _MARGIN), found.end() + _MARGIN
            return ("... " if start else "") + line[start:end] + (" ..." if end < len(line) else "")
    return ""
