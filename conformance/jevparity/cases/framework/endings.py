"""The three ways in which a case ends without passing."""

from dataclasses import dataclass

from jevparity.wire.diagnosis import ByteDiff


@dataclass
class Breach(Exception):
    """The port broke a requirement. Unless one is named, it broke those being judged.

    The `cause` is the same in every case that fails this way, since reports group by it and known
    failures match on it. The `detail` is this case's own. A check that was added to a released
    case gives its suite as `since`, so that it blocks no port pinned to an earlier one.
    """

    cause: str
    detail: str = ""
    requirement: str | None = None
    diff: ByteDiff | None = None
    since: int = 1

    def __str__(self) -> str:
        return self.cause


class Inconclusive(Exception):
    """Nothing more can be judged. This is never a pass, and never the SDK's failure."""


class Unrepresentable(Exception):
    """The port cannot be given this case's awkward input, so the case is unclaimed."""
