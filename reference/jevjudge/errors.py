"""Every failure that the library raises on purpose. None of them holds a secret."""


class ClassifierError(Exception):
    """The base of all the library's errors."""


class ConfigurationError(ClassifierError):
    """An option, a rule or a judge file cannot work as written."""


class InvalidRequestError(ClassifierError):
    """The state or the questions cannot be sent. Nothing was."""


class InvalidReplyError(ClassifierError):
    """The reply is no Decision, or contradicts the questions or itself."""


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


class MissingRecordError(ClassifierError):
    """The static backend has no record of this state and these questions."""


class UncalibratedError(ClassifierError):
    """Bands were asked to rule on an uncalibrated Decision without opting in."""


class AgentError(ClassifierError):
    """A hook, an answer or a saved halt does not fit the run. The call in hand did not run."""


class ClearanceWarning(UserWarning):
    """A band boundary is so near an expected value that jitter will flip the verdict."""
