"""A run of an agent: its state while it goes, the points to go on from, and what it ends with."""

import asyncio
import json
import uuid
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from typing import Any, Literal, TypedDict, TypeVar, cast

from jevjudge.chat import Message
from jevjudge.errors import AgentError, InvalidReplyError
from jevjudge.hooks import Request

SAVED_FORMAT = 2
"""Format 1 had no `answer`, and no `key` in a call."""

_Value = TypeVar("_Value")


class WantedCall(TypedDict):
    """A call as the model wrote it, with the key of the tool run that it may become."""

    id: str
    name: str
    arguments: object
    key: str


@dataclass(slots=True)
class Progress:
    """All that a run needs to go on, as plain JSON data. It is whole at every await."""

    task: str
    messages: list[Message]
    calls: list[WantedCall] = field(default_factory=list)
    """The model's calls that are not settled yet. The first is in hand."""
    approved: list[str] = field(default_factory=list)
    """The questions about the call in hand to which a human said yes."""
    awaited: str = ""
    """The question that a human was asked, and has not answered."""
    answer: str | None = None
    """The model's last words, until they are verified."""
    turns: int = 0
    attempts: int = 0

    def add_turn(self, message: Message, text: str) -> None:
        """Take in what the model said: calls to settle, or else an answer."""
        self.calls = _wanted_calls(message)
        self.answer = None if self.calls else text
        self.turns += 1
        self.messages.append(_sendable(message))

    def send_back(self, reason: str) -> None:
        """Tell the model why its answer will not do."""
        self.answer = None
        self.messages.append(_sendable({"role": "user", "content": f"Not accepted: {reason}"}))

    def close_call(self, result: str) -> None:
        """Settle the call in hand. Its approvals end with it."""
        self.messages.append(_sendable({"role": "tool", "tool_call_id": self.calls.pop(0)["id"]}))
        self.set_result(result)
        self.approved, self.awaited = [], ""

    def set_result(self, result: str) -> None:
        """Give the call that was closed last this result."""
        self.messages[-1]["content"] = _sendable(result)


def _sendable(value: _Value) -> _Value:
    """Lone surrogates as escapes. One in the transcript would fail every later request.

    Python reads a file name that is not UTF-8 into such characters.
    """
    if isinstance(value, str):
        return cast("_Value", value.encode(errors="backslashreplace").decode())
    if isinstance(value, dict):
        return cast("_Value", {_sendable(key): _sendable(item) for key, item in value.items()})
    if isinstance(value, list):
        return cast("_Value", [_sendable(item) for item in value])
    return value


def _wanted_calls(message: Message) -> list[WantedCall]:
    try:
        return [
            WantedCall(
                id=call["id"],
                name=call["function"]["name"],
                arguments=call["function"].get("arguments", ""),
                key=uuid.uuid4().hex,
            )
            for call in message.get("tool_calls") or []
        ]
    except (LookupError, TypeError):
        raise InvalidReplyError("the model's tool calls are malformed") from None


@dataclass(frozen=True, slots=True)
class Halt:
    """A run that waits for an Answer to `request`. Keep it where only the host can write."""

    request: Request
    progress: Progress

    @property
    def key(self) -> str:
        """The key of the tool run that an approval would release."""
        return self.progress.calls[0]["key"]

    def to_json(self) -> str:
        """The halt as text, for another process or another day."""
        return _to_json(self)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Halt":
        """Read what `to_json` wrote."""
        try:
            saved = json.loads(text)
            halt = cls(Request(**saved["request"]), _read_progress(saved))
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise AgentError(f"not a saved halt: {error!r}") from None
        if not halt.progress.calls or not halt.progress.awaited:
            raise AgentError("not a saved halt: no call is waiting")
        return halt


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """Where a run stood when it failed. `Agent.resume` goes on from it, and repeats no tool."""

    progress: Progress = field(repr=False)

    @property
    def messages(self) -> list[Message]:
        """The transcript so far."""
        return self.progress.messages

    def to_json(self) -> str:
        """The checkpoint as text, for another process or another day."""
        return _to_json(self)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Checkpoint":
        """Read what `to_json` wrote."""
        try:
            return cls(_read_progress(json.loads(text)))
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise AgentError(f"not a saved checkpoint: {error!r}") from None

    def attach_to(self, error: BaseException) -> None:
        """Make this the error's `checkpoint`. The error keeps its class, which callers catch."""
        vars(error)["checkpoint"] = self


def checkpoint_of(error: BaseException) -> Checkpoint | None:
    """The checkpoint of the run that raised `error`, or of the run that led to it."""
    found = getattr(error, "checkpoint", None)
    if isinstance(found, Checkpoint):
        return found
    # asyncio answers a timeout or Ctrl-C by cancelling the run, and then raises another error.
    was_cancelled = isinstance(error.__context__, asyncio.CancelledError)
    earlier = error.__context__ if was_cancelled else error.__cause__
    return None if earlier is None else checkpoint_of(earlier)


def _to_json(point: Halt | Checkpoint) -> str:
    try:
        saved = {"format": SAVED_FORMAT, **asdict(point)}
        return json.dumps(saved, separators=(",", ":"), allow_nan=False)
    except (TypeError, ValueError) as error:
        raise AgentError(f"this run holds data that is not plain JSON: {error}") from None


def _read_progress(saved: dict[str, Any]) -> Progress:
    if saved["format"] not in (1, SAVED_FORMAT):
        raise AgentError(f"this run has format {saved['format']}, not 1 or {SAVED_FORMAT}")
    progress = Progress(**saved["progress"])
    if saved["format"] == 1:
        _add_keys(progress, json.dumps(saved, sort_keys=True))
    if not all(WantedCall.__required_keys__ <= {*call} for call in progress.calls):
        raise ValueError("a call is incomplete")
    return progress


def _add_keys(progress: Progress, content: str) -> None:
    """Keys for a halt of format 1, made from its content so that every process gets the same."""
    for number, call in enumerate(progress.calls):
        call["key"] = sha256(f"{number} {content}".encode()).hexdigest()[:32]
        call.setdefault("arguments", "")


@dataclass(frozen=True, slots=True)
class Run:
    """How a run ended.

    It is "incomplete" when it ran out of turns or attempts, or when the model's reply was cut,
    filtered or refused. Then `text` says which.
    """

    status: Literal["done", "pending", "incomplete"]
    text: str
    messages: list[Message]
    halt: Halt | None = None
