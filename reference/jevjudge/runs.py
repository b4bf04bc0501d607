"""A run of an agent: its state while it goes, and what it ends with."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from jevjudge.canonical import verbatim_json
from jevjudge.chat import Message
from jevjudge.errors import AgentError
from jevjudge.hooks import Request

HALT_FORMAT = 1


@dataclass(slots=True)
class Progress:
    """All that a run needs to go on, as plain JSON data."""

    task: str
    messages: list[Message]
    calls: list[dict[str, Any]] = field(default_factory=list)
    """The model's calls that are not settled yet. The first is in hand."""
    approved: list[str] = field(default_factory=list)
    """What a human has approved for the call in hand."""
    awaited: str = ""
    turns: int = 0
    attempts: int = 0


@dataclass(frozen=True, slots=True)
class Halt:
    """A run that waits for an Answer to `request`. Keep it where only the host can write."""

    request: Request
    progress: Progress

    def to_json(self) -> str:
        """The halt as text, for another process or another day."""
        return verbatim_json({"format": HALT_FORMAT, **asdict(self)}).decode()

    @classmethod
    def from_json(cls, text: str | bytes) -> "Halt":
        """Read what `to_json` wrote."""
        try:
            saved = json.loads(text)
            if saved["format"] != HALT_FORMAT:
                raise AgentError(f"this halt has format {saved['format']}, not {HALT_FORMAT}")
            return cls(Request(**saved["request"]), Progress(**saved["progress"]))
        except (ValueError, LookupError, TypeError) as error:
            raise AgentError(f"not a saved halt: {error!r}") from None


@dataclass(frozen=True, slots=True)
class Run:
    """How a run ended. It is "incomplete" when it ran out of turns or attempts."""

    status: Literal["done", "pending", "incomplete"]
    text: str
    messages: list[Message]
    halt: Halt | None = None
