"""What an adapter does about a classifier that fails: it logs why, and tells outages apart."""

import logging
import socket
from dataclasses import dataclass

import httpx

from jevjudge.errors import (
    ClassifierError,
    InvalidReplyError,
    InvalidRequestError,
    StatusError,
    TransportError,
)

log = logging.getLogger("jevjudge")

# A 403 is left out: firewalls and moderators give it for what a request says.
_OUTAGE_STATUSES = {400, 401, 408, 429, *range(500, 600)}
_CUSTOM_BACKEND_OUTAGES = (ConnectionError, TimeoutError, socket.gaierror, httpx.TransportError)


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a judge has no Verdict."""

    error: Exception

    @property
    def is_outage(self) -> bool:
        """Whether any other subject would have failed too. Fail-open covers nothing else."""
        if isinstance(self.error, InvalidRequestError):
            return False
        if isinstance(self.error, StatusError):
            return self.error.status in _OUTAGE_STATUSES
        return isinstance(self.error, (TransportError, InvalidReplyError, *_CUSTOM_BACKEND_OUTAGES))

    def report(self, consequence: str) -> None:
        """Log the cause, since the adapter's caller will never see it."""
        # Only the library's own messages are known to hold no key.
        detail = f": {self.error}" if isinstance(self.error, ClassifierError) else ""
        cause = type(self.error).__name__ + detail
        log.warning("the judge could not rule, so %s (%s)", consequence, cause)
