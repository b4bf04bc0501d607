"""What a chat model hears and says, in no API's shape."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

DialectName: TypeAlias = Literal["openai-chat", "anthropic", "openai-responses"]
Ending: TypeAlias = Literal["complete", "cut", "filtered", "refused"]
Speaker: TypeAlias = Literal["system", "user", "assistant", "tool"]


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """JSON text, which may be cut short, `null` or `[]`.

    Anthropic's requests carry a value and not its text, so compare what is read back as parsed.
    """


@dataclass(frozen=True, slots=True)
class Turn:
    """What the model says. It is `cut` by the token limit, and `filtered` by the provider."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    ending: Ending = "complete"


@dataclass(frozen=True, slots=True)
class Message:
    """One turn of the assistant, one tool's result, or something that the host said."""

    role: Speaker
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    call_id: str | None = None
    """The call that a tool's result answers."""


@dataclass(frozen=True, slots=True)
class Conversation:
    """One request to the model. `tools` are the names of those on offer."""

    dialect: DialectName
    streamed: bool
    model: str
    messages: tuple[Message, ...]
    tools: tuple[str, ...]

    @property
    def turns_taken(self) -> int:
        """How often the model has spoken."""
        return sum(message.role == "assistant" for message in self.messages)
