"""Every failure that the library raises on purpose. None of them holds a secret."""


class ClassifierError(Exception):
    """The base of all the library's errors."""

    request_id: str | None = None
    """The service's name for the request, where a reply gave one."""

    def __str__(self) -> str:
        message = super().__str__()
        return message if self.request_id is None else f"{message} (request {self.request_id})"


class ConfigurationError(ClassifierError):
    """An option, a rule or a judge file cannot work as written."""


class InvalidRequestError(ClassifierError):
    """The request itself is the cause: it cannot be sent, or was refused for its size or text.

    This is never an outage, even where the error is a StatusError or an InvalidReplyError too.
    """


class InvalidReplyError(ClassifierError):
    """The reply is no Decision, or contradicts the questions or itself."""


class UnfinishedReplyError(InvalidReplyError, InvalidRequestError):
    """The model refused to answer, or its reply was cut short or filtered."""


class TransportError(ClassifierError):
    """No whole reply arrived."""


class DeadlineError(TransportError):
    """No whole reply arrived within `timeout`."""


class StatusError(ClassifierError):
    """The server answered with a status outside 2xx."""

    def __init__(self, message: str, status: int = 0, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


class AuthenticationError(StatusError):
    """The key is missing or wrong (401 or 403)."""


class RejectedError(StatusError, InvalidRequestError):
    """The server refused what the request holds (422, or a content filter)."""


class TooLargeError(RejectedError):
    """The server refused the request for its size (413, or too many tokens)."""


class MissingRecordError(ClassifierError):
    """The static backend has no record of this state and these questions."""


class UncalibratedError(ClassifierError):
    """Bands were asked to rule on an uncalibrated Decision without opting in."""


class AgentError(ClassifierError):
    """A hook, an answer or a saved halt does not fit the run. The call in hand did not run."""


class ClearanceWarning(UserWarning):
    """A band boundary is so near an expected value that jitter will flip the verdict."""
