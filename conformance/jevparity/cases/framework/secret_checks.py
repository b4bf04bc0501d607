"""Whether a secret shows in what an SDK says. Cases and a monitor share this check."""

import re
from functools import cache

from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.trace import SdkResult

# Enough of a secret to count as a leak, and more than the last four that logs often show.
_TELLING_LENGTH = 12
# A logged reply holds the time, which would make each report differ from the last.
_DATE = re.compile(r"\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT")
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
    if result.error is not None and leak.search(repr(result.error)):
        raise Breach("a secret is in an error")
    if leak.search(repr(result.callbacks)):
        raise Breach("a secret is in a metric")
    for line in result.log.splitlines():
        if leak.search(line) and not _HTTP_LIBRARY_DEBUG.match(line):
            raise Breach("a secret is in the log", _DATE.sub("<date>", line))
